"""A table as whole rows, with its empty and spanning cells."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, product

from inkloop.core.layout import Cell, Line, Region, RegionKind, unnamed_column
from inkloop.core.limits import COLUMNS
from inkloop.core.text.placing import NOTHING, place_text
from inkloop.export.edition import page_layout
from inkloop.v1.verify_pb2 import Page


@dataclass(frozen=True)
class Slot:
    """Where a row and a column meet."""

    row: int
    column: int
    cell: Cell  # that covers it
    rows: int = 1  # of the grid's that the cell spans
    lines: Sequence[Line] = ()

    @property
    def is_first(self) -> bool:
        return (self.row, self.column) == (self.cell.row, self.cell.column)


@dataclass(frozen=True)
class Grid:
    rows: list[list[Slot]]
    width: int
    names: list[str]  # none unless a column has a name of its own


def grid_of(table: Region, lines: Sequence[Line], *, empty_rows: bool = False) -> Grid:
    """A cell spans only as long as it hides no other's text."""
    in_cell: dict[tuple[int, int], list[Line]] = defaultdict(list)
    for line in lines:
        in_cell[line.row, line.column].append(line)
    drawn = {(cell.row, cell.column): cell for cell in table.cells if 0 <= cell.column < COLUMNS and cell.row >= 0}
    numbers = sorted({row for row, _ in (*in_cell, *(drawn if empty_rows else ()))})
    ends = [
        *(column + 1 for _, column in in_cell),
        *(min(cell.column + cell.column_span, COLUMNS) for cell in drawn.values()),
    ]
    width = max([len(table.columns), *ends])

    slots: dict[tuple[int, int], Slot] = {}
    for (index, row), column in product(enumerate(numbers), range(width)):
        if (row, column) in slots:
            continue
        cell = drawn.get((row, column)) or Cell(row=row, column=column)
        rows = numbers[index : bisect_left(numbers, row + cell.row_span, index + 1)]
        columns = range(column, column + max(cell.column_span, 1))
        hidden = (own for own in product(rows, columns) if own != (row, column))
        if columns.stop > width or any(own in in_cell or own in slots for own in hidden):
            cell, rows, columns = Cell(row=row, column=column), [row], range(column, column + 1)
        for own in product(rows, columns):
            slots[own] = Slot(*own, cell, len(rows), in_cell.get(own, ()))

    names = [table.column_name(index) for index in range(width)]
    is_named = any(name != unnamed_column(index) for index, name in enumerate(names))
    return Grid([[slots[row, column] for column in range(width)] for row in numbers], width, names if is_named else [])


def blocks_of(page: Page) -> Iterator[Grid | str]:
    """Its tables, and the text between them. A model gives its records apart, and a table only as text with tabs."""
    if any(region.kind == RegionKind.TABLE for region in (*page.regions, *page.reading.regions)):
        layout = page_layout(page)
    elif page.records and sum("\t" in line.strip() for line in page.text.split("\n")) > 1:
        layout = place_text(page.text, NOTHING, columns=())
    else:
        yield page.text
        return
    regions = (own for own in layout.by_region() if own[0].kind != RegionKind.IGNORED)
    for are_tables, run in groupby(regions, lambda own: own[0].kind == RegionKind.TABLE):
        if are_tables:
            yield from (grid_of(table, lines) for table, lines in run)
        else:
            yield "\n".join(line.text for _, lines in run for line in lines)
