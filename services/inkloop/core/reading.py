"""What an engine makes of a page."""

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

    @property
    def text(self) -> str:
        return "\n".join(line.text for line in self.lines)
