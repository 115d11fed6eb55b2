"""Where a page's lines lie, for the formats that must give every line a place."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise

from inkloop.export.edition import lines_of
from inkloop.v1.verify_pb2 import Page

Point = tuple[int, int]

SIZE_WITHOUT_IMAGE = (2100, 2970)
FEWEST_ROWS = 40  # so that the rows of a short text are no taller than writing
BASELINE_DROP = 0.25  # below the middle of a line, as a share of its thickness


@dataclass(frozen=True)
class PlacedLine:
    text: str
    polygon: Sequence[Point]
    made_up: bool = False  # the line has no outline of its own


@dataclass(frozen=True)
class Band:
    """The straight strip that best fits an outline. Its ends are on the baseline."""

    start: tuple[float, float]
    end: tuple[float, float]
    thickness: float


def size_of(page: Page) -> tuple[int, int]:
    return (page.width, page.height) if page.image_hash else SIZE_WITHOUT_IMAGE


def bounds(points: Sequence[Point]) -> tuple[int, int, int, int]:
    across, down = zip(*points, strict=True)
    return min(across), min(down), max(across), max(down)


def rectangle(left: int, top: int, right: int, bottom: int) -> list[Point]:
    return [(left, top), (right, top), (right, bottom), (left, bottom)]


def placed_lines(page: Page) -> list[PlacedLine]:
    """Lines without an outline become rows in the gap between their neighbours."""
    lines = [PlacedLine(line.text, [(max(at.x, 0), max(at.y, 0)) for at in line.polygon]) for line in lines_of(page)]
    width, height = size_of(page)
    placed: list[PlacedLine] = []
    for has_outline, group in groupby(lines, lambda line: len(line.polygon) > 2):
        run = list(group)
        if has_outline:
            placed += run
            continue
        following = lines[len(placed) + len(run) :][:1]
        top = bounds(placed[-1].polygon)[3] if placed else height // 20
        bottom = bounds(following[0].polygon)[1] if following else height - height // 20
        step = min(max((bottom - top) / len(run), height / 400), height / max(FEWEST_ROWS, len(run)))
        first = min(top, height - step * len(run))
        for row, line in enumerate(run):
            left, upper = width // 20, max(round(first + row * step), 0)
            right = left + max(round(min(len(line.text) * step / 2, width * 0.9)), 1)
            placed.append(PlacedLine(line.text, rectangle(left, upper, right, upper + max(int(step), 1)), True))
    return placed


def band_of(line: PlacedLine) -> Band:
    """Writing in a tall, narrow outline is taken to run downwards."""
    left, top, right, bottom = bounds(line.polygon)
    if bottom - top > 2 * (right - left) and len(line.text.strip()) > 3:
        turned = _level_band([(y, -x) for x, y in line.polygon])
        return Band((-turned.start[1], turned.start[0]), (-turned.end[1], turned.end[0]), turned.thickness)
    return _level_band(line.polygon)


def baseline(line: PlacedLine) -> list[Point]:
    band = band_of(line)
    return [(max(round(x), 0), max(round(y), 0)) for x, y in (band.start, band.end)]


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
