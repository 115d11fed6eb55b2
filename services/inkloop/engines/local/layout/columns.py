"""Tells spreads, columns, marginal notes and tables apart, by the empty channels that run down a page."""

from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
from scipy import ndimage

from inkloop.engines.local.layout import reading_order
from inkloop.engines.local.layout.detect import Fragment
from inkloop.engines.local.layout.reading_order import Row

GUTTER_RANGE = (0.4, 0.6)  # of the width
CROSSINGS = 0.2  # a channel has at most this share of the lines that stand on its emptier side
PROSE_HEIGHTS = 8  # the lines of running text are at least so many times as wide as high
PROSE_FILL = 0.8  # of their column
PAGE_HEIGHTS = 6  # and the longest on a page, at least so many
NOTE_ROWS = 0.6  # notes stand beside fewer of the text's rows than this
NOTE_HEIGHTS = 2.5  # and are wider than the numbers in a table's first column
TABLE_ROWS = 3


@dataclass(frozen=True)
class Block:
    """Rows that are read one after another. In a table, `borders` divide the cells."""

    rows: list[Row]
    borders: list[float]
    slope: float = 0
    rank_from_the_right: tuple[int, ...] = ()  # sorts the blocks for a script that runs from right to left
    is_margin: bool = False

    def columns_of(self, row: Row) -> list[int]:
        return [int(np.searchsorted(self.borders, np.mean(_span(fragment, self.slope)))) for fragment in row]


def arrange(fragments: list[Fragment]) -> list[Block]:
    if not fragments:
        return []
    slope = reading_order.slope_of(fragments)
    found = channels(fragments, slope)
    for x in found:
        if parts := _split(fragments, x, slope):
            return [
                replace(
                    block,
                    rank_from_the_right=(rank, *block.rank_from_the_right),
                    is_margin=is_margin or block.is_margin,
                )
                for rank, part, is_margin in parts
                for block in arrange(part)
            ]
    rows = reading_order.chain(fragments)
    least = max(TABLE_ROWS, len(rows) // 4)
    return [Block(rows, [x for x in found if sum(_has_gap_at(row, x, slope) for row in rows) >= least], slope)]


def gutter(fragments: list[Fragment], width: int) -> int | None:
    """Where a spread folds: a channel near the middle, between sides that each hold more than a table's short cells."""
    near = [x for x in channels(fragments, 0) if GUTTER_RANGE[0] < x / width < GUTTER_RANGE[1]]
    for x in sorted(near, key=lambda x: abs(x - width / 2)):
        sides = (
            [fragment for fragment in fragments if fragment.right < x],
            [fragment for fragment in fragments if fragment.left > x],
        )
        wide = all(side and np.percentile(_unbroken_lengths(side), 90) >= PAGE_HEIGHTS for side in sides)
        if wide:
            return round(x)
    return None


def _unbroken_lengths(fragments: list[Fragment]) -> list[float]:
    """In heights. Fragments that touch count as one, since the detector breaks a pale line anywhere."""
    lengths: list[float] = []
    for row in reading_order.chain(fragments):
        lengths.append(row[0].width / row[0].height)
        for before, fragment in pairwise(row):
            touched = lengths.pop() if fragment.left <= before.right else 0
            lengths.append(touched + (fragment.right - max(fragment.left, before.right)) / fragment.height)
    return lengths


def _span(fragment: Fragment, slope: float) -> tuple[float, float]:
    """Across the straightened page, without its margin."""
    shift, margin = slope * float(fragment.ys.mean()), min(fragment.height, fragment.width) / 4
    return fragment.left + margin + shift, fragment.right - margin + shift


def channels(fragments: list[Fragment], slope: float) -> list[float]:
    if not fragments:
        return []
    spans = np.array([_span(fragment, slope) for fragment in fragments])
    xs = np.linspace(spans.min(), spans.max(), 1000)
    crossings = ((spans[:, :1] <= xs) & (xs <= spans[:, 1:])).sum(axis=0)
    emptier_side = np.minimum(np.maximum.accumulate(crossings), np.maximum.accumulate(crossings[::-1])[::-1])
    runs, _ = ndimage.label(
        (emptier_side >= 2) & (crossings <= np.maximum(CROSSINGS * emptier_side, emptier_side >= 4))
    )
    clearest = (xs[run][crossings[run] == crossings[run].min()] for (run,) in ndimage.find_objects(runs))
    return [float(places[len(places) // 2]) for places in clearest]


def _split(fragments: list[Fragment], x: float, slope: float) -> list[tuple[int, list[Fragment], bool]]:
    """The parts in reading order, each with its place when read from the right, and whether it is a margin.

    There are none if rows run on across `x`.
    """
    left = [fragment for fragment in fragments if _span(fragment, slope)[1] < x]
    right = [fragment for fragment in fragments if _span(fragment, slope)[0] > x]
    across = [fragment for fragment in fragments if _span(fragment, slope)[0] <= x <= _span(fragment, slope)[1]]
    if _are_notes(left, right):
        return [(0, right + across, False), (1, left, True)]
    if _are_notes(right, left):
        return [(0, left + across, False), (1, right, True)]
    if not (_is_prose(_beside(left, x, slope)) and _is_prose(_beside(right, x, slope))):
        return []

    def level(it: Fragment) -> float:
        return float(np.mean(it.ys - slope * it.xs))

    parts = []
    across.sort(key=level)
    for at, (top, bottom) in enumerate(pairwise([-np.inf, *map(level, across), np.inf])):  # headings divide the columns
        on_left, on_right = (
            [fragment for fragment in side if top <= level(fragment) < bottom] for side in (left, right)
        )
        parts += [(3 * at + 1, on_left, False), (3 * at, on_right, False), (3 * at + 2, across[at : at + 1], False)]
    return parts


def _beside(side: list[Fragment], x: float, slope: float) -> list[Fragment]:
    """Of several columns, the one next to the channel."""
    others = channels(side, slope)
    low = max((other for other in others if other < x), default=-np.inf)
    high = min((other for other in others if other > x), default=np.inf)
    return [fragment for fragment in side if low < np.mean(_span(fragment, slope)) < high]


def _is_prose(side: list[Fragment]) -> bool:
    rows = reading_order.chain(side)
    if len(rows) < 4:
        return False
    widths = [sum(fragment.width for fragment in row) for row in rows]
    height = np.median([fragment.height for fragment in side])
    return bool(np.median(widths) >= max(PROSE_HEIGHTS * height, PROSE_FILL * np.percentile(widths, 90)))


def _are_notes(side: list[Fragment], body: list[Fragment]) -> bool:
    if not side or not _is_prose(body):
        return False
    side_width, body_width = (
        max(fragment.right for fragment in part) - min(fragment.left for fragment in part) for part in (side, body)
    )
    few = len(reading_order.chain(side)) < NOTE_ROWS * len(reading_order.chain(body))
    return (
        few
        and side_width < body_width / 2
        and bool(np.median([fragment.width / fragment.height for fragment in side]) > NOTE_HEIGHTS)
    )


def _has_gap_at(row: Row, x: float, slope: float) -> bool:
    return any(_span(first, slope)[1] < x < _span(second, slope)[0] for first, second in pairwise(row))
