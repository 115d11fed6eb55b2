"""What can come of a file."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from inkloop.core.imported import ImportedPage
from inkloop.core.page_image import PageImage
from inkloop.ingest.importing.matching import Target
from inkloop.store.tables import Source


@dataclass(frozen=True)
class Split:
    """A file's next page: its image, or why it has none."""

    source: Source
    index: int
    pages_in_file: int
    image: PageImage | None = None
    failure: str = ""
    text: ImportedPage | None = field(default=None, repr=False)

    @property
    def label(self) -> str:
        return (self.text and self.text.label) or self.source.label or (self.image.label if self.image else "")


@dataclass(frozen=True)
class Overlay:
    """A transcription of scans that the document already has."""

    source: Source
    texts: Sequence[tuple[Target, ImportedPage]] = field(repr=False)


@dataclass(frozen=True)
class Closed:
    """A file that gives no page of its own."""

    source: Source
    left_out: str = ""


Outcome = Split | Overlay | Closed
