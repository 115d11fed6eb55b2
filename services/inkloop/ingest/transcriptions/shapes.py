"""Numbers, outlines and baselines in PAGE and ALTO. A bad number is a ValueError."""

import re
from collections.abc import Sequence
from itertools import pairwise
from statistics import median

from lxml.etree import _Element

from inkloop.core.exchange import outlines
from inkloop.core.layout import Line, Point

Size = tuple[float, float]
LARGEST_NUMBER = 10**9


def coordinate(written: str) -> float:
    if not abs(value := float(written)) < LARGEST_NUMBER:
        raise ValueError(written)
    return value


def index(written: str) -> int:
    if not 0 <= (value := int(written)) < LARGEST_NUMBER:
        raise ValueError(written)
    return value


def points(written: str) -> list[Point]:
    """From `x,y x,y` or `x y x y`."""
    numbers = [round(coordinate(number)) for number in re.findall(r"[^\s,()]+", written)]
    return list(zip(numbers[::2], numbers[1::2], strict=True))


def size(element: _Element, width: str, height: str) -> Size | None:
    found = coordinate(element.get(width) or "0"), coordinate(element.get(height) or "0")
    return found if min(found) > 0 else None


def on_page(corners: list[Point], page: Size | None, fewest: int) -> list[Point]:
    """Nothing, unless that many different points are left once those outside are moved to the page's edge."""
    width, height = page or (LARGEST_NUMBER, LARGEST_NUMBER)
    inside = {(min(max(x, 0), width), min(max(y, 0), height)) for x, y in corners}
    return corners if len(inside) >= fewest else []


def usual_thickness(lines: Sequence[Line], page: Size | None) -> float:
    """Of the lines that have an outline, or else the distance from one baseline to the next."""
    if known := [outlines.thickness(line.polygon, line.baseline) for line in lines if line.polygon and line.baseline]:
        return median(known)
    boxes = [outlines.bounds(line.baseline) for line in lines if line.baseline]
    steps = [
        (below[1] + below[3] - above[1] - above[3]) / 2
        for above, below in pairwise(boxes)
        if below[1] > above[1] and below[0] < above[2] and above[0] < below[2]
    ]
    usual = (max(page) if page else max(max(box) for box in boxes)) / outlines.LINES_ON_A_PAGE
    return min(median(steps), 3 * usual) if steps else usual
