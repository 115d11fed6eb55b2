"""Reads a TIFF's pages.

Pillow reaches a page by parsing all those before it, and stops at the first that it cannot show. So the chain of
directories is walked here, once, and Pillow is given a header that points straight at the page.
"""

import struct
from functools import lru_cache
from io import BufferedReader, FileIO
from pathlib import Path
from typing import BinaryIO, NamedTuple

from PIL import ExifTags, Image, TiffImagePlugin
from PIL.TiffImagePlugin import TiffImageFile

from inkloop.ingest.render.image_file import decoding, orientation_of, shown
from inkloop.ingest.render.picture import Picture, check_pixels

Tag = ExifTags.Base
SUBFILE_TAGS = {Tag.NewSubfileType, Tag.SubfileType}
REDUCED_OR_MASK = 0b101  # in NewSubfileType
REDUCED = 2  # in the older SubfileType
SHORT = 3
MOST_TAGS = 4096  # as in libtiff
MOST_STRETCH = 4.5  # a fax's pixels are at most about four times as high as wide
# libtiff gives samples in this machine's byte order, which Pillow allows for only in unsigned 16-bit images.
NATIVE_ORDER = {"F;32BF": "F;32NF", "I;32BS": "I;32NS", "I;16BS": "I;16NS"}

# Pillow knows a BigTIFF only by a + as its third byte, and lacks big-endian 16-bit grey with white as zero.
TiffImagePlugin.PREFIXES.append(b"MM+\0")
TiffImagePlugin.OPEN_INFO.setdefault((b"MM", 0, (1,), 1, (16,), ()), ("I;16B", "I;16B"))


class _Layout(NamedTuple):
    header: bytes  # up to the first directory's offset
    order: str
    tag_count: str  # `struct` codes
    offset: str


class _OnePage(BufferedReader):
    """The file, with another header."""

    def __init__(self, path: Path, header: bytes) -> None:
        super().__init__(FileIO(path))
        self.header = header

    def read(self, size: int | None = -1, /) -> bytes:
        start, data = self.tell(), super().read(size)
        replaced = self.header[start : start + len(data)]
        return replaced + data[len(replaced) :] if replaced else data


class _Frame(TiffImageFile):
    def getexif(self) -> Image.Exif:
        """Only the orientation matters, and Pillow cannot read the rest from a big-endian BigTIFF."""
        exif = Image.Exif()
        exif[Tag.Orientation] = self.tag_v2.get(Tag.Orientation, 1)
        return exif


def count_pages(path: Path) -> int:
    return len(_headers(path))


def read_page(path: Path, index: int) -> Picture:
    failure = "This page of the TIFF is damaged, cut short or of a rare kind. Copy it again, or save it as a PNG."
    with _OnePage(path, _headers(path)[index]) as file, decoding(failure):
        image = _Frame(file)
        check_pixels(*image.size)
        shape, orientation = _shape(image), orientation_of(image)
        if image.use_load_libtiff and isinstance(args := image.tile[0].args, tuple):
            image.tile = [image.tile[0]._replace(args=(NATIVE_ORDER.get(args[0], args[0]), *args[1:]))]
        image.load()  # also turns it upright
        picture = shown(image, shape, white_is_zero=image.tag_v2.get(Tag.PhotometricInterpretation) == 0)
        return picture._replace(orientation=orientation, file_size=image.size)


def release() -> None:
    _walk.cache_clear()


def _shape(image: TiffImageFile) -> tuple[float, float]:
    across, down = (float(image.tag_v2.get(tag, 0)) for tag in (Tag.XResolution, Tag.YResolution))
    if image.tag_v2.get(Tag.Orientation) in (5, 6, 7, 8):
        across, down = down, across
    if not (across > 0 and down > 0 and 1 / MOST_STRETCH < across / down < MOST_STRETCH):
        return image.size
    return image.width * max(1, down / across), image.height * max(1, across / down)


def _headers(path: Path) -> list[bytes]:
    status = path.stat()
    with decoding("The TIFF image is damaged or cut short. Copy or scan it again."):
        return _walk(path, status.st_size, status.st_mtime_ns)


@lru_cache(maxsize=1)
def _walk(path: Path, size: int, _modified: int) -> list[bytes]:
    """For each page, the header that makes it the first."""
    with path.open("rb") as file:
        layout = _layout(file)
        is_page: dict[int, bool] = {}
        (offset,) = _unpack(file, layout.order + layout.offset)
        while offset and offset not in is_page:
            is_page[offset] = True  # so a directory that cannot be read shows as a failed page
            try:
                file.seek(min(offset, size))
                is_page[offset], offset = _directory(file, layout)
            except (struct.error, ValueError):
                break
    pages = [offset for offset in is_page if is_page[offset]] or [min(is_page)]
    return [layout.header + struct.pack(layout.order + layout.offset, offset) for offset in pages]


def _layout(file: BinaryIO) -> _Layout:
    start = file.read(4)
    order = {b"II": "<", b"MM": ">"}[start[:2]]
    if b"+" in start:
        return _Layout(start[:2] + b"+\0" + file.read(4), order, "Q", "Q")
    return _Layout(start, order, "H", "I")


def _directory(file: BinaryIO, layout: _Layout) -> tuple[bool, int]:
    """Whether it is a page, and the next one's offset."""
    (count,) = _unpack(file, layout.order + layout.tag_count)
    if count > MOST_TAGS:
        raise ValueError("too many tags")
    entry = struct.Struct(f"{layout.order}HH{layout.offset}{struct.calcsize(layout.offset)}s")
    tags = {
        tag: struct.unpack_from(layout.order + ("H" if kind == SHORT else "I"), value)[0]
        for tag, kind, _, value in entry.iter_unpack(file.read(count * entry.size))
        if tag in SUBFILE_TAGS
    }
    is_copy = tags.get(Tag.NewSubfileType, 0) & REDUCED_OR_MASK or tags.get(Tag.SubfileType) == REDUCED
    return not is_copy, _unpack(file, layout.order + layout.offset)[0]


def _unpack(file: BinaryIO, code: str) -> tuple[int, ...]:
    return struct.unpack(code, file.read(struct.calcsize(code)))
