"""A page as PAGE and ALTO both need it: every region, cell and line with an outline, and with notes in `custom`."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, groupby, pairwise

from inkloop.core.exchange import custom, region_types, spans, transkribus_tags
from inkloop.core.exchange.custom import Entry
from inkloop.core.exchange.outlines import bounds, rectangle
from inkloop.core.exchange.spans import Spanned
from inkloop.core.layout import Cell, Line, Point, Region, RegionKind, new_ids
from inkloop.export.edition import page_layout
from inkloop.export.grid import Slot, grid_of
from inkloop.export.places import Place, has_outline, on_image, places_of, size_of
from inkloop.v1.verify_pb2 import Page

UNPLACED = Entry("unplaced", {"value": "true"})


@dataclass(frozen=True)
class ZoneLine:
    place: Place
    shown: Spanned  # nothing, in an ignored region
    entries: list[Entry]


@dataclass(frozen=True)
class Zone:
    """A region, or a table's cell."""

    id: str
    polygon: Sequence[Point]
    entries: list[Entry]
    type_name: str = ""
    lines: Sequence[ZoneLine] = ()
    cells: list[tuple[Cell, "Zone"]] | None = None  # of a table


class Zones:
    def __init__(self, page: Page, *, marks_as_spans: bool) -> None:
        self.layout, self.marks_as_spans = page_layout(page), marks_as_spans  # or else they keep their brackets
        self.size, self.taken = size_of(page), set(self.layout.ids)
        self.places = places_of(self.layout, self.size)
        self.cell_ids = new_ids("cell", self.taken)

    def new_id(self, stem: str) -> str:
        return next(new_ids(stem, self.taken))

    def __iter__(self) -> Iterator[Zone]:
        """In reading order, and then those without lines."""
        used = {line.region for line in self.layout.lines}
        empty = [region for region in self.layout.regions if region.id not in used and has_outline(region.polygon)]
        for region, lines in (*self.layout.by_region(), *((region, []) for region in empty)):
            yield self._table(region, lines) if region.kind == RegionKind.TABLE else self._region(region, lines)

    def _region(self, region: Region, lines: Sequence[Line]) -> Zone:
        polygon, entries = self._outline(region.polygon, lines)
        type_name, is_ignored = region_types.type_of(region), region.kind == RegionKind.IGNORED
        own = self._lines(lines, is_ignored=is_ignored)
        has_text = any(line.shown.text.strip() for line in own)
        if is_ignored or region_types.read_as(type_name, has_text=has_text) != (region.kind, region.label):
            entries.append(Entry("inkloop", {"kind": region.kind, "label": region.label}))
        return Zone(region.id, polygon, entries, type_name, own)

    def _table(self, table: Region, lines: Sequence[Line]) -> Zone:
        polygon, entries = self._outline(table.polygon, lines)
        names = {f"name{index}": column.name for index, column in enumerate(table.columns)}
        borders = {f"border{index}": custom.numbers(column.border) for index, column in enumerate(table.columns)}
        entries += [Entry("columns", names | borders)] if names else []
        grid, (left, top, right, bottom) = grid_of(table, lines, empty_rows=True), bounds(polygon)
        across = _edges([self._extent(column, 0) for column in zip(*grid.rows, strict=True)], left, right)
        down = _edges([self._extent(row, 1) for row in grid.rows], top, bottom)
        cells = []
        for index, row in enumerate(grid.rows):
            for slot in (slot for slot in row if slot.is_first):
                end = slot.column + max(slot.cell.column_span, 1)
                box = rectangle(across[slot.column], down[index], across[end], down[index + slot.rows])
                outline, notes = self._outline(slot.cell.polygon, slot.lines, box)
                cells.append((slot.cell, Zone(next(self.cell_ids), outline, notes, "", self._lines(slot.lines))))
        return Zone(table.id, polygon, entries, table.label, cells=cells)

    def _extent(self, slots: Sequence[Slot], axis: int) -> list[int]:
        lines = (line for slot in slots if slot.cell.column_span == slot.rows == 1 for line in slot.lines)
        return [point[axis] for line in lines for point in self.places[line.id].polygon]

    def _outline(
        self, own: Sequence[Point], lines: Sequence[Line], box: Sequence[Point] = ()
    ) -> tuple[Sequence[Point], list[Entry]]:
        """Its own, or else a box that is noted as estimated."""
        if has_outline(own):
            return on_image(own), []
        places = [self.places[line.id] for line in lines]
        box = box or rectangle(*bounds([point for place in places for point in place.polygon]))
        estimated = Entry("estimated", {"outline": custom.numbers(box)})
        return box, [UNPLACED, estimated] if places and all(place.is_made_up for place in places) else [estimated]

    def _lines(self, lines: Sequence[Line], *, is_ignored: bool = False) -> list[ZoneLine]:
        found = []
        tagged = spans.tag_spans(lines)
        unmarked = spans.unmarked(lines, tagged) if self.marks_as_spans else [None] * len(lines)
        for line, tags, plain in zip(lines, tagged, unmarked, strict=True):
            shown = _without_brackets(line, plain) or Spanned(line.text, tags)
            entries = list(transkribus_tags.entries_of(*shown))
            if is_ignored and line.text:
                entries = [Entry("ignored", {"text": shown.text, "tags": custom.written(entries)})]
                shown = Spanned("", [])
            place = self.places[line.id]
            found.append(ZoneLine(place, shown, [*entries, *_estimates(place)]))
        return found


def cell_entry(table: Zone, cell: Cell) -> Entry:
    place = {"row": cell.row, "col": cell.column, "rowSpan": cell.row_span, "colSpan": cell.column_span}
    return Entry("tableCell", {"table": table.id} | {name: str(number) for name, number in place.items()})


def _without_brackets(line: Line, plain: Spanned | None) -> Spanned | None:
    """None if its marks would not be written the same way again, as `[[word?]?]` would not."""
    if plain is None or not (plain.spans or plain.text != line.text or "[" in line.text):
        return None
    bare = spans.without_gaps(*plain)
    text, tags = spans.marked(*spans.with_gaps(*bare))
    return bare if (text, len(tags)) == (line.text, len(line.tags)) else None


def _estimates(place: Place) -> list[Entry]:
    """With their points, so that an import can tell whether someone has mended them."""
    estimated = {} if has_outline(place.line.polygon) else {"outline": custom.numbers(place.polygon)}
    estimated |= {} if place.has_baseline else {"baseline": custom.numbers(place.baseline)}
    return [*([UNPLACED] if place.is_made_up else []), *([Entry("estimated", estimated)] if estimated else [])]


def _edges(extents: Sequence[Sequence[int]], first: int, last: int) -> list[int]:
    """Between columns or rows: halfway from one's writing to the next one's, with room for those that have none."""
    edges = [first]
    runs = [(is_written, list(run)) for is_written, run in groupby(extents, bool)]
    for index, (is_written, run) in enumerate(runs):
        if is_written:
            edges += [(max(own) + min(following)) // 2 for own, following in pairwise(run)]
            edges.append(max(run[-1]) if index + 1 < len(runs) else last)
        else:
            start, end = edges[-1], min(runs[index + 1][1][0]) if index + 1 < len(runs) else last
            edges += [start + (end - start) * (step + 1) // len(run) for step in range(len(run))]
    return list(accumulate(edges, lambda edge, following: max(edge + 1, following)))
