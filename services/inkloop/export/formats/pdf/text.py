"""The invisible text over a page's image."""

import math
import re
import unicodedata

from inkloop.export import layout
from inkloop.export.edition import runs_leftwards
from inkloop.export.formats.pdf.font import ADVANCE, EM, Font
from inkloop.v1.verify_pb2 import Page

LETTER_HEIGHT = 0.75  # of a line's thickness, which takes in ascenders and descenders and some paper
WIDEST_SPACE = 0.4  # ems. Readers take wider ones, as in a large hand, for the gaps between columns.

_KINDS = {"L": "L", "R": "R", "AL": "R", "EN": "1", "AN": "1", "CS": ",", "ES": ",", "NSM": "'"}
_NUMBER = re.compile(r"1+(?:,1+)*")
_RIGHTWARD_RUN = re.compile(rf"L(?:[^R]*[L1])?'*|{_NUMBER.pattern}")
_LEFTWARD_RUN = re.compile(r"R(?:[^L]*[R1])?'*")


def hidden_text(page: Page, font: Font, scale: float) -> str:
    """`scale` is in points to the pixel."""
    height, shown = layout.size_of(page)[1], []
    for line in layout.placed_lines(page):
        if not (text := re.sub(r"[\x00-\x1f]", " ", line.text).strip()):
            continue
        band = layout.band_of(line)
        (x, y), (end_x, end_y) = band.start, band.end
        if abs(end_y - y) < band.thickness < end_x - x:  # readers find words and lines best in level text
            y = end_y = (y + end_y) / 2
        length = math.hypot(end_x - x, end_y - y)
        cos, sin = (end_x - x) / length, (y - end_y) / length
        size = max(band.thickness * LETTER_HEIGHT, 1)
        shown.append(
            f"/Text {size * scale:.3f} Tf {cos:.4f} {sin:.4f} {-sin:.4f} {cos:.4f} "
            f"{x * scale:.2f} {(height - y) * scale:.2f} Tm {_stretched(as_seen(text), length / size, font)}\n"
        )
    return f"BT 3 Tr\n{''.join(shown)}ET\n"


def _stretched(text: str, ems: float, font: Font) -> str:
    space, spaces = min(ems / len(text), WIDEST_SPACE), text.count(" ")
    letter = (ems - spaces * space) / (len(text) - spaces)
    step_back = f" {ADVANCE * (1 - space / letter):.1f} "
    words = step_back.join(map(font.encoded, re.split("(?<= )", text)))
    return f"{100 * letter * EM / ADVANCE:.3f} Tz [{words}] TJ"


def as_seen(text: str) -> str:
    """A PDF holds characters from left to right, and its readers turn Hebrew and Arabic round again."""
    if text.isascii():
        return text
    kinds = "".join([_KINDS.get(unicodedata.bidirectional(character), " ") for character in text])
    if runs_leftwards(text):
        return _turned(text, kinds, _RIGHTWARD_RUN)
    seen = list(text)
    for run in _LEFTWARD_RUN.finditer(kinds):
        seen[run.start() : run.end()] = _turned(text[run.start() : run.end()], run[0], _NUMBER)
    return "".join(seen)


def _turned(text: str, kinds: str, kept: re.Pattern[str]) -> str:
    characters = list(text)
    for run in kept.finditer(kinds):
        characters[run.start() : run.end()] = text[run.start() : run.end()][::-1]
    return "".join(reversed(characters))
