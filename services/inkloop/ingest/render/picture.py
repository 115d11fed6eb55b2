"""A page's pixels, the limits on them, and their encoding."""

import hashlib
from io import BytesIO
from typing import Any, NamedTuple

from PIL import Image

from inkloop.core.errors import TooLarge
from inkloop.core.page_image import PageImage
from inkloop.ingest.render.blank import has_clear_marks, is_blank

MAX_MEGAPIXELS = 300  # an A0 map at 400 dpi has 250
LONG_SIDE = 5000  # A3 at 300 dpi; anything larger that has to be encoded is scaled down to this
THUMBNAIL_SIDE = 256


class Picture(NamedTuple):
    pixels: Image.Image  # upright, and sRGB or grey; they may be reduced if there is a `jpeg`
    jpeg: bytes | None = None  # the master, where it is encoded already
    preview: Image.Image | None = None  # a small copy, where there is one already
    bilevel: bool = False  # so it has no faint strokes for a coarser encoding to lose
    orientation: int = 1  # as in EXIF: how it was turned upright
    file_size: tuple[int, int] | None = None  # upright, before any scaling


def check_pixels(width: int, height: int) -> None:
    if width * height > MAX_MEGAPIXELS * 1_000_000:
        raise TooLarge(
            f"The image has {width:,} by {height:,} pixels, and the limit is {MAX_MEGAPIXELS} megapixels. "
            "Scale it down or cut it into parts."
        )


def fitted(size: tuple[float, float], long_side: int) -> tuple[int, int]:
    scale = min(1, long_side / max(size))
    return max(1, round(size[0] * scale)), max(1, round(size[1] * scale))


def finish(picture: Picture, blank_threshold: float) -> PageImage:
    # Halved colour resolution would smear thin red ink.
    master = picture.jpeg or encode(picture.pixels, quality=75 if picture.bilevel else 90, subsampling="4:4:4")
    stored = open_jpeg(master)  # reads only the header, until its pixels are needed
    small = picture.preview or picture.pixels
    thumbnail = small.resize(fitted(stored.size, THUMBNAIL_SIDE), Image.Resampling.BICUBIC, reducing_gap=1)
    whole = picture.pixels if picture.pixels.size == stored.size else stored
    return PageImage(
        master=master,
        thumbnail=encode(thumbnail, quality=80, subsampling="4:2:0"),
        width=stored.width,
        height=stored.height,
        sha256=hashlib.sha256(master).hexdigest(),
        blank=not has_clear_marks(thumbnail, blank_threshold) and is_blank(whole, blank_threshold),
        orientation=picture.orientation,
        file_size=picture.file_size,
    )


def open_jpeg(jpeg: bytes) -> Image.Image:
    return Image.open(BytesIO(jpeg), formats=["JPEG"])


def encode(pixels: Image.Image, **options: Any) -> bytes:
    jpeg = BytesIO()
    pixels.save(jpeg, "JPEG", **options)
    return jpeg.getvalue()
