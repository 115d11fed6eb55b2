"""Where lines go when a page's image is turned, cut or scaled."""

from collections.abc import Sequence
from typing import TypeVar

from inkloop.core.layout import Layout, Line, Point

Affine = Sequence[float]  # x' = a x + b y + c and y' = d x + e y + f
Polygon = Sequence[Point]
Moved = TypeVar("Moved", bound=Layout)

STRAYING = 0.1  # the share of a line's width that may lie across the gutter


def turn(degrees: int, width: int, height: int) -> Affine:
    """Clockwise."""
    return {90: (0, -1, height, 1, 0, 0), 180: (-1, 0, width, 0, -1, height), 270: (0, 1, 0, -1, 0, width)}[degrees]


def shift(across: int) -> Affine:
    return 1, 0, across, 0, 1, 0


def scale(across: float, down: float) -> Affine:
    return across, 0, 0, 0, down, 0


def after(first: Affine, second: Affine) -> list[float]:
    (a, b, c, d, e, f), (g, h, i, j, k, m) = first, second
    return [g * a + h * d, g * b + h * e, g * c + h * f + i, j * a + k * d, j * b + k * e, j * c + k * f + m]


def moved(layout: Moved, affine: Affine, width: int, height: int) -> Moved:
    """Onto an image of that size, and within it."""
    a, b, c, d, e, f = affine

    def points(corners: Polygon) -> list[Point]:
        return [
            (round(min(max(a * x + b * y + c, 0), width)), round(min(max(d * x + e * y + f, 0), height)))
            for x, y in corners
        ]

    copy = layout.model_copy(deep=True)
    for line in copy.lines:
        line.polygon, line.baseline = points(line.polygon), points(line.baseline)
    for region in copy.regions:
        region.polygon = points(region.polygon)
        for column in region.columns:
            column.border = points(column.border)
        for cell in region.cells:
            cell.polygon = points(cell.polygon)
    return copy


def sides(lines: Sequence[Line], gutter: int, first: int) -> list[int]:
    """0 for each line on the left, and 1 on the right. One with no outline stays with the line before it."""
    found: list[int] = []
    for line in lines:
        found.append(int(_share_on_right(line.polygon, gutter) > 0.5) if line.polygon else (found or [first])[-1])
    return found


def divides_cleanly(lines: Sequence[Line], gutter: int) -> bool:
    written = [line.polygon for line in lines if line.text.strip()]
    return all(polygon and not STRAYING < _share_on_right(polygon, gutter) < 1 - STRAYING for polygon in written)


def _share_on_right(polygon: Polygon, gutter: int) -> float:
    left, right = min(x for x, _ in polygon), max(x for x, _ in polygon) + 1
    return (right - gutter) / (right - left)
