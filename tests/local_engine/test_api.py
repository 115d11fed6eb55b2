import io
import os
import random
import subprocess
import sys

import pytest
from PIL import Image, ImageDraw, ImageFont

from inkloop.core.text.scoring import errors
from inkloop.engines.local import api, models
from inkloop.engines.local.features import Features

WORDS = (
    "the parish register names seven children born near this mill before winter came and their father sold his horse"
)


def prose(seed, lines):
    choose = random.Random(seed)
    return "\n".join(" ".join(choose.sample(WORDS.split(), 5)) for _ in range(lines))


def render(*columns, size=(520, 560)):
    page = Image.new("RGB", size, "ivory")
    for index, text in enumerate(columns):
        corner = (40 + index * size[0] // len(columns), 40)
        ImageDraw.Draw(page).multiline_text(corner, text, "black", ImageFont.load_default(22), spacing=18)
    return page


def extract(page, file_format="PNG"):
    file = io.BytesIO()
    page.save(file, file_format)
    return api.extract(file.getvalue())


def error_rate(transcript, truth):
    distance, length = errors(transcript.text, truth)
    return distance / length


@pytest.fixture(scope="module")
def confirmed():
    text = prose(1, 12)
    return extract(render(text)), text


@pytest.fixture(scope="module")
def unseen():
    text = prose(2, 5)
    return extract(render(text).convert("L"), "JPEG"), text


def test_reads_print_without_a_hand(unseen):
    features, text = unseen
    transcript = api.decode(features, None)
    assert transcript.text == text
    for line in transcript.lines:
        assert [word.text for word in line.words] == line.text.split()
        assert all(0.3 < word.confidence <= 1 for word in line.words)


def test_polygons_are_in_the_masters_pixels():
    page = Image.new("L", (3000, 4000), "white")
    draw, font = ImageDraw.Draw(page), ImageFont.load_default(120)
    draw.text((900, 2500), "Baptised in July", "black", font)
    [line] = api.decode(extract(page), None).lines
    xs, ys = zip(*line.polygon, strict=True)
    box = draw.textbbox((900, 2500), "Baptised in July", font)
    assert (min(xs), min(ys), max(xs), max(ys)) == pytest.approx(box, abs=60)


def test_reads_a_skewed_page():
    text = prose(3, 4)
    page = render(text).rotate(5, Image.Resampling.BICUBIC, fillcolor="ivory")
    assert error_rate(api.decode(extract(page), None), text) < 0.02


def test_reads_the_halves_of_a_spread_in_turn():
    left, right = prose(4, 4), prose(5, 4)
    transcript = api.decode(extract(render(left, right, size=(900, 300))), None)
    assert error_rate(transcript, f"{left}\n{right}") < 0.02
    assert min(x for x, _ in transcript.lines[-1].polygon) > 450


@pytest.mark.parametrize(("written", "meant"), [("e", "3"), ("s", "ſ"), ("r", "ꝛ")])
def test_learns_what_a_letter_stands_for(confirmed, unseen, written, meant):
    lesson = confirmed[1].replace(written, meant)
    hand = api.fit([(confirmed[0], lesson)], [lesson])
    assert error_rate(api.decode(unseen[0], hand), unseen[1].replace(written, meant)) < 0.02


def test_features_tell_their_recogniser_without_being_unpacked(confirmed):
    assert Features.recogniser_of(confirmed[0]) == Features.from_bytes(confirmed[0]).recogniser == "print"


def test_still_reads_symbols_that_no_confirmed_page_had(confirmed):
    hand = api.fit([confirmed], [confirmed[1]])
    assert api.decode(extract(render("Quay 1742", size=(240, 250))), hand).text == "Quay 1742"


def test_the_same_pages_give_the_same_hand(confirmed):
    assert api.fit([confirmed], [confirmed[1]]) == api.fit([confirmed], [confirmed[1]])


@pytest.mark.parametrize("text", ["", " \n\n", "Совсем другой текст\n0123456789", "x" * 5000, "\0"])
def test_empty_or_unrelated_text_does_no_harm(confirmed, unseen, text):
    hand = api.fit([(confirmed[0], text)], [text])
    assert error_rate(api.decode(unseen[0], hand), unseen[1]) < 0.02


def test_a_hand_from_no_pages_reads_like_none(unseen):
    assert api.decode(unseen[0], api.fit([], [])) == api.decode(unseen[0], None)


@pytest.mark.parametrize("size", [(1, 1), (2, 1), (6000, 3), (3, 6000), (300, 400)])
def test_an_empty_page_has_no_lines_and_can_be_confirmed(size):
    features = extract(Image.new("L", size, "white"))
    hand = api.fit([(features, "typed anyway")], ["typed anyway"])
    assert api.decode(features, hand).lines == []


@pytest.mark.parametrize("image", [b"", b"not an image"])
def test_refuses_what_is_not_an_image(image):
    with pytest.raises(ValueError, match="JPEG or PNG"):
        api.extract(image)


def test_refuses_another_model(monkeypatch):
    monkeypatch.setitem(models.SHA256, models.RECOGNISER, "0" * 64)
    with pytest.raises(RuntimeError, match="Reinstall"):
        models.published(models.RECOGNISER)


def test_telemetry_is_off_before_onnx_runtime_loads():
    script = """
import os, sys
from inkloop.engines.local import api
from inkloop.engines.local.layout import detect

class Watch:
    def find_spec(self, name, *_):
        if name == "onnxruntime":
            print(os.environ["ORT_DISABLE_TELEMETRY"], "rapidocr" in sys.modules)
            sys.exit()

sys.meta_path.insert(0, Watch())
detect._detector()
"""
    environment = os.environ | {"ORT_DISABLE_TELEMETRY": "0"}
    result = subprocess.run([sys.executable, "-c", script], env=environment, capture_output=True, text=True, check=True)
    assert result.stdout.split() == ["1", "False"]
