"""Reads an image file as a viewer would show it."""

import re
import struct
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

import pi_heif  # type: ignore[import-untyped]
from PIL import ExifTags, Image, ImageOps
from PIL.Jpeg2KImagePlugin import Jpeg2KImageFile

from inkloop.core.errors import BadInput
from inkloop.core.page_image import FIRST_SIDEWAYS
from inkloop.ingest.render import colour
from inkloop.ingest.render.picture import LONG_SIDE, THUMBNAIL_SIDE, Picture, check_pixels, fitted, open_jpeg

NAMES = {"jpeg": "JPEG", "png": "PNG", "webp": "WebP", "jpeg2000": "JPEG 2000", "heic": "HEIC"}
# Encoding a JPEG again loses a little, so one that is somewhat over LONG_SIDE is kept: a 24-megapixel camera's is.
KEPT_LONG_SIDE = 6100
KEPT_BYTES = 25_000_000
DECODING_ERRORS = (OSError, SyntaxError, ValueError, EOFError, RuntimeError, TypeError, LookupError, struct.error)

Image.MAX_IMAGE_PIXELS = None  # check_pixels takes the place of Pillow's lower limit
pi_heif.register_heif_opener(thumbnails=False, decode_threads=1)


def read(path: Path, kind: str) -> Picture:
    with path.open("rb") as file, decoding(f"The {NAMES[kind]} image is damaged or cut short. Copy or scan it again."):
        if kind == "jpeg" and path.stat().st_size <= KEPT_BYTES and (kept := keep(file.read())):
            return kept
        try:
            image = Image.open(file, formats=["HEIF" if kind == "heic" else kind.upper()])
        except (MemoryError, OverflowError) as error:
            raise ValueError("a length in its header is far too large") from error
        check_pixels(*image.size)
        width, height = image.size
        image.draft(None, fitted(image.size, LONG_SIDE))  # a JPEG can be decoded at a fraction of its size
        if isinstance(image, Jpeg2KImageFile):
            _load_jpeg2000(image, file)
        orientation = orientation_of(image)
        ImageOps.exif_transpose(image, in_place=True)
        file_size = (height, width) if orientation >= FIRST_SIDEWAYS else (width, height)
        return shown(image, image.size)._replace(orientation=orientation, file_size=file_size)


def orientation_of(image: Image.Image) -> int:
    given = image.getexif().get(ExifTags.Base.Orientation, 1)
    return int(given) if given in range(1, 9) else 1


@contextmanager
def decoding(failure: str) -> Iterator[None]:
    try:
        yield
    except DECODING_ERRORS as error:
        raise BadInput(failure) from error


def keep(jpeg: bytes) -> Picture | None:
    """The JPEG as its own master, if it can be that."""
    image = open_jpeg(jpeg)
    if image.mode not in ("RGB", "L") or max(image.size) > KEPT_LONG_SIDE or len(jpeg) > KEPT_BYTES:
        return None
    if image.getexif().get(ExifTags.Base.Orientation, 1) != 1:
        return None
    if colour.changes_colours(image.info.get("icc_profile"), image.mode):
        return None
    image.draft(None, fitted(image.size, THUMBNAIL_SIDE))
    image.load()  # even a reduced decode reads every block, so it finds truncation
    return Picture(image, jpeg)


def shown(image: Image.Image, shape: tuple[float, float], white_is_zero: bool = False) -> Picture:
    """`shape` is the image's size if its pixels were square."""
    flat, size = colour.flatten(image, white_is_zero), fitted(shape, LONG_SIDE)
    if size != flat.size:
        flat = flat.resize(size, Image.Resampling.LANCZOS, reducing_gap=1.5)
    return Picture(colour.to_srgb(flat, image.info.get("icc_profile")), bilevel=image.mode == "1")


def _load_jpeg2000(image: Jpeg2KImageFile, file: BinaryIO) -> None:
    file.seek(0)
    head = file.read(4096)
    # Pillow passes over the profile in the colour box. The coding style marker tells how often the image was halved.
    if box := re.search(rb"(....)colr[\x02\x03]..", head, re.DOTALL):
        file.seek(box.end())
        image.info["icc_profile"] = file.read(max(0, int.from_bytes(box[1]) - len(box[0])))
    never_halved = re.search(rb"\xff\x52\0.{6}\0", head, re.DOTALL)
    if max(image.size) >= 2 * LONG_SIDE and not never_halved:
        image.reduce = 1
    image.load()
    image.reduce = 0  # or the number hides the method of the same name
