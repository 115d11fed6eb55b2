"""A page as lines in places. Readings, revisions, imports and exports all have this shape.

The page's text and a table's records are derived from the lines.
"""

from collections import Counter
from collections.abc import Container, Iterator, Sequence
from enum import StrEnum
from itertools import count, groupby, takewhile
from typing import Self

from pydantic import BaseModel

from inkloop.core.records import Record

Point = tuple[int, int]  # in the master image's pixels

PERSON, PLACE, DATE, ABBREVIATION, NOTE = "person", "place", "date", "abbreviation", "note"


class RegionKind(StrEnum):
    TEXT = "text"
    HEADING = "heading"
    MARGIN = "margin"
    TABLE = "table"
    IGNORED = "ignored"  # stamps and rulers: its lines are no part of the text


class Word(BaseModel):
    text: str
    confidence: float | None = None
    doubtful: bool = False
    alternatives: list[str] = []
    start: float | None = None  # as a share of the way along its line's baseline
    end: float | None = None


class Tag(BaseModel):
    kind: str  # one of the five above, or another that an imported file had
    start: int  # in code points of its line's text
    end: int
    value: str = ""  # an expansion, a note, or the usual form of a name or date
    continued: bool = False  # it goes on from the line before
    attributes: dict[str, str] = {}  # what else an imported file said


class Line(BaseModel):
    id: str = ""
    text: str
    polygon: list[Point] = []
    baseline: list[Point] = []  # from left to right, as seen when the writing is upright
    region: str = ""
    row: int = 0  # in a table
    column: int = 0
    tags: list[Tag] = []
    label: str = ""  # its type in an imported file
    words: list[Word] = []  # only in a reading

    def with_words(self) -> "Line":
        return (
            self if self.words else self.model_copy(update={"words": [Word(text=word) for word in self.text.split()]})
        )


class Column(BaseModel):
    name: str
    border: list[Point] = []  # its left edge, from top to bottom


class Cell(BaseModel):
    """As an imported table drew it."""

    row: int
    column: int
    row_span: int = 1
    column_span: int = 1
    polygon: list[Point] = []


class Region(BaseModel):
    id: str = ""
    kind: RegionKind = RegionKind.TEXT
    polygon: list[Point] = []  # without one, it is whatever its lines cover
    label: str = ""  # its type in an imported file
    columns: list[Column] = []
    cells: list[Cell] = []

    def column_name(self, index: int) -> str:
        return self.columns[index].name if index < len(self.columns) else unnamed_column(index)


class Layout(BaseModel):
    lines: list[Line]  # in reading order
    regions: list[Region] = []

    @property
    def text(self) -> str:
        """A table has a line of text for each row, with a tab between cells."""
        return "\n".join(text_of(region, lines) for region, lines in self.text_lines())

    @property
    def tables(self) -> list[Region]:
        return [region for region in self.regions if region.kind == RegionKind.TABLE]

    @property
    def table_records(self) -> list[Record] | None:
        """One for each row that has text. None if the page has no table."""
        if not self.tables:
            return None
        rows = (_record(region, lines) for region, lines in self.text_lines() if region.kind == RegionKind.TABLE)
        return list(filter(None, rows))

    @property
    def ids(self) -> list[str]:
        return [*(line.id for line in self.lines), *(region.id for region in self.regions)]

    @property
    def is_placed(self) -> bool:
        return any(line.polygon for line in self.lines)

    @property
    def has_tags(self) -> bool:
        return any(line.tags for line in self.lines)

    def bare(self) -> "Layout":
        """As a person verifies it: without an engine's doubts, or empty lines at the very end."""
        empty_end = takewhile(lambda text_line: not text_of(*text_line), reversed(list(self.text_lines())))
        dropped = {id(line) for _, own in empty_end for line in own}
        lines = [line.model_copy(update={"words": []}) for line in self.lines if id(line) not in dropped]
        return Layout(lines=lines, regions=self.regions)

    def by_region(self) -> Iterator[tuple[Region, list[Line]]]:
        """In reading order, and without the regions that have no line."""
        regions = {region.id: region for region in self.regions}
        for region_id, lines in groupby(self.lines, lambda line: line.region):
            yield regions.get(region_id) or Region(id=region_id), list(lines)

    def text_lines(self) -> Iterator[tuple[Region, list[Line]]]:
        """The lines that make each line of the text: one, or in a table those of a row."""
        for region, lines in self.by_region():
            if region.kind == RegionKind.TABLE:
                yield from ((region, list(row)) for _, row in groupby(lines, lambda line: line.row))
            elif region.kind != RegionKind.IGNORED:
                yield from ((region, [line]) for line in lines)

    def tidied(self) -> Self:
        """With the same text, and with what everything else relies on.

        Every line and region has an id of its own. A region's lines follow one another, and the regions stand in
        that order. An outline that two lines share is the outline of neither.
        """
        taken = set(self.ids)
        line_ids, region_ids, used = new_ids("line", taken), new_ids("region", taken), {""}
        outlines = Counter(tuple(line.polygon) for line in self.lines)
        lines, regions = [], []
        for region, own in self.by_region():
            if region.id in used:
                outline: dict[str, object] = {"polygon": [], "cells": []} if region.id else {}
                region = region.model_copy(update={"id": next(region_ids), **outline})
            used.add(region.id)
            regions.append(region)
            for line in own:
                changes: dict[str, object] = {"region": region.id, "id": next(line_ids) if line.id in used else line.id}
                if line.polygon and outlines[tuple(line.polygon)] > 1:
                    changes |= {"polygon": [], "baseline": []}
                lines.append(line.model_copy(update=changes))
                used.add(lines[-1].id)
        without_lines = {region.id: region for region in self.regions if region.id not in used and region.polygon}
        return self.model_copy(update={"lines": lines, "regions": [*regions, *without_lines.values()]})


def unnamed_column(index: int) -> str:
    return f"column {index + 1}"


def cells_of(row: Sequence[Line]) -> list[list[Line]]:
    """A row's lines by column, up to the last that has one."""
    cells: list[list[Line]] = [[] for _ in range(max(line.column for line in row) + 1)]
    for line in row:
        cells[line.column].append(line)
    return cells


def cell_text(cell: Sequence[Line]) -> str:
    return " ".join(line.text for line in cell if line.text)


def text_of(region: Region, lines: Sequence[Line]) -> str:
    """Of one item of `Layout.text_lines`."""
    return "\t".join(map(cell_text, cells_of(lines))) if region.kind == RegionKind.TABLE else lines[0].text


def _record(table: Region, row: Sequence[Line]) -> Record:
    values = (" ".join(cell_text(cell).split()) for cell in cells_of(row))
    return {table.column_name(index): value for index, value in enumerate(values) if value}


def new_ids(stem: str, taken: Container[str]) -> Iterator[str]:
    return (name for number in count(1) if (name := f"{stem}_{number}") not in taken)
