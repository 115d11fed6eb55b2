"""A page of a transcription that was made elsewhere."""

from dataclasses import dataclass

from inkloop.core.reading import Line


@dataclass(frozen=True)
class ImportedPage:
    lines: list[Line]
    size: tuple[float, float] | None = None  # of the image that the lines' polygons were drawn on
    label: str = ""
    unverified: bool = False  # the file itself says so

    @property
    def text(self) -> str:
        return "\n".join(line.text for line in self.lines)
