"""Tells a table's titles and printed headings from its entries."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from rapidfuzz import fuzz
from rapidfuzz.distance import Levenshtein

from inkloop.engines.local.arrays import Floats
from inkloop.engines.local.tables.cells import Band, Table
from inkloop.engines.local.tables.form import Form
from inkloop.engines.local.tables.ink import Ink

SHORTEST = 4  # symbols of a text that can be known again
ALIKE, CHANCE = 0.5, 1.5  # the likeness of one heading to another, and what a short text needs more, over its length
TALL = 1.35  # in heights of a line
HEADER = 0.35  # of the page's height at most


@dataclass(frozen=True)
class Frame:
    """A table's rules, on the straightened page."""

    top: float | None
    bottom: float | None
    level: Floats  # for each length of a level rule: how far down it lies, and its share of the table's width

    @classmethod
    def of(cls, ink: Ink, table: Table) -> "Frame":
        borders = table.at(ink.axes.middle)
        across, tops, bottoms, _ = ink.upright_rules.T
        on = np.abs(across[:, None] - borders[1:-1]) < ink.height / 2
        ends = [(tops[own].min(), bottoms[own].max()) for own in on.T if own.any()]
        downs, lefts, rights = ink.level_rules.T
        inside = np.minimum(rights, borders[-1]) - np.maximum(lefts, borders[0])
        level = np.column_stack([downs, inside / max(borders[-1] - borders[0], 1)])[inside > ink.height]
        if not ends:
            return cls(None, None, level)
        # Rules fade, and those between the parts of a column begin lower.
        tops, bottoms = np.array(ends).T
        return cls(float(np.percentile(tops, 25)), float(np.percentile(bottoms, 75)), level)

    def ruled_above(self, bands: Sequence[Band]) -> Floats:
        places = np.searchsorted([band.down for band in bands], self.level[:, 0])
        return np.bincount(places, self.level[:, 1], len(bands) + 1)[:-1].clip(max=1)

    def depths(self, bands: Sequence[Band], height: float) -> Floats:
        downs = np.array([band.down for band in bands])
        top = next((band.down for band in bands if len(text_of(band)) >= SHORTEST), 0) if self.top is None else self.top
        return np.asarray((downs - top) / height)


def find(ink: Ink, bands: Sequence[Band], frame: Frame, form: Form, names: Sequence[str]) -> list[bool]:
    """Whether each band is a heading. A table's header and its foot are unbroken, and other headings stand alone."""
    known = [plain(text) for text in (*form.headings, *names) if len(text) >= SHORTEST]
    rows = list(map(plain, form.first_rows))
    odds = np.array([_by_wording(band, known, rows) + _by_look(ink, band) for band in bands]) - 1
    downs, depths = np.array([band.down for band in bands]), frame.depths(bands, ink.height)
    figures = _by_figures(bands)
    # Rules fade, and entries are squeezed in beyond them, so its place alone never makes a full band a heading.
    widths = np.array([len({line.column for line in band.lines if not line.is_mark}) for band in bands])
    is_wide = widths >= max(0.7 * widths.max(), 2)
    is_full = is_wide & [len(_texts(band)) > 1 or _begins_with_a_figure(band) for band in bands]
    above, below = odds + figures, odds + figures.clip(max=0)
    if frame.top is not None and frame.bottom is not None:
        above += 3 * (downs < frame.top - ink.height / 2) * ~is_full
        below += 3 * (downs > frame.bottom + 1.5 * ink.height) * ~is_full
    if form.header_depth is None:
        above[: _ruled_off(ink, bands, frame)] += 2.5
    else:
        above += np.where(depths < form.header_depth - 0.7, np.where(is_full, 0.9, 2.5), -1.5 * (figures > 0))
    gaps = np.diff(downs, prepend=-np.inf, append=np.inf) / ink.height
    crowded = np.minimum(gaps[:-1], gaps[1:]) < 1.1
    is_heading = (odds > crowded) & [len(_texts(band)) <= 2 for band in bands]
    is_heading[: np.argmax(np.r_[0, above.cumsum()])] = True
    is_heading[len(bands) - np.argmax(np.r_[0, below[::-1].cumsum()]) :] = True
    return [bool(flag) for flag in is_heading]


