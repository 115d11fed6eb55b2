"""What rendering makes of one page. It crosses from a child process, so this module imports nothing heavy."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class PageImage:
    master: bytes = field(repr=False)  # an upright JPEG, in the page's own colours
    thumbnail: bytes = field(repr=False)  # a JPEG
    width: int
    height: int
    sha256: str  # of the master, in hex
    blank: bool
    label: str = ""  # the folio label that the file gives it
