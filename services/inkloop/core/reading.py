"""What an engine makes of a page."""

from pydantic import BaseModel


class Word(BaseModel):
    text: str
    confidence: float | None = None


class Line(BaseModel):
    text: str
    polygon: list[tuple[int, int]] = []  # in the master image's pixels
    words: list[Word] = []


class Transcript(BaseModel):
    lines: list[Line]

    @property
    def text(self) -> str:
        return "\n".join(line.text for line in self.lines)