def plain(text: str) -> str:
    """Years and page numbers change from one heading to the next."""
    return re.sub(r"\d", "0", text.casefold())


def text_of(band: Band) -> str:
    return " ".join(_texts(band))


def wordings(band: Band) -> list[str]:
    return [text for text in _texts(band) if sum(map(str.isalpha, text)) >= SHORTEST - 1]


def _texts(band: Band) -> list[str]:
    """Of its pieces as they were before they were cut."""
    return [
        piece.text for piece in dict.fromkeys(part.piece for part in band.parts) if piece.text and not piece.is_mark
    ]


def _begins_with_a_figure(band: Band) -> bool:
    return band.text_in(0)[:1].isdigit()


def _by_wording(band: Band, headings: Sequence[str], rows: Sequence[str]) -> float:
    known = 0.0
    for text in map(plain, wordings(band)):
        as_heading, as_row = _likeness(text, headings), _likeness(text, rows)
        if max(as_heading, as_row) > ALIKE + CHANCE / len(text):
            known += len(text) * (1 if as_heading > as_row else -1)
    return 4 * known / max(len(text_of(band)), 1)


def _likeness(text: str, others: Sequence[str]) -> float:
    """To the likest, whose words may be in another order."""
    return max(
        (
            max(Levenshtein.normalized_similarity(text, other), fuzz.token_sort_ratio(text, other) / 100 - 0.1)
            for other in others
        ),
        default=0,
    )


def _by_look(ink: Ink, band: Band) -> float:
    """A title stands alone, and is large or runs over a border."""
    pieces = {part.piece for part in band.parts if len(part.text) >= SHORTEST}
    if not _texts(band):
        return 0.9
    if not pieces or len(_texts(band)) > 2:
        return 0
    is_tall = min(piece.fragment.height for piece in pieces) > TALL * ink.height
    columns = {line.column for line in band.lines if len(line.text) >= SHORTEST - 1}
    spans = len(_texts(band)) == 1 and len(columns) > 1 and not band.text_in(0)
    return 0.8 * is_tall + 1.2 * spans


def _by_figures(bands: Sequence[Band]) -> Floats:
    """Words over a column of figures are its heading, and a figure in it belongs to an entry."""
    odds = np.zeros(len(bands))
    for column in {line.column for band in bands for line in band.lines}:
        texts = [band.text_in(column) for band in bands]
        digits, letters = (np.array([sum(map(test, text)) for text in texts]) for test in (str.isdigit, str.isalpha))
        if (digits > letters).sum() >= max(3, 0.6 * (digits + letters > 0).sum()):
            odds += 1.5 * ((letters >= 2) & (digits == 0)) - 1.5 * (digits > letters)
    return odds.clip(-3, 3)


def _ruled_off(ink: Ink, bands: Sequence[Band], frame: Frame) -> int:
    """How many bands stand above a rule that parts words from entries with figures, or above the only one."""
    texts = [text_of(band) for band in bands]
    rules = [at for at in np.flatnonzero(frame.ruled_above(bands) > 0.6).tolist() if at]

    def figures(texts: Sequence[str]) -> float:
        return sum(map(str.isdigit, "".join(texts))) / max(len("".join(texts)), 1)

    high = [at for at in rules if bands[at - 1].down - bands[0].down < HEADER * ink.ruling.size[1]]
    found = max((at for at in high if at <= 3), default=0) if len(rules) <= 2 < len(bands) / 2 else 0
    for start, at in zip([0, *high], high, strict=False):
        is_title = len("".join(texts[start:at])) < 30 and not found
        if figures(texts[start:at]) < 0.4 * figures(texts[at:]):
            found = max(found, at)
        elif not is_title:
            break
    return found
