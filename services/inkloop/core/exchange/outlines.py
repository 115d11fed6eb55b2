"""Outlines and baselines, where a file has or needs one without the other."""

import math
from collections.abc import Sequence
from itertools import pairwise

from inkloop.core.layout import Point

ABOVE_BASELINE = 0.75  # of a line's thickness
LINES_ON_A_PAGE = 50  # where nothing tells how thick a line is


def bounds(points: Sequence[Point]) -> tuple[int, int, int, int]:
    across, down = zip(*points, strict=True)
    return min(across), min(down), max(across), max(down)


def rectangle(left: int, top: int, right: int, bottom: int) -> list[Point]:
    return [(left, top), (right, top), (right, bottom), (left, bottom)]


def corners(polygon: Sequence[Point]) -> list[int]:
    """The indexes of its top left, bottom left, bottom right and top right."""
    return [
        max(range(len(polygon)), key=lambda index: across * polygon[index][0] + down * polygon[index][1])
        for across, down in ((-1, -1), (-1, 1), (1, 1), (1, -1))
    ]


def length(path: Sequence[Point]) -> float:
    return sum(math.dist(*ends) for ends in pairwise(path))


def area(polygon: Sequence[Point]) -> float:
    """Positive if it goes clockwise on the image."""
    return sum(x * next_y - next_x * y for (x, y), (next_x, next_y) in pairwise([*polygon, polygon[0]])) / 2


def thickness(polygon: Sequence[Point], baseline: Sequence[Point]) -> float:
    return abs(area(polygon)) / length(baseline)


def around(baseline: Sequence[Point], thick: float) -> list[Point]:
    """A strip along a baseline of at least two different points."""
    (x, y), (end_x, end_y) = baseline[0], next(point for point in reversed(baseline) if point != baseline[0])
    scale = max(thick, 4) / math.hypot(end_x - x, end_y - y)
    up_x, up_y = (end_y - y) * scale, (x - end_x) * scale

    def shifted(share: float) -> list[Point]:
        return [(max(round(x + up_x * share), 0), max(round(y + up_y * share), 0)) for x, y in baseline]

    return [*shifted(ABOVE_BASELINE), *reversed(shifted(ABOVE_BASELINE - 1))]
