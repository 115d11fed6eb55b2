"""CSV, with one row for each record, or for each page where the preset has no records."""

import csv
from pathlib import Path

from inkloop.export.edition import Edition
from inkloop.export.table import Cell, Table


def write(path: Path, edition: Edition) -> None:
    table = Table(edition.record_fields, {"title": edition.document.title, **edition.catalogue}, edition.derived_fields)
    with path.open("w", encoding="utf-8-sig", newline="") as file:  # Excel needs the mark to see UTF-8
        rows = csv.writer(file, quoting=csv.QUOTE_NONNUMERIC)
        rows.writerow(map(_as_text, table.header))
        for page in edition.pages:
            rows.writerows(map(_as_text, row) for row in table.rows(page))


def _as_text(cell: Cell) -> Cell:
    """A spreadsheet would run these as formulas, and it drops zero bytes before it looks."""
    if not isinstance(cell, str):
        return cell
    cell = cell.replace("\0", "\N{REPLACEMENT CHARACTER}")
    return f"'{cell}" if cell.lstrip().startswith(("=", "+", "-", "@")) else cell
