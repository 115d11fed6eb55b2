"""An Excel workbook: the records if the preset has any, the pages, and the document's catalogue fields."""

from collections.abc import Iterable
from pathlib import Path

from xlsxwriter import Workbook
from xlsxwriter.worksheet import Worksheet

from inkloop.export.edition import Edition
from inkloop.export.sheet_rows import RecordRows, Row, page_header, page_rows

SHEET_ROWS = 1_048_576
LINE_POINTS, TALLEST_ROW_POINTS = 15, 409
COLUMN_WIDTHS = {"text": 90, "value": 90, "number": 10, "label": 10, "verified": 10, "record": 10}


def write(path: Path, edition: Edition) -> None:
    with Workbook(path, {"constant_memory": True, "tmpdir": path.parent, "use_zip64": True}) as book:
        records = None if edition.record_fields is None else RecordRows(edition, {}, path.parent)
        first = book.add_worksheet("Records") if records else None  # it comes first, and is filled last
        pages, about = Sheet(book, "Pages", page_header({})), Sheet(book, "Document", ["field", "value"])
        about.extend([name, value] for name, value in {"Title": edition.document.title, **edition.facts}.items())
        for page in edition.pages:
            pages.extend(page_rows(page, {}))
            if records:
                records.add(page)
        if records:
            Sheet(book, "Records", records.header, first).extend(records.rows())


class Sheet:
    """Goes on in a further sheet when one is full."""

    def __init__(self, book: Workbook, name: str, header: Row, first: Worksheet | None = None) -> None:
        self.book, self.name, self.header, self.parts = book, name, header, 0
        self.bold = book.add_format({"bold": True})
        self.number = book.add_format({"valign": "top", "align": "left"})
        self.text = book.add_format({"valign": "top", "text_wrap": True, "num_format": "@"})  # even once edited
        self._begin(first)

    def extend(self, rows: Iterable[Row]) -> None:
        for row in rows:
            self.add(row)

    def add(self, row: Row) -> None:
        if self.rows == SHEET_ROWS:
            self._begin()
        style = self.text if self.rows else self.bold
        if breaks := max(str(cell).count("\n") for cell in row):  # LibreOffice would show only the first line
            self.sheet.set_row(self.rows, min((breaks + 1) * LINE_POINTS, TALLEST_ROW_POINTS))
        for column, cell in enumerate(row):
            if not isinstance(cell, str):
                self.sheet.write_number(self.rows, column, cell, self.number)
            elif cell.startswith("<r>") and cell.endswith("</r>"):  # write_string would take it for markup
                self.sheet.write_rich_string(self.rows, column, cell[0], cell[1], cell[2:], style)
            elif cell:
                self.sheet.write_string(self.rows, column, cell, style)
        self.rows += 1

    def _begin(self, sheet: Worksheet | None = None) -> None:
        self.parts += 1
        self.sheet = sheet or self.book.add_worksheet(self.name if self.parts == 1 else f"{self.name} {self.parts}")
        self.sheet.freeze_panes(1, 0)
        for column, name in enumerate(self.header):
            self.sheet.set_column(column, column, COLUMN_WIDTHS.get(str(name), 18))
        self.rows: int = 0
        self.add(self.header)
