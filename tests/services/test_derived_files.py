"""Features and hands that are damaged or missing are made again. The engine is the real one."""

import io

import pytest
from PIL import Image, ImageDraw

from inkloop.config import Config
from inkloop.launch import local
from inkloop.launch.background import in_background
from tests import deployments
from tests.api import Api

TEXTS = ["The keeper lit the lamp", "The wind rose at dusk", "A ship passed at noon"]


def printed(text):
    image, encoded = Image.new("RGB", (700, 200), "white"), io.BytesIO()
    ImageDraw.Draw(image).text((40, 70), text, fill="black", font_size=48)
    image.save(encoded, "PNG")
    return encoded.getvalue()


@pytest.fixture(scope="module")
def taught(tmp_path_factory):
    data = tmp_path_factory.mktemp("data")
    config = Config(**deployments.settings(local_slots=1, lease_seconds=60))
    with in_background(local.running(data, config, 0)) as server:
        document = Api(server).add({f"{number}.png": printed(text) for number, text in enumerate(TEXTS)})
        document.confirm(1, TEXTS[0])
        document.settle()
        yield document, data


@pytest.mark.parametrize("folder", ["features", "hands"])
@pytest.mark.parametrize("damage", [lambda file: file.write_bytes(file.read_bytes()[:99]), lambda file: file.unlink()])
def test_reading_and_learning_go_on(taught, folder, damage):
    document, data = taught

    def do_damage():
        files = list(data.glob(f"blobs/*/*/{folder}/*"))
        assert files
        for file in files:
            damage(file)

    do_damage()
    document.call("RereadPage", 3)
    page = document.call("GetPage", 3, wait=True)
    assert (page.text, page.failure) == (TEXTS[2], "")
    do_damage()
    document.confirm(1, TEXTS[0])
    assert document.settle().learning_failure == ""
    (hand,) = data.glob("blobs/*/*/hands/*")
    assert hand.stat().st_size > 99
