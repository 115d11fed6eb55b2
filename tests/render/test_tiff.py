import struct
import zlib

import numpy as np
import pytest
from PIL import ExifTags, Image

from inkloop.core.errors import BadInput, TooLarge
from tests.render.files import RED, encoded, shows

Tag = ExifTags.Base
DEFLATE = 8


def tiff(*frames, order="<", big=False):
    """Each frame is an array, and tags beyond those that describe it. Pillow cannot write most of these."""
    count, offset = ("Q", "Q") if big else ("H", "I")
    word = struct.calcsize(offset)
    file = (b"II" if order == "<" else b"MM") + (
        struct.pack(f"{order}3H", 43, 8, 0) if big else struct.pack(f"{order}H", 42)
    )
    for samples, more in frames:
        data = samples.astype(samples.dtype.newbyteorder(order)).tobytes()
        data = zlib.compress(data) if more.get(Tag.Compression) == DEFLATE else data
        tags = {
            Tag.ImageWidth: samples.shape[1],
            Tag.ImageLength: samples.shape[0],
            Tag.BitsPerSample: 8 * samples.itemsize,
            Tag.PhotometricInterpretation: 1 if samples.ndim == 2 else 2,
            Tag.SamplesPerPixel: 1 if samples.ndim == 2 else 3,
            Tag.SampleFormat: 3 if samples.dtype.kind == "f" else 1,
            Tag.StripOffsets: len(file) + word,
            Tag.StripByteCounts: len(data),
        } | more
        file += struct.pack(order + offset, len(file) + word + len(data)) + data + struct.pack(order + count, len(tags))
        for tag, value in sorted(tags.items()):
            file += struct.pack(f"{order}HH{offset}I{word - 4}x", tag, 4, 1, value)
    return file + bytes(word)


def grey(level, **tags):
    return np.full((8, 8), level, np.uint8), {Tag[name]: value for name, value in tags.items()}


@pytest.mark.parametrize("layout", [{}, {"order": ">"}, {"big": True}, {"order": ">", "big": True}])
@pytest.mark.parametrize("compression", [1, DEFLATE])
@pytest.mark.parametrize(
    ("samples", "tags", "colour"),
    [
        (np.full((8, 8), 25_600, np.uint16), {}, 100),
        (np.full((8, 8), 25_600, np.uint16), {Tag.PhotometricInterpretation: 0}, 155),
        (np.full((8, 8, 3), [51_200, 7680, 7680], np.uint16), {}, RED),
        (np.full((8, 8), 0.4, np.float32), {}, 102),
        (np.zeros((8, 8), np.uint8), {Tag.BitsPerSample: 1, Tag.PhotometricInterpretation: 0}, 255),
        (np.zeros((8, 8), np.uint8), {Tag.BitsPerSample: 1}, 0),
    ],
)
def test_every_layout_gives_the_same_colour(render, layout, compression, samples, tags, colour):
    file = tiff(grey(0), (samples, tags | {Tag.Compression: compression}), **layout)
    assert shows(render(file, "tiff", index=1), colour)


def test_reduced_copies_and_masks_are_not_pages(render):
    frames = (
        grey(0, NewSubfileType=1),
        grey(50),
        grey(0, SubfileType=2),
        grey(0, NewSubfileType=4),
        grey(150, NewSubfileType=2),
    )
    assert shows(render(tiff(*frames), "tiff"), 50)
    assert shows(render(tiff(*frames), "tiff", index=1), 150)
    with pytest.raises(BadInput, match="from 1 to 2"):
        render(tiff(*frames), "tiff", index=2)


@pytest.mark.parametrize(
    "fault", [{"BitsPerSample": 7}, {"Compression": 9999}, {"StripOffsets": 10**6}, {"ImageWidth": 10**8}]
)
def test_a_broken_frame_fails_alone(render, fault):
    file = tiff(grey(0, **fault), grey(50, Compression=DEFLATE), grey(0, **fault), grey(150))
    for broken, sound, level in ((0, 1, 50), (2, 3, 150)):
        with pytest.raises((BadInput, TooLarge), match=r"page of the TIFF|300 megapixels"):
            render(file, "tiff", index=broken)
        assert shows(render(file, "tiff", index=sound), level)


@pytest.mark.filterwarnings("ignore:Corrupt EXIF")
def test_the_lost_end_of_a_file_shows_as_a_failed_page(render):
    file = tiff(grey(50), grey(150))[:-120]
    assert shows(render(file, "tiff"), 50)
    with pytest.raises(BadInput, match="cut short"):
        render(file, "tiff", index=1)


def test_a_chain_that_loops_ends(render):
    file = tiff(grey(50), grey(150))
    with pytest.raises(BadInput, match="from 1 to 2"):
        render(file[:-4] + file[4:8], "tiff", index=2)


@pytest.mark.parametrize(("orientation", "size"), [(1, (200, 100)), (6, (100, 200))])
def test_a_fax_gets_square_pixels(render, orientation, size):
    tags = {Tag.Orientation: orientation}
    page = render(
        encoded(Image.new("1", (200, 50)), "tiff", compression="group3", dpi=(200, 100), tiffinfo=tags), "tiff"
    )
    assert (page.width, page.height) == size
