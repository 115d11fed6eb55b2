"""What an engine makes of a page."""

from typing import Any

from pydantic import BaseModel, Field

from inkloop.core.layout import Layout
from inkloop.core.records import Record


class Shown(BaseModel):
    """What a language model was shown beside the page's image."""

    prompt: str
    context_hash: str
    lexicon: list[str]
    pages: list[int]


class Transcript(Layout):
    records: list[Record] | None = None
    warning: str = ""
    sees_writing: bool = True
    shown: Shown | None = None
    engine: str = ""

    # What later steps add.
    clean_text: str | None = None
    derived_records: list[Record] | None = None
    first_in_review: bool = False
    parts: list[str] = Field(default=[])  # the blobs that a join collected

    def laid_out(self, layout: Layout) -> "Transcript":
        return self.model_copy(update={"lines": layout.lines, "regions": layout.regions})

    @property
    def own_records(self) -> list[Record] | None:
        """Those that a model gave, or else the rows of its tables."""
        return self.table_records if self.records is None else self.records

    @property
    def latest_records(self) -> list[Record]:
        return (self.own_records if self.derived_records is None else self.derived_records) or []

    @property
    def layers(self) -> dict[str, Any]:
        return self.model_dump(include={"clean_text", "derived_records"}, exclude_none=True)
