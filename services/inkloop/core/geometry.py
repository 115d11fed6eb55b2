"""Where lines go when a page's image is turned, cut or scaled."""

from collections.abc import Callable, Sequence
from typing import NamedTuple, TypeVar

from inkloop.core.layout import Layout, Point

Affine = Sequence[float]  # x' = a x + b y + c and y' = d x + e y + f
Polygon = Sequence[Point]
Moved = TypeVar("Moved", bound=Layout)

UNMOVED: Affine = (1, 0, 0, 0, 1, 0)


class Box(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float

    @classmethod
    def around(cls, points: Sequence[tuple[float, float]]) -> "Box":
        across, down = zip(*points, strict=True)
        return cls(min(across), min(down), max(across), max(down))

    @property
    def middle(self) -> tuple[float, float]:
        return (self.left + self.right) / 2, (self.top + self.bottom) / 2

    def holds(self, x: float, y: float) -> bool:
        """Of two boxes that touch, only one holds a point on their edge."""
        return self.left <= x < self.right and self.top <= y < self.bottom

    def share_in(self, other: "Box") -> float:
        right, bottom = max(self.right, self.left + 1), max(self.bottom, self.top + 1)
        across = min(right, other.right) - max(self.left, other.left)
        down = min(bottom, other.bottom) - max(self.top, other.top)
        return max(across, 0) * max(down, 0) / ((right - self.left) * (bottom - self.top))


def turn(degrees: int, width: int, height: int) -> Affine:
    """Clockwise."""
    return upright({90: 6, 180: 3, 270: 8}[degrees], width, height)


def upright(orientation: int, width: float, height: float) -> Affine:
    """What an EXIF orientation does to an image that is stored at this size."""
    return {
        2: (-1, 0, width, 0, 1, 0),
        3: (-1, 0, width, 0, -1, height),
        4: (1, 0, 0, 0, -1, height),
        5: (0, 1, 0, 1, 0, 0),
        6: (0, -1, height, 1, 0, 0),
        7: (0, -1, height, -1, 0, width),
        8: (0, 1, 0, -1, 0, width),
    }.get(orientation, UNMOVED)


def shift(across: int) -> Affine:
    return 1, 0, across, 0, 1, 0


def scale(across: float, down: float) -> Affine:
    return across, 0, 0, 0, down, 0


def after(first: Affine, second: Affine) -> list[float]:
    (a, b, c, d, e, f), (g, h, i, j, k, m) = first, second
    return [g * a + h * d, g * b + h * e, g * c + h * f + i, j * a + k * d, j * b + k * e, j * c + k * f + m]


def inverse(affine: Affine) -> list[float]:
    a, b, c, d, e, f = affine
    return [value / (a * e - b * d) for value in (e, -b, b * f - c * e, -d, a, c * d - a * f)]


def applied(affine: Affine, x: float, y: float) -> tuple[float, float]:
    a, b, c, d, e, f = affine
    return a * x + b * y + c, d * x + e * y + f


def box_before(affine: Affine, width: int, height: int) -> Box:
    """Where an image of this size lay in the one that `affine` made it from."""
    return Box.around([applied(inverse(affine), x, y) for x, y in ((0, 0), (width, height))])


def moved(layout: Moved, affine: Affine, width: int, height: int) -> Moved:
    """Onto an image of that size, and within it. What lies wholly outside it has no place."""

    def points(corners: Polygon) -> list[Point]:
        there = [applied(affine, x, y) for x, y in corners]
        if there and _is_outside(Box.around(there), width, height):
            return []
        return [(round(min(max(x, 0), width)), round(min(max(y, 0), height))) for x, y in there]

    return _redrawn(layout, points)


def without_places(layout: Moved) -> Moved:
    return _redrawn(layout, lambda corners: [])


def _is_outside(box: Box, width: int, height: int) -> bool:
    return box.right < 0 or box.bottom < 0 or box.left > width or box.top > height


def _redrawn(layout: Moved, points: Callable[[Polygon], list[Point]]) -> Moved:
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
