"""The part of a layout that lies in one piece of its image, such as a half of a spread.

Each line is inside or outside. One that has no outline goes by its column, its row or its neighbours, in such a way
that of pieces which make up an image, exactly one gets it.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass

from inkloop.core import geometry
from inkloop.core.geometry import Box
from inkloop.core.layout import Column, Layout, Line, Region, RegionKind, cell_text
from inkloop.core.text.partners import partners
from inkloop.core.text.placing import NOTHING

STRAYING = 0.1  # the share of a line's outline that may lie across the cut


@dataclass(frozen=True)
class Part:
    layout: Layout
    is_plain: bool  # no line of the text was cut, and none had to be guessed
    is_known: bool = True  # of most of the text's lines, it is known where they lie


@dataclass(frozen=True)
class Side:
    is_inside: bool
    is_plain: bool


def part_on(layout: Layout, affine: geometry.Affine, width: int, height: int, read: Layout = NOTHING) -> Part:
    """On the image of that size which `affine` makes of the layout's. `read` may know where its rows lie."""
    box, layout = geometry.box_before(affine, width, height), layout.tidied()
    known = {line.id: _side_of(line, box) for line in layout.lines if line.polygon}
    kept_columns: dict[str, list[int]] = {}
    for table, own in ((region, own) for region, own in layout.by_region() if region.kind == RegionKind.TABLE):
        if columns := _sides_of_columns(table, own, known, box):
            kept_columns[table.id] = [index for index, side in enumerate(columns) if side.is_inside]
            known = {line.id: columns[line.column] for line in own} | known
        else:
            rows = _agreed(own, known, lambda line: line.row)
            known = {line.id: side for line in own if (side := rows.get(line.row))} | known
    known = dict(_sides_of_rows(layout, read, box)) | known
    found = _between([known.get(line.id) for line in layout.lines])
    sides = {line.id: side for line, side in zip(layout.lines, found, strict=True)}

    lines = _kept(layout.lines, sides)
    with_lines, with_kept_lines = ({line.region for line in some} for some in (layout.lines, lines))
    regions = [
        region.model_copy(deep=True)
        for region in layout.regions
        if region.id in with_kept_lines or (region.id not in with_lines and _is_inside(region.polygon, box))
    ]
    for table in (region for region in regions if region.kind == RegionKind.TABLE):
        own = [line for line in lines if line.region == table.id]
        if table.id in kept_columns:
            _keep_columns(table, own, kept_columns[table.id])
        else:
            table.cells = [cell for cell in table.cells if not cell.polygon or _is_inside(cell.polygon, box)]
    written = list(filter(None, ([line for line in own if line.text.strip()] for _, own in layout.text_lines())))
    is_plain = all(sides[line.id].is_plain for own in written for line in own)
    rows_known = [any(line.polygon or sides[line.id].is_plain for line in own) for own in written]
    moved = geometry.moved(Layout(lines=lines, regions=regions), affine, width, height)
    return Part(moved, is_plain, is_known=2 * sum(rows_known) >= len(rows_known))


def _is_inside(points: geometry.Polygon, box: Box) -> bool:
    if not points:
        return False
    x, y = Box.around(points).middle
    return box.holds(max(x - 0.25, 0), max(y - 0.25, 0))  # so that an outline on the image's far edge is in it


def _side_of(line: Line, box: Box) -> Side:
    share = Box.around(line.polygon).share_in(box)
    return Side(_is_inside(line.polygon, box), is_plain=not STRAYING < share < 1 - STRAYING)


def _agreed(lines: Iterable[Line], known: dict[str, Side], group: Callable[[Line], int]) -> dict[int, Side | None]:
    """For each group with a placed line: their side, or None if they differ."""
    found = defaultdict(set)
    for line in (line for line in lines if line.id in known):
        found[group(line)].add(known[line.id].is_inside)
    return {key: Side(own.pop(), is_plain=True) if len(own) == 1 else None for key, own in found.items()}


def _sides_of_columns(table: Region, lines: Sequence[Line], known: dict[str, Side], box: Box) -> list[Side]:
    """Empty unless the cut runs between the table's columns."""
    by_lines = _agreed(lines, known, lambda line: line.column)
    if None in by_lines.values() or not by_lines:
        return []
    borders = [column.border for column in table.columns]

    def by_border(index: int) -> Side | None:
        edges = borders[index : index + 2]
        if not (edges and all(edges)):
            return None
        return Side(_is_inside([point for edge in edges for point in edge], box), is_plain=len(edges) == 2)

    count = max(len(table.columns), 1 + max(line.column for line in lines))
    sides = _between([by_lines.get(index) or by_border(index) for index in range(count)])
    return sides if len({side.is_inside for side in sides}) == 2 else []


def _sides_of_rows(layout: Layout, read: Layout, box: Box) -> Iterator[tuple[str, Side]]:
    """For text that was read, but in other pieces: a row's cells, or the words of a wide heading."""
    ours, theirs = list(layout.text_lines()), list[list[Line]]()
    for region, lines in read.text_lines():
        if region.kind != RegionKind.TABLE and theirs and _goes_on(theirs[-1][-1], lines[0], box):
            theirs[-1] += lines
        else:
            theirs.append(lines)
    for own, other in partners([cell_text(lines) for _, lines in ours], list(map(cell_text, theirs))).items():
        found = {_side_of(line, box) for line in theirs[other] if line.polygon}
        if len(found) == 1 and (side := found.pop()).is_plain:
            yield from ((line.id, side) for line in ours[own][1])


def _goes_on(line: Line, following: Line, box: Box) -> bool:
    if line.region != following.region or not (line.polygon and following.polygon):
        return False
    own = Box.around(line.polygon)
    is_level = own.top < Box.around(following.polygon).middle[1] < own.bottom
    return is_level and _side_of(line, box) == _side_of(following, box)


def _between(known: Sequence[Side | None]) -> list[Side]:
    """What has no side takes the one before it, and does so plainly if the one after it is the same."""
    following: list[Side | None] = [None]
    for side in reversed(known):
        following.append(side or following[-1])
    found, before = [], None
    for side, behind in zip(known, reversed(following), strict=False):
        nearest = before or behind
        is_plain = bool(before and behind and before.is_inside == behind.is_inside)
        found.append(side or Side(bool(nearest and nearest.is_inside), is_plain))
        before = side or before
    return found


def _kept(lines: Sequence[Line], sides: dict[str, Side]) -> list[Line]:
    """A tag does not go on from a line that has gone elsewhere."""
    kept, last_kept = [], dict[str, bool]()  # by kind of tag
    for line in lines:
        own = line.model_copy(deep=True)
        for tag in sorted(own.tags, key=lambda tag: tag.start):
            tag.continued &= last_kept.get(tag.kind, False)
            last_kept[tag.kind] = sides[line.id].is_inside
        if sides[line.id].is_inside:
            kept.append(own)
    return kept


def _keep_columns(table: Region, lines: Sequence[Line], kept: Sequence[int]) -> None:
    """They keep their names, so each half's rows are exported under the right headings."""
    now = {column: index for index, column in enumerate(kept)}
    table.columns = [
        table.columns[column] if column < len(table.columns) else Column(name=table.column_name(column))
        for column in kept
    ]
    table.cells = [cell for cell in table.cells if cell.column in now]
    for cell in table.cells:
        cell.column_span = sum(cell.column <= column < cell.column + cell.column_span for column in kept)
        cell.column = now[cell.column]
    for line in lines:
        line.column = now[line.column]
