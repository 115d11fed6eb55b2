"""An imported table's cells and columns."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

from inkloop.core import layout_checks, limits
from inkloop.core.errors import TooLarge
from inkloop.core.exchange import outlines
from inkloop.core.layout import Cell, Column, Line, Region, unnamed_column
from inkloop.ingest.transcriptions import shapes


def cell_at(given: Mapping[str, str]) -> Cell:
    """From the attributes of Transkribus's TableCell, or of the standard's TableCellRole."""
    cell = Cell(
        row=shapes.index(given.get("row") or given.get("rowIndex") or "0"),
        column=shapes.index(given.get("col") or given.get("columnIndex") or "0"),
        row_span=shapes.index(given.get("rowSpan") or "1") or 1,
        column_span=shapes.index(given.get("colSpan") or "1") or 1,
    )
    if cell.column + cell.column_span > limits.COLUMNS:
        raise TooLarge(f"A table has at most {limits.COLUMNS} columns.")
    return cell


def named_columns(given: Mapping[str, str]) -> list[Column]:
    """As an export lists them."""
    return [
        Column(name=given[f"name{index}"], border=shapes.points(given.get(f"border{index}", "")))
        for index in range(len(given))
        if f"name{index}" in given
    ]


def drawn_columns(table: Region, lines: Sequence[Line]) -> list[Column]:
    """A column's border runs down the left of its cells."""
    layout_checks.check_count(len(table.cells), "cells")
    ends = [*(cell.column + cell.column_span for cell in table.cells), *(line.column + 1 for line in lines)]
    columns = [Column(name=unnamed_column(index)) for index in range(max(ends, default=0))]
    for index, column in enumerate(columns):
        if own := [cell for cell in table.cells if cell.column == index and cell.polygon]:
            top, bottom = min(own, key=lambda cell: cell.row).polygon, max(own, key=lambda cell: cell.row).polygon
            column.border = [top[outlines.corners(top)[0]], bottom[outlines.corners(bottom)[1]]]
    return columns


def in_order(lines: Sequence[Line], tables: Iterable[Region]) -> list[Line]:
    """A table's lines come together, by row and then by column, where its first stood."""
    in_table: dict[str, list[Line]] = defaultdict(list)
    ids = {table.id for table in tables}
    for line in (line for line in lines if line.region in ids):
        in_table[line.region].append(line)
    ordered = []
    for line in lines:
        own = in_table.pop(line.region, []) if line.region in ids else [line]
        ordered += sorted(own, key=lambda line: (line.row, line.column))
    return ordered
