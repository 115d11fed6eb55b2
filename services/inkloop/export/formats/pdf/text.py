"""The invisible text over a page's image."""

import math
import re
import unicodedata
from bisect import bisect_left
from collections.abc import Sequence
from itertools import accumulate, pairwise

from inkloop.core.exchange import outlines
from inkloop.core.layout import Point
from inkloop.export import places
from inkloop.export.edition import page_layout, runs_leftwards
from inkloop.export.formats.pdf.font import ADVANCE, EM, Font
from inkloop.export.places import Band, Place
from inkloop.v1.verify_pb2 import Page

LETTER_HEIGHT = 0.75  # of a line's thickness, which takes in ascenders and descenders and some paper
STRAYING = 0.5  # how far the text may lie from its baseline, in thicknesses
WIDEST_SPACE = 0.4  # ems. Readers take wider ones, as in a large hand, for the gaps between columns.

_KINDS = {"L": "L", "R": "R", "AL": "R", "EN": "1", "AN": "1", "CS": ",", "ES": ",", "NSM": "'"}
_NUMBER = re.compile(r"1+(?:,1+)*")
_RIGHTWARD_RUN = re.compile(rf"L(?:[^R]*[L1])?'*|{_NUMBER.pattern}")
_LEFTWARD_RUN = re.compile(r"R(?:[^L]*[R1])?'*")


def hidden_text(page: Page, font: Font, scale: float) -> str:
    """`scale` is in points to the pixel."""
    layout, size, shown = page_layout(page), places.size_of(page), []
    found = places.places_of(layout, size)
    for line in (line for _, own in layout.text_lines() for line in own):
        if text := re.sub(r"[\x00-\x1f]", " ", line.text).strip():
            shown += [_shown(words, band, font, scale, size[1]) for words, band in _runs(as_seen(text), found[line.id])]
    return f"BT 3 Tr\n{''.join(shown)}ET\n"


def _runs(text: str, place: Place) -> list[tuple[str, Band]]:
    """Straight stretches of a line: all of it, or where its baseline bends, each word."""
    if not place.has_baseline:
        return [(text, _levelled(place.band))]
    path, thickness = place.baseline, outlines.thickness(place.polygon, place.baseline)
    if _is_straight(path, thickness):
        return [(text, _levelled(Band(path[0], path[-1], thickness)))]
    words = re.findall(r"[^ ]+ *", text)
    lengths = [0.0, *accumulate(math.dist(*ends) for ends in pairwise(path))]

    def point(characters: int) -> tuple[float, float]:
        along = lengths[-1] * characters / len(text)
        index = min(max(bisect_left(lengths, along), 1), len(path) - 1)
        share = (along - lengths[index - 1]) / (lengths[index] - lengths[index - 1] or 1)
        (x, y), (next_x, next_y) = path[index - 1], path[index]
        return x + share * (next_x - x), y + share * (next_y - y)

    ends = pairwise(map(point, [0, *accumulate(map(len, words))]))
    return [(word, Band(start, end, thickness)) for word, (start, end) in zip(words, ends, strict=True)]


def _is_straight(path: Sequence[Point], thickness: float) -> bool:
    (x, y), (end_x, end_y) = path[0], path[-1]
    furthest = max(abs((end_x - x) * (own_y - y) - (end_y - y) * (own_x - x)) for own_x, own_y in path)
    return furthest < STRAYING * max(thickness, 1) * math.dist(path[0], path[-1])


def _levelled(band: Band) -> Band:
    """Readers find words and lines best in level text."""
    (x, y), (end_x, end_y) = band.start, band.end
    if abs(end_y - y) < 2 * STRAYING * band.thickness < end_x - x:
        return Band((x, (y + end_y) / 2), (end_x, (y + end_y) / 2), band.thickness)
    return band


def _shown(text: str, band: Band, font: Font, scale: float, height: int) -> str:
    (x, y), (end_x, end_y) = band.start, band.end
    length, angle = max(math.hypot(end_x - x, end_y - y), 1), math.atan2(y - end_y, end_x - x)
    cos, sin, size = math.cos(angle), math.sin(angle), max(band.thickness * LETTER_HEIGHT, 1)
    return (
        f"/Text {size * scale:.3f} Tf {cos:.4f} {sin:.4f} {-sin:.4f} {cos:.4f} "
        f"{x * scale:.2f} {(height - y) * scale:.2f} Tm {_stretched(text, length / size, font)}\n"
    )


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
