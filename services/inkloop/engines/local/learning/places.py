"""Which of a page's rows a verified line lies on, if any, and which rows must teach nothing."""

from collections.abc import Sequence

import cv2
import numpy as np

from inkloop.core.layout import Layout, Line, Point, RegionKind
from inkloop.core.text import marks
from inkloop.engines.local.arrays import Floats, Integers
from inkloop.engines.local.features import Features
from inkloop.engines.local.tables.verified import Verified, frames_in

SAME_END = 0.5  # in heights: less than a letter or two
SAMPLES = 11


def as_written(text: str | Layout) -> Layout:
    """Without editorial marks, which may span lines. Plain text is lines without places."""
    layout = Layout(lines=[Line(text=line) for line in text.split("\n")]) if isinstance(text, str) else text
    texts = marks.as_written("\n".join(line.text.replace("\n", " ") for line in layout.lines)).split("\n")
    lines = [line.model_copy(update={"text": text}) for line, text in zip(layout.lines, texts, strict=True)]
    return Layout(lines=lines, regions=layout.regions)


def taught_lines(layout: Layout) -> list[Line]:
    return [line for _, lines in layout.text_lines() for line in lines if line.text.strip()]


def missed(page: Features, layout: Layout) -> list[Line]:
    """The places of the lines that are none of the page's rows. Each has to be cut out by itself."""
    lines = taught_lines(as_written(layout))
    if page.ruling and Verified.of(layout):  # a cell's line is a part of a row, or several rows
        found = [bool(own) for own in frames_in(page.ruling, list(map(len, page.frames)), lines)]
    else:
        found = [row is not None for row in rows_of(page, lines)]
    return [
        Line(text="", polygon=line.polygon, baseline=line.baseline)
        for line, is_found in zip(lines, found, strict=True)
        if not is_found and line.polygon
    ]


def rows_of(page: Features, lines: Sequence[Line]) -> list[int | None]:
    """The row with each line's outline, or else one that runs through it from end to end, as in an imported page."""
    by_outline = {tuple(map(tuple, polygon.tolist())): row for row, polygon in enumerate(page.polygons)}
    found = [by_outline.get(tuple(line.polygon)) for line in lines]
    middles = {row: _middle(page, row) for row in range(len(page.frames) - page.drawn) if row not in found}
    for index, line in enumerate(lines):
        if found[index] is None and line.polygon:
            for row in _near(middles, line.polygon):
                if _share_inside(middles[row], line.polygon) > 0.7 and _ends_agree(page, row, line):
                    found[index] = row
                    del middles[row]
                    break
    return found


def ignored_rows(page: Features, layout: Layout) -> set[int]:
    ignored = {region.id: region for region in layout.regions if region.kind == RegionKind.IGNORED}
    lines = [line for line in layout.lines if line.region in ignored]
    return rows_under(page, [*(region.polygon for region in ignored.values()), *(line.polygon for line in lines)])


def rows_under(page: Features, polygons: Sequence[Sequence[Point]]) -> set[int]:
    """Of the page's own rows, those that the polygons mostly cover."""
    middles = {row: _middle(page, row) for row in range(len(page.frames) - page.drawn)} if any(polygons) else {}
    covered = dict.fromkeys(middles, 0.0)
    for polygon in filter(None, polygons):
        for row in _near(middles, polygon):
            covered[row] += _share_inside(middles[row], polygon)
    return {row for row, share in covered.items() if share > 0.5}


def _edges(polygon: Integers) -> tuple[Integers, Integers]:
    """A row's outline runs along its top, and back along its bottom."""
    return polygon[: len(polygon) // 2], polygon[len(polygon) // 2 :][::-1]


def _middle(page: Features, row: int) -> Floats:
    """Points that are evenly spread along it."""
    middle = np.mean(_edges(page.polygons[row]), axis=0)
    lengths = np.concatenate([[0], np.linalg.norm(np.diff(middle, axis=0), axis=1).cumsum()])
    places = (np.arange(SAMPLES) + 0.5) / SAMPLES * lengths[-1]
    return np.column_stack([np.interp(places, lengths, values) for values in middle.T])


def _near(middles: dict[int, Floats], polygon: Sequence[Point]) -> list[int]:
    points = np.array(list(middles.values())).reshape(-1, SAMPLES, 2)
    in_its_box = ((np.min(polygon, axis=0) <= points) & (points <= np.max(polygon, axis=0))).all(axis=2).any(axis=1)
    return [row for row, is_near in zip(middles, in_its_box, strict=True) if is_near]


def _share_inside(points: Floats, polygon: Sequence[Point]) -> float:
    contour = np.array(polygon, np.float32)
    return float(np.mean([cv2.pointPolygonTest(contour, point, False) >= 0 for point in points.tolist()]))


def _ends_agree(page: Features, row: int, line: Line) -> bool:
    top, bottom = _edges(page.polygons[row])
    along = (top[-1] - top[0]) / max(float(np.linalg.norm(top[-1] - top[0])), 1)
    if line.baseline and np.subtract(line.baseline[-1], line.baseline[0]) @ along < 0:  # the row is on its head
        return False
    own, theirs = page.polygons[row] @ along, np.array(line.polygon) @ along
    apart = max(abs(own.min() - theirs.min()), abs(own.max() - theirs.max()))
    return bool(apart < SAME_END * np.linalg.norm(top - bottom, axis=1).mean())
