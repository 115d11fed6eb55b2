import hashlib
import struct
import zlib
from io import BytesIO

import numpy as np
import pytest
from PIL import ExifTags, Image, ImageCms, ImageDraw

from inkloop.core.errors import BadInput, TooLarge
from tests.render.files import RED, WHITE, encoded, grey_profile, marked, pdf, shows, swapped_profile


def test_an_ordinary_jpeg_keeps_its_bytes(render):
    jpeg = encoded(marked(), "jpeg")
    page = render(jpeg, "jpeg")
    assert (page.master, page.sha256, page.blank) == (jpeg, hashlib.sha256(jpeg).hexdigest(), False)
    assert Image.open(BytesIO(page.thumbnail), formats=["JPEG"]).size == (192, 256)


@pytest.mark.parametrize("kind", ["jpeg", "png", "webp", "tiff"])
@pytest.mark.parametrize(("orientation", "stored"), [(6, Image.Transpose.ROTATE_90), (5, Image.Transpose.TRANSPOSE)])
def test_exif_orientation_is_applied(render, kind, orientation, stored):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = orientation
    page = render(encoded(marked().transpose(stored), kind, exif=exif), kind)
    assert (page.width, page.height) == (300, 400)
    assert shows(page, RED)


@pytest.mark.parametrize(
    ("image", "kind", "options", "colour"),
    [
        (marked().quantize(), "png", {}, RED),
        (marked().convert("CMYK"), "jpeg", {}, RED),
        (marked().convert("CMYK"), "jpeg", {"icc_profile": b"broken"}, RED),
        (Image.new("1", (9, 9), 1), "png", {}, WHITE),
        (Image.new("RGBA", (9, 9), (0, 0, 0, 0)), "png", {}, WHITE),
        (Image.new("LA", (9, 9), (0, 128)), "png", {}, (127, 127, 127)),
        (Image.new("P", (9, 9), 0), "png", {"transparency": 0}, WHITE),
        (Image.new("I;16", (9, 9), 100 * 257), "png", {}, (100, 100, 100)),
        (Image.new("I;16", (9, 9), 300), "png", {"transparency": 300}, WHITE),
        (Image.new("I;16", (9, 9), 3212), "png", {}, (200, 200, 200)),
        (Image.new("I;16B", (9, 9), 100 * 256), "tiff", {}, (100, 100, 100)),
        (Image.new("I;16", (9, 9), 100 * 256), "jpeg2000", {}, (100, 100, 100)),
        (Image.new("F", (9, 9), 0.4), "tiff", {}, (102, 102, 102)),
        (marked().convert("LAB"), "tiff", {}, RED),
        (marked().convert("CMYK"), "tiff", {}, RED),
        (marked().quantize(), "tiff", {"big_tiff": True}, RED),
        (marked().convert("L").convert("1", dither=0), "tiff", {"compression": "group4"}, (0, 0, 0)),
        (Image.new("RGBA", (9, 9), (0, 0, 0, 0)), "webp", {}, WHITE),
        (marked(), "jpeg2000", {"no_jp2": True}, RED),
        (Image.new("L", (9, 9), 55), "jpeg", {"icc_profile": grey_profile()}, (128, 128, 128)),
        (marked().quantize(), "png", {"icc_profile": swapped_profile()}, RED[::-1]),
        *((marked(), kind, {"icc_profile": swapped_profile()}, RED[::-1]) for kind in ("jpeg", "webp", "tiff")),
    ],
)
def test_every_colour_mode_comes_out_right(render, image, kind, options, colour):
    assert shows(render(encoded(image, kind, **options), kind), colour)


@pytest.mark.parametrize("kind", ["jpeg", "png", "pdf", "jpeg2000"])
def test_a_huge_page_is_scaled_down(render, kind):
    page = render(encoded(marked((12_000, 120)), kind), kind)
    assert (page.width, page.height) == (5000, 50)
    assert shows(page, RED)


def test_too_many_pixels_are_refused_from_the_header_alone(render):
    png = encoded(marked(), "png")
    header = b"IHDR" + struct.pack("!II", 20_000, 20_000) + png[24:29]
    with pytest.raises(TooLarge, match="300 megapixels"):
        render(png[:12] + header + struct.pack("!I", zlib.crc32(header)) + png[33:], "png")
    with pytest.raises(TooLarge, match="300 megapixels"):
        render(pdf(size=(20_000, 20_000)), "pdf")


@pytest.mark.parametrize("kind", ["jpeg", "png", "pdf", "webp", "tiff", "jpeg2000"])
@pytest.mark.parametrize(("share", "reason"), [(0, "empty"), (0.01, "cut short"), (0.8, "cut short")])
def test_a_truncated_file_is_refused(render, tmp_path, kind, share, reason):
    data = encoded(marked(), kind)
    with pytest.raises(BadInput, match=reason) as refusal:
        render(data[: int(len(data) * share)], kind)
    assert str(tmp_path) not in str(refusal.value)


def test_a_jpeg_with_an_srgb_profile_keeps_its_bytes(render):
    jpeg = encoded(marked(), "jpeg", icc_profile=ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes())
    assert render(jpeg, "jpeg").master == jpeg


def test_the_profile_in_a_jpeg_2000_colour_box_is_applied(render):
    file, profile = encoded(marked(), "jpeg2000"), swapped_profile()
    header, box = file.index(b"jp2h") - 4, file.index(b"colr") - 4
    new_box = struct.pack("!I4s3B", 11 + len(profile), b"colr", 2, 0, 0) + profile
    length = int.from_bytes(file[header : header + 4]) + len(new_box) - 15
    file = file[:header] + length.to_bytes(4) + file[header + 4 : box] + new_box + file[box + 15 :]
    assert shows(render(file, "jpeg2000"), RED[::-1])


def test_a_damaged_heic_is_named(render):
    with pytest.raises(BadInput, match="HEIC image is damaged"):
        render(b"\0\0\0\x18ftypheic\0\0\0\0mif1heic" + bytes(100), "heic")


def paper(tint):
    noise = np.random.default_rng(0).normal(0, 3, (1403, 1001, 1))
    return Image.fromarray((noise + tint).clip(0, 255).astype(np.uint8))


@pytest.mark.parametrize("tint", [WHITE, (225, 210, 170)])
def test_clean_paper_is_blank_unless_the_check_is_off(render, tint):
    jpeg = encoded(paper(tint), "jpeg", quality=90)
    assert render(jpeg, "jpeg").blank
    assert not render(jpeg, "jpeg", threshold=0).blank


@pytest.mark.parametrize("place", [(500, 700), (975, 1385)])
def test_one_faint_word_is_not_blank(render, place):
    page = paper((225, 210, 170))
    ImageDraw.Draw(page).text(place, "fog", fill=(190, 175, 140), font_size=18)
    assert not render(encoded(page, "jpeg", quality=90), "jpeg").blank
