from io import BytesIO

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFilter

from inkloop.core.errors import BadInput
from inkloop.ingest.render import cut, rotate
from tests.render.files import encoded


def pixels(jpeg):
    return np.asarray(Image.open(BytesIO(jpeg)), dtype=np.int16)


def grainy(size):
    noise = np.random.default_rng(0).integers(0, 256, (*size, 3), dtype=np.uint8)
    return encoded(Image.fromarray(noise).filter(ImageFilter.GaussianBlur(1)), "jpeg", quality=80)


@pytest.mark.parametrize("size", [(96, 128), (101, 131)])
@pytest.mark.parametrize("degrees", [90, 180, 270])
def test_a_page_turns_clockwise_and_loses_little(size, degrees):
    master = grainy(size)
    turned = rotate(master, degrees)
    assert np.abs(pixels(turned.master) - np.rot90(pixels(master), -degrees // 90)).mean() < 1.5
    assert pixels(turned.master).shape[:2] == (turned.height, turned.width)


@pytest.mark.parametrize(("gutter", "width"), [(0.3, 39), (0.0001, 1), (0.9999, 130)])
def test_the_parts_make_up_the_page(gutter, width):
    master = grainy((101, 131))
    left, right = cut(master, gutter)
    assert left.width == width
    assert np.abs(np.hstack([pixels(left.master), pixels(right.master)]) - pixels(master)).mean() < 1.5


@pytest.mark.parametrize(("fold", "found"), [((550, 570), 560), ((640, 640), 640), (None, 600)])
def test_the_gutter_is_the_fold_and_not_a_ruled_line(fold, found):
    spread = Image.new("L", (1200, 800), 220)
    ImageDraw.Draw(spread).line((610, 200, 610, 600), fill=0, width=3)
    if fold:
        ImageDraw.Draw(spread).line((fold[0], 0, fold[1], 800), fill=150, width=6)
    left, right = cut(encoded(spread, "jpeg"), None)
    assert left.width == pytest.approx(found, abs=5)
    assert not left.blank and not right.blank


@pytest.mark.parametrize(("edit", "value"), [(rotate, 45), (cut, 0), (cut, 1), (cut, float("nan"))])
def test_an_impossible_edit_is_refused(edit, value):
    with pytest.raises(BadInput):
        edit(grainy((8, 8)), value)
