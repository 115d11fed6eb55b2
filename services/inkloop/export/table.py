"""The rows of CSV and XLSX."""

import json
from collections.abc import Iterator, Mapping, Sequence

from inkloop.export.edition import records_of
from inkloop.v1.verify_pb2 import Page

Cell = str | int | float
Row = list[Cell]

PAGE_COLUMNS = ("number", "label", "source", "state", "verified", "verified_by")
CELL_UNITS = 32_766  # Excel holds 32,767 UTF-16 units, and CSV may need one for an apostrophe


class Table:
    """One row for each page, or with `fields` for each record. `constants` are columns that end every row."""

    def __init__(self, fields: Sequence[str] | None, constants: Mapping[str, str], derived: Sequence[str] = ()) -> None:
        self.fields, self.constants, self.derived = fields, constants, derived if fields is not None else ()
        before, after = [*PAGE_COLUMNS], ["text", "continued", *constants]
        if fields is not None:
            before, after = [*before, "record", "records_verified"], ["other_fields", *after]
        own = [f"record.{name}" if name in before + after else name for name in fields or ()]
        self.header: Row = [*before, *own, *(f"derived.{name}" for name in self.derived), *after]

    def rows(self, page: Page) -> Iterator[Row]:
        """What is too long for a cell goes on in the rows below."""
        start: Row = [page.number, page.label, page.source, page.state, _cell(page.verified), page.verified_by]
        for keys, values in self._entries(page):
            pieces = [_pieces(value) for value in values]
            for part in range(max(map(len, pieces))):
                cells = [piece[part] if part < len(piece) else "" for piece in pieces]
                yield [*start, *keys, *cells, "yes" if part else "", *self.constants.values()]

    def _entries(self, page: Page) -> Iterator[tuple[Row, Row]]:
        if self.fields is None:
            yield [], [page.text]
            return
        records, derived = records_of(page), records_of(page, derived=True)
        in_step = derived if len(derived) == len(records) else [{}] * len(records)
        for number, record in enumerate(records, 1):
            others = {name: record[name] for name in sorted(record.keys() - self.fields)}
            cells = [_cell(record.get(name)) for name in self.fields]
            cells += [_cell(in_step[number - 1].get(name)) for name in self.derived]
            yield [number, _cell(page.records_verified)], [*cells, _cell(others or None), ""]
        if not records:
            yield ["", ""], [*[""] * (len(self.fields) + len(self.derived)), "", page.text]


def _cell(value: object) -> Cell:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, str | int | float):
        return value
    return "" if value is None else json.dumps(value, ensure_ascii=False, sort_keys=True)


def _pieces(cell: Cell) -> Row:
    if not isinstance(cell, str) or len(cell.encode("utf-16-le")) <= 2 * CELL_UNITS:
        return [cell]
    step = CELL_UNITS if max(cell) <= "\uffff" else CELL_UNITS // 2
    return [cell[start : start + step] for start in range(0, len(cell), step)]
