"""A page's pixels, the limits on them, and their encoding."""

from io import BytesIO
from typing import NamedTuple

from PIL import Image

from inkloop.core.errors import TooLarge

MAX_MEGAPIXELS = 300  # an A0 map at 400 dpi has 250
LONG_SIDE = 5000  # A3 at 300 dpi; anything larger that has to be encoded is scaled down to this
THUMBNAIL_SIDE = 256


class Picture(NamedTuple):
    pixels: Image.Image  # upright, and RGB or grey
    original_jpeg: bytes | None = None  # the same pixels as the user's file has them, if that can be the master


def check_pixels(width: int, height: int) -> None:
    if width * height > MAX_MEGAPIXELS * 1_000_000:
        raise TooLarge(
            f"The image has {width:,} by {height:,} pixels, and the limit is {MAX_MEGAPIXELS} megapixels. "
            "Scale it down or cut it into parts."
        )


def shrink(pixels: Image.Image, long_side: int) -> Image.Image:
    if (scale := long_side / max(pixels.size)) >= 1:
        return pixels
    size = max(1, round(pixels.width * scale)), max(1, round(pixels.height * scale))
    return pixels.resize(size, Image.Resampling.LANCZOS, reducing_gap=2)


def encode_master(pixels: Image.Image) -> bytes:
    return _encode(pixels, quality=90, subsampling="4:4:4")  # halved colour resolution would smear thin red ink


def encode_thumbnail(pixels: Image.Image) -> bytes:
    return _encode(shrink(pixels, THUMBNAIL_SIDE), quality=80, subsampling="4:2:0")


def _encode(pixels: Image.Image, quality: int, subsampling: str) -> bytes:
    jpeg = BytesIO()
    pixels.save(jpeg, "JPEG", quality=quality, subsampling=subsampling, icc_profile=pixels.info.get("icc_profile"))
    return jpeg.getvalue()
