"""Arranges a page's fragments into rows, in reading order."""

import numpy as np

from inkloop.engines.local.arrays import Floats, Integers
from inkloop.engines.local.layout.detect import Fragment

Row = list[Fragment]  # from left to right

MAX_STEP = 0.45  # between neighbours in a row, in heights
MAX_OVERLAP = 1.5  # likewise
EDGE = 0.02  # of the width
SLIVER = 0.15  # likewise


def chain(fragments: list[Fragment]) -> list[Row]:
    """Joins the fragments that continue one another, the closest first, and sorts the rows from the top down."""
    if not fragments:
        return []
    slope = slope_of(fragments)
    following: dict[int, int] = {}
    followers: set[int] = set()
    for first, second in _links(fragments, slope):
        if first not in following and second not in followers:
            following[first] = second
            followers.add(second)

    rows = []
    for start in sorted(set(range(len(fragments))) - followers):
        indices = [start]
        while indices[-1] in following:
            indices.append(following[indices[-1]])
        rows.append([fragments[index] for index in indices])
    return sorted(
        rows, key=lambda row: float(np.mean([np.mean(fragment.ys - slope * fragment.xs) for fragment in _longest(row)]))
    )


def slope_of(fragments: list[Fragment]) -> float:
    return float(np.median([(fragment.ys[-1] - fragment.ys[0]) / fragment.width for fragment in _longest(fragments)]))


def whole(row: Row) -> Fragment:
    """With the gaps between its fragments."""
    xs = np.maximum.accumulate(np.concatenate([fragment.xs for fragment in row]))
    height = np.average([fragment.height for fragment in row], weights=[fragment.width for fragment in row])
    return Fragment(xs, np.concatenate([fragment.ys for fragment in row]), float(height))


def outline(row: Row) -> Floats:
    """The row's polygon: along its top, and back along its bottom."""
    xs = np.maximum.accumulate(np.concatenate([fragment.xs for fragment in row]))
    top = np.concatenate([fragment.ys - fragment.height / 2 for fragment in row])
    bottom = np.concatenate([fragment.ys + fragment.height / 2 for fragment in row])
    return np.vstack([np.column_stack([xs, top]), np.column_stack([xs, bottom])[::-1]])


def _links(fragments: list[Fragment], slope: float) -> Integers:
    """The pairs of indices in which the second fragment could follow the first, best pair first."""
    left, right, start, end, heights = np.array(
        [(fragment.left, fragment.right, fragment.ys[0], fragment.ys[-1], fragment.height) for fragment in fragments]
    ).T
    height = (heights[:, None] + heights) / 2
    gap = (left - right[:, None]) / height
    step = np.abs((start - end[:, None]) / height - slope * gap)
    onward = (left > left[:, None]) & (right > right[:, None])
    possible = onward & (gap > -MAX_OVERLAP) & (step < MAX_STEP)
    return np.argwhere(possible)[np.argsort((gap + 4 * step)[possible], kind="stable")]


def _longest(fragments: list[Fragment]) -> list[Fragment]:
    widest = max(fragment.width for fragment in fragments)
    return [fragment for fragment in fragments if fragment.width >= widest / 2]


def without_slivers(fragments: list[Fragment], width: int) -> list[Fragment]:
    """Leaves out the ends of the facing page's lines, which run off the image beside the body of the text."""
    if not fragments:
        return []
    body = _longest(fragments)
    body_left, body_right = (
        np.median([fragment.left for fragment in body]),
        np.median([fragment.right for fragment in body]),
    )

    def is_sliver(it: Fragment) -> bool:
        on_left = it.left < min(EDGE * width, it.height / 2) and it.right - it.height < min(body_left, SLIVER * width)
        on_right = width - it.right < min(EDGE * width, it.height / 2) and it.left + it.height > max(
            body_right, (1 - SLIVER) * width
        )
        return bool((on_left or on_right) and it.width < SLIVER * width)

    return [fragment for fragment in fragments if not is_sliver(fragment)]
