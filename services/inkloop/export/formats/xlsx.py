"""An Excel workbook: the records if the preset has any, the pages, and the document's catalogue fields."""

from pathlib import Path

from xlsxwriter import Workbook

from inkloop.export.edition import Edition
from inkloop.export.table import Row, Table

SHEET_ROWS = 1_048_576
LINE_POINTS, TALLEST_ROW_POINTS = 15, 409
COLUMN_WIDTHS = {"text": 90, "value": 90, "number": 10, "label": 10, "verified": 10, "record": 10}


def write(path: Path, edition: Edition) -> None:
    with Workbook(path, {"constant_memory": True, "tmpdir": path.parent, "use_zip64": True}) as book:
        tables = {"Pages": Table(None, {})}
        if edition.record_fields is not None:
            tables = {"Records": Table(edition.record_fields, {}, edition.derived_fields), **tables}
        sheets = {table: Sheet(book, name, table.header) for name, table in tables.items()}
        about = Sheet(book, "Document", ["field", "value"])
        for fact in {"Title": edition.document.title, **edition.facts}.items():
            about.add(list(fact))
        for page in edition.pages:
            for table, sheet in sheets.items():
                for row in table.rows(page):
                    sheet.add(row)


class Sheet:
    """Goes on in a further sheet when one is full."""

    def __init__(self, book: Workbook, name: str, header: Row) -> None:
        self.book, self.name, self.header, self.parts = book, name, header, 0
        self.bold = book.add_format({"bold": True})
        self.number = book.add_format({"valign": "top", "align": "left"})
        self.text = book.add_format({"valign": "top", "text_wrap": True, "num_format": "@"})  # even once edited
        self._begin()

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

    def _begin(self) -> None:
        self.parts += 1
        self.sheet = self.book.add_worksheet(self.name if self.parts == 1 else f"{self.name} {self.parts}")
        self.sheet.freeze_panes(1, 0)
        for column, name in enumerate(self.header):
            self.sheet.set_column(column, column, COLUMN_WIDTHS.get(str(name), 18))
        self.rows: int = 0
        self.add(self.header)
