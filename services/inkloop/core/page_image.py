"""What rendering makes of one page. It crosses from a child process, so this module imports nothing heavy."""

from dataclasses import dataclass, field
from typing import NamedTuple

FIRST_SIDEWAYS = 5  # of the EXIF orientations


class Shape(NamedTuple):
    """What was done to a scan on its way in, for outlines that were drawn on its file."""

    width: int  # of the master
    height: int
    orientation: int = 1  # as in EXIF: how the file's pixels were turned upright
    file_size: tuple[int, int] | None = None  # in pixels and upright, before any scaling


@dataclass(frozen=True)
class PageImage:
    master: bytes = field(repr=False)  # an upright JPEG, in the page's own colours
    thumbnail: bytes = field(repr=False)  # a JPEG
    width: int
    height: int
    sha256: str  # of the master, in hex
    blank: bool
    label: str = ""  # the folio label that the file gives it
    orientation: int = 1
    file_size: tuple[int, int] | None = None

    @property
    def shape(self) -> Shape:
        return Shape(self.width, self.height, self.orientation, self.file_size)
