"""CSV, with one row for each record, or for each page where the preset has no records."""

import csv
from collections.abc import Iterator
from pathlib import Path

from inkloop.export.edition import Edition
from inkloop.export.sheet_rows import Cell, RecordRows, Row, page_header, page_rows


def write(path: Path, edition: Edition) -> None:
    with path.open("w", encoding="utf-8-sig", newline="") as file:  # Excel needs the mark to see UTF-8
        csv.writer(file, quoting=csv.QUOTE_NONNUMERIC).writerows(map(_as_text, row) for row in _rows(path, edition))


def _rows(path: Path, edition: Edition) -> Iterator[Row]:
    constants = {"title": edition.document.title, **edition.catalogue}
    if edition.record_fields is None:
        yield page_header(constants)
        yield from (row for page in edition.pages for row in page_rows(page, constants))
        return
    records = RecordRows(edition, constants, path.parent)
    for page in edition.pages:
        records.add(page)
    yield records.header
    yield from records.rows()


def _as_text(cell: Cell) -> Cell:
    """A spreadsheet would run these as formulas, and it drops zero bytes before it looks."""
    if not isinstance(cell, str):
        return cell
    cell = cell.replace("\0", "\N{REPLACEMENT CHARACTER}")
    return f"'{cell}" if cell.lstrip().startswith(("=", "+", "-", "@")) else cell
