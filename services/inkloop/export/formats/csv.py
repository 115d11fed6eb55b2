"""CSV, with one row for each page."""

import csv
from collections.abc import AsyncIterator
from pathlib import Path

from inkloop.v1.ingest_pb2 import Document
from inkloop.v1.verify_pb2 import Page

COLUMNS = ("number", "label", "source", "state", "verified", "verified_by", "text")


async def write(path: Path, document: Document, pages: AsyncIterator[Page]) -> None:
    with path.open("w", encoding="utf-8-sig", newline="") as file:  # Excel needs the mark to see UTF-8
        rows = csv.writer(file, quoting=csv.QUOTE_NONNUMERIC)
        rows.writerow(COLUMNS)
        async for page in pages:
            verified = "yes" if page.verified else "no"
            cells = (page.label, page.source, page.state, verified, page.verified_by, page.text)
            rows.writerow([page.number, *map(_as_text, cells)])


def _as_text(cell: str) -> str:
    """A spreadsheet would run these as formulas."""
    return f"'{cell}" if cell.lstrip().startswith(("=", "+", "-", "@")) else cell
