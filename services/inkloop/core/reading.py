"""What an engine makes of a page."""

from typing import Any

from pydantic import BaseModel

from inkloop.core.records import Record


class Word(BaseModel):
    text: str
    confidence: float | None = None
    doubtful: bool = False
    alternatives: list[str] = []


class Line(BaseModel):
    text: str
    polygon: list[tuple[int, int]] = []  # in the master image's pixels
    words: list[Word] = []

    def with_words(self) -> "Line":
        return (
            self if self.words else self.model_copy(update={"words": [Word(text=word) for word in self.text.split()]})
        )


class Shown(BaseModel):
    """What a language model was shown beside the page's image."""

    prompt: str
    context_hash: str
    lexicon: list[str]
    pages: list[int]


class Transcript(BaseModel):
    lines: list[Line]
    records: list[Record] | None = None
    warning: str = ""
    sees_writing: bool = True
    shown: Shown | None = None
    engine: str = ""

    # What later steps add.
    clean_text: str | None = None
    derived_records: list[Record] | None = None
    first_in_review: bool = False
    parts: list[str] = []  # the blobs that a join collected

    @property
    def latest_records(self) -> list[Record]:
        return (self.records if self.derived_records is None else self.derived_records) or []

    @property
    def layers(self) -> dict[str, Any]:
        return self.model_dump(include={"clean_text", "derived_records"}, exclude_none=True)

    @property
    def text(self) -> str:
        return "\n".join(line.text for line in self.lines)
