"""Makes one layout of the two halves of a spread, once both lie on the spread's image again."""

from collections.abc import Sequence
from itertools import groupby

from inkloop.core.layout import Layout, Line, Region, new_ids

Row = tuple[
    int, int, int
]  # the spread's row, or else the one that it follows; then its half and its distance from that


def joined(first: Layout, second: Layout, whole: Layout) -> Layout:
    """`whole` is what was divided. A table of it that the cut ran through becomes one again."""
    first, second = (half.tidied().model_copy(deep=True) for half in (first, second))
    for table in whole.tables:
        _join_table(first, second, table, [line for line in whole.lines if line.region == table.id])
    taken, fresh = set(first.ids), new_ids("region", {*first.ids, *second.ids})
    renamed = {region.id: next(fresh) for region in second.regions if region.id in taken}
    for region in second.regions:
        region.id = renamed.get(region.id, region.id)
    for line in second.lines:
        line.region = renamed.get(line.region, line.region)
    return Layout(lines=[*first.lines, *second.lines], regions=[*first.regions, *second.regions]).tidied()


def _join_table(first: Layout, second: Layout, table: Region, lines: Sequence[Line]) -> None:
    """Into `first`. Rows are paired by the lines that they still have of the spread's, and never by their count."""
    found = [(half, own) for half in (first, second) for own in half.tables if own.id == table.id]
    pieces = [(own, [line for line in half.lines if line.region == own.id]) for half, own in found]
    originals = {line.id: line for line in lines}
    same = [{line.id: old for line in own if (old := _same(line, originals))} for _, own in pieces]
    if len(pieces) < 2 or not all(same):
        return
    names = [{column.name for column in own.columns} for own, _ in pieces]
    columns = [{old.column for old in own.values()} for own in same]
    if names[0] & names[1] or columns[0] & columns[1] or not all(names):
        return  # each half had rows of its own

    both, rows = table.model_copy(update={"columns": [], "cells": []}), list[tuple[Row, Line]]()
    for half in sorted((0, 1), key=lambda half: min(columns[half])):
        (own, own_lines), offset = pieces[half], len(both.columns)
        rows += _rows(own_lines, same[half], half)
        both.columns += own.columns
        for line in own_lines:
            line.column += offset
    rows.sort(key=lambda item: item[0])
    for number, (_, row) in enumerate(groupby(rows, lambda item: item[0])):
        for _, line in row:
            line.row = number
    if [(line.id, line.row, line.column) for _, line in rows] == [(line.id, line.row, line.column) for line in lines]:
        both.cells = table.cells

    start = next(index for index, line in enumerate(first.lines) if line.region == table.id)
    first.lines[start : start + len(pieces[0][1])] = [line for _, line in rows]
    first.regions = [both if region.id == table.id else region for region in first.regions]
    second.lines = [line for line in second.lines if line.region != table.id]
    second.regions = [region for region in second.regions if region.id != table.id]


def _same(line: Line, originals: dict[str, Line]) -> Line | None:
    """An id alone does not tell, since a new reading gives out the same ones."""
    old = originals.get(line.id)
    return old if old and (line.polygon == old.polygon if line.polygon else line.text == old.text) else None


def _rows(lines: Sequence[Line], same: dict[str, Line], half: int) -> list[tuple[Row, Line]]:
    found: list[tuple[Row, Line]] = []
    last: Row = (-1, 0, 0)
    for _, grouped in groupby(lines, lambda line: line.row):
        row = list(grouped)
        was = min((same[line.id].row for line in row if line.id in same), default=-1)
        last = (was, 0, 0) if was > last[0] else (last[0], half, last[2] + 1)
        found += [(last, line) for line in row]
    return found
