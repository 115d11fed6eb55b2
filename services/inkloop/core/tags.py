"""What a page's tags say."""

from collections.abc import Iterator
from dataclasses import dataclass

import regex

from inkloop.core.layout import Layout
from inkloop.core.text import marks

_BROKEN = regex.compile(r"[-¬⸗=]\n¬?")


@dataclass
class Passage:
    """All that one tag covers, over as many lines as it goes on."""

    kind: str
    value: str
    text: str

    @property
    def words(self) -> str:
        return " ".join(marks.as_written(_BROKEN.sub("", self.text)).split())


def passages(layout: Layout) -> Iterator[Passage]:
    found: list[Passage] = []
    last_of_kind: dict[str, Passage] = {}
    for line in (line for _, own in layout.text_lines() for line in own):
        for tag in sorted(line.tags, key=lambda tag: tag.start):
            text = line.text[tag.start : tag.end]
            if tag.continued and tag.kind in last_of_kind:
                last_of_kind[tag.kind].text += f"\n{text}"
            else:
                found.append(Passage(tag.kind, tag.value, text))
                last_of_kind[tag.kind] = found[-1]
    return iter(found)
