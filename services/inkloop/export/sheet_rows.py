"""The rows of CSV and XLSX."""

import json
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from tempfile import TemporaryFile

from inkloop.core.dittos import Dittos
from inkloop.export.edition import Edition, records_of
from inkloop.v1.verify_pb2 import Page

Cell = str | int | float
Row = list[Cell]

PAGE_COLUMNS = ("number", "label", "source", "state", "verified", "verified_by")
CELL_UNITS = 32_766  # Excel holds 32,767 UTF-16 units, and CSV may need one for an apostrophe


def page_header(constants: Mapping[str, str]) -> Row:
    """`constants` are columns that end every row."""
    return [*PAGE_COLUMNS, "text", "continued", *constants]


def page_rows(page: Page, constants: Mapping[str, str]) -> Iterator[Row]:
    return _rows(_page_cells(page), [page.text], constants)


class RecordRows:
    """A row for each record. They wait on disk, since only the last page tells which columns have dittos."""

    def __init__(self, edition: Edition, constants: Mapping[str, str], folder: Path) -> None:
        self.fields, self.by_steps, self.constants = edition.record_fields or (), edition.derived_fields, constants
        self.dittos, self.last_number = Dittos(), 0
        self.waiting = TemporaryFile("w+", encoding="utf-8", dir=folder)  # noqa: SIM115 (`rows` closes it)

    def add(self, page: Page) -> None:
        records, by_steps = records_of(page), records_of(page, derived=True)
        by_steps = by_steps if len(by_steps) == len(records) else [{}] * len(records)
        if page.number != self.last_number + 1:
            self.dittos.forget()
        if records or page.state != "blank":
            self.dittos.turn_page()
        self.last_number = page.number
        for number, (record, stepped) in enumerate(zip(records, by_steps, strict=True), 1):
            written = {name: _cell(record.get(name)) for name in self.fields}
            own = written | {name: _cell(stepped.get(name)) for name in self.by_steps}
            derived = self.dittos.resolved(written, own, verified=page.records_verified)
            others = {name: record[name] for name in sorted(record.keys() - self.fields)}
            keys = [*_page_cells(page), number, _cell(page.records_verified)]
            self._keep(keys, list(written.values()), derived, [_cell(others or None), ""])
        if not records:
            self._keep([*_page_cells(page), "", ""], [""] * len(self.fields), {}, ["", page.text])

    def _keep(self, keys: Row, written: Row, derived: Mapping[str, Cell], rest: Row) -> None:
        self.waiting.write(json.dumps([keys, written, derived, rest]) + "\n")

    @property
    def derived_fields(self) -> list[str]:
        return list(dict.fromkeys([*self.by_steps, *(name for name in self.fields if name in self.dittos.columns)]))

    @property
    def header(self) -> Row:
        before = [*PAGE_COLUMNS, "record", "records_verified"]
        after = [*(f"derived.{name}" for name in self.derived_fields), "other_fields", "text", "continued"]
        after += self.constants
        return [*before, *(f"record.{name}" if name in before + after else name for name in self.fields), *after]

    def rows(self) -> Iterator[Row]:
        names = self.derived_fields
        with self.waiting as file:
            file.seek(0)
            for keys, written, derived, rest in map(json.loads, file):
                yield from _rows(keys, [*written, *(derived.get(name, "") for name in names), *rest], self.constants)


def _page_cells(page: Page) -> Row:
    return [page.number, page.label, page.source, page.state, _cell(page.verified), page.verified_by]


def _rows(keys: Row, values: Sequence[Cell], constants: Mapping[str, str]) -> Iterator[Row]:
    """What is too long for a cell goes on in the rows below."""
    pieces = [_pieces(value) for value in values]
    for part in range(max(map(len, pieces))):
        cells = [piece[part] if part < len(piece) else "" for piece in pieces]
        yield [*keys, *cells, "yes" if part else "", *constants.values()]


def _cell(value: object) -> Cell:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, str | int | float):
        return value
    if isinstance(value, list):
        return "; ".join(str(cell) for cell in map(_cell, value) if cell != "")
    return "" if value is None else json.dumps(value, ensure_ascii=False, sort_keys=True)


def _pieces(cell: Cell) -> Row:
    if not isinstance(cell, str) or len(cell.encode("utf-16-le")) <= 2 * CELL_UNITS:
        return [cell]
    step = CELL_UNITS if max(cell) <= "\uffff" else CELL_UNITS // 2
    return [cell[start : start + step] for start in range(0, len(cell), step)]
