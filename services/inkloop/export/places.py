"""Where a page's lines lie, for the formats that must give every line a place."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby, pairwise

from inkloop.core.exchange import outlines
from inkloop.core.exchange.outlines import bounds, rectangle
from inkloop.core.layout import Layout, Line, Point, RegionKind, cells_of
from inkloop.v1.verify_pb2 import Page

SIZE_WITHOUT_IMAGE = (2100, 2970)
FEWEST_ROWS = 40  # so that the rows of a short text are no taller than writing
BASELINE_DROP = 0.25  # below the middle of a line, as a share of its thickness


@dataclass(frozen=True)
class Band:
    """The straight strip that best fits an outline. Its ends are on the baseline."""

    start: tuple[float, float]
    end: tuple[float, float]
    thickness: float


@dataclass(frozen=True)
class Place:
    line: Line
    polygon: Sequence[Point]

    @property
    def is_made_up(self) -> bool:
        return not (has_outline(self.line.polygon) or self.has_baseline)

    @cached_property
    def has_baseline(self) -> bool:
        return has_baseline(self.line)

    @cached_property
    def baseline(self) -> list[Point]:
        """Its own, or else that of its band."""
        if self.has_baseline:
            return on_image(self.line.baseline)
        return on_image([(round(x), round(y)) for x, y in (self.band.start, self.band.end)])

    @cached_property
    def band(self) -> Band:
        """Writing in a tall, narrow outline is taken to run downwards."""
        left, top, right, bottom = bounds(self.polygon)
        if bottom - top > 2 * (right - left) and len(self.line.text.strip()) > 3:
            turned = _level_band([(y, -x) for x, y in self.polygon])
            return Band((-turned.start[1], turned.start[0]), (-turned.end[1], turned.end[0]), turned.thickness)
        return _level_band(self.polygon)


def size_of(page: Page) -> tuple[int, int]:
    return (page.width, page.height) if page.image_hash else SIZE_WITHOUT_IMAGE


def has_outline(polygon: Sequence[Point]) -> bool:
    return len(polygon) > 2


def has_baseline(line: Line) -> bool:
    return len(set(on_image(line.baseline))) > 1


def on_image(points: Sequence[Point]) -> list[Point]:
    return [(x if x > 0 else 0, y if y > 0 else 0) for x, y in points]


def places_of(layout: Layout, size: tuple[int, int]) -> dict[str, Place]:
    """By the lines' ids. A line without a place gets a box in its row, or else in the gap between its neighbours."""
    places = {line.id: Place(line, polygon) for line in layout.lines if (polygon := _outline(line, size))}
    if len(places) < len(layout.lines):
        rows = list(_rows(layout))
        columns = 1 + max(line.column for line in layout.lines)
        for row, (top, bottom) in zip(rows, _heights(rows, places, size[1]), strict=True):
            for column, cell in enumerate(row):
                share = size[0] * 0.9 / (columns if len(row) > 1 or cell[0].row else 1)
                left, step = round(size[0] / 20 + column * share), (bottom - top) / max(len(cell), 1)
                for index, line in enumerate(cell):
                    right = left + max(round(min(len(line.text) * step / 2, share * 0.95)), 1)
                    upper = round(top + index * step)
                    places.setdefault(line.id, Place(line, rectangle(left, upper, right, upper + max(int(step), 1))))
    return places


def _outline(line: Line, size: tuple[int, int]) -> list[Point]:
    if has_outline(line.polygon):
        return on_image(line.polygon)
    return outlines.around(on_image(line.baseline), max(size) / outlines.LINES_ON_A_PAGE) if has_baseline(line) else []


def _rows(layout: Layout) -> Iterator[list[list[Line]]]:
    """A table's rows by cell, and each other line as a row of one cell."""
    for region, lines in layout.by_region():
        if region.kind == RegionKind.TABLE:
            yield from (cells_of(list(row)) for _, row in groupby(lines, lambda line: line.row))
        else:
            yield from ([[line]] for line in lines)


def _heights(rows: Sequence[list[list[Line]]], places: dict[str, Place], height: int) -> list[tuple[float, float]]:
    """Each row's top and bottom."""
    known = [
        [y for cell in row for line in cell if line.id in places for _, y in places[line.id].polygon] for row in rows
    ]
    found: list[tuple[float, float]] = []
    for is_known, group in groupby(known, bool):
        run = list(group)
        if is_known:
            found += [(min(heights), max(heights)) for heights in run]
            continue
        following = known[len(found) + len(run) :][:1]
        top = found[-1][1] if found else height // 20
        bottom = min(following[0]) if following else height - height // 20
        step = min(max((bottom - top) / len(run), height / 400), height / max(FEWEST_ROWS, len(run)))
        first = max(min(top, height - step * len(run)), 0)
        found += [(first + row * step, first + (row + 1) * step) for row in range(len(run))]
    return found


def _level_band(polygon: Sequence[Point]) -> Band:
    """A least-squares line through the outline's area, from its moments."""
    left, top, right, bottom = bounds(polygon)
    area = sum_x = sum_y = sum_xx = sum_xy = 0
    for (x, y), (next_x, next_y) in pairwise([*polygon, polygon[0]]):
        cross = x * next_y - next_x * y
        area += cross
        sum_x += (x + next_x) * cross
        sum_y += (y + next_y) * cross
        sum_xx += (x * x + x * next_x + next_x * next_x) * cross
        sum_xy += (x * next_y + 2 * x * y + 2 * next_x * next_y + next_x * y) * cross
    spread = 3 * area * sum_xx - 2 * sum_x * sum_x
    if not area or spread <= 0:
        return Band((left, bottom), (max(right, left + 1), bottom), max(bottom - top, 1))
    slope = (1.5 * area * sum_xy - 2 * sum_x * sum_y) / spread
    thickness = abs(area) / 2 / (right - left)

    def end(x: int) -> tuple[float, float]:
        y = sum_y / (3 * area) + slope * (x - sum_x / (3 * area)) + BASELINE_DROP * thickness
        return x, min(max(y, top), bottom)

    return Band(end(left), end(right), thickness)
