"""A small register, and the grid as its tests see it."""

import csv
import io

from PIL import Image, ImageDraw
from playwright.sync_api import expect

from inkloop.core.layout import Column, Layout, Line, Region, RegionKind, Word
from tests.browser.verifying import Screen

SIZE = WIDTH, HEIGHT = 600, 400
LETTER, LINE = 10, 30  # pixels
BORDERS = (20, 100, 240)
RIGHT, TOP, BOTTOM = 580, 50, 380
NAMES = ("day", "deed", "parties")


def written(text, left, level, **fields):
    """On the nth written line. A word that ends in `~` is doubtful, with its capitals as the other reading."""
    plain, top, words, at = text.replace("~", ""), 20 + LINE * level, [], 0
    for word in text.split():
        own = word.rstrip("~")
        doubt = {"doubtful": True, "alternatives": [own.upper()]} if word != own else {}
        words.append(Word(text=own, start=at / len(plain), end=(at + len(own)) / len(plain), **doubt))
        at += len(own) + 1
    right = left + LETTER * len(plain)
    return Line(
        id=f"at_{left}_{level}",
        text=plain,
        polygon=[(left, top), (right, top), (right, top + 24), (left, top + 24)],
        baseline=[(left, top + 18), (right, top + 18)],
        words=words,
        **fields,
    )


def register(*rows, names=NAMES, borders=BORDERS):
    """Under a heading. A row has a text for each column, with `|` between its written lines."""
    lines, level = [written("Mars 1742", 250, 0, region="title")], 2
    for row, cells in enumerate(rows):
        for column, cell in enumerate(cells):
            lines += [
                written(text, borders[column] + 5, level + down, region="table", row=row, column=column)
                for down, text in enumerate(cell.split("|"))
                if text
            ]
        level += max(cell.count("|") for cell in cells) + 1
    table = Region(
        id="table",
        kind=RegionKind.TABLE,
        polygon=[(borders[0], TOP), (RIGHT, TOP), (RIGHT, BOTTOM), (borders[0], BOTTOM)],
        columns=[Column(name=name, border=[(x, TOP), (x, BOTTOM)]) for name, x in zip(names, borders, strict=True)],
    )
    return Layout(lines=lines, regions=[Region(id="title", kind=RegionKind.HEADING), table])


def add(api, script, *layouts, columns=NAMES):
    """A document whose pages look, and are read, like these."""
    script.lines = dict(enumerate(layouts, 1))
    files = {f"{number}.png": scan(layout) for number, layout in script.lines.items()}
    document = api.draft(files)
    if columns:
        document.call("SetColumns", names=columns)
    document.call("StartIngest")
    document.settle()
    return document


def scan(layout):
    image, file = Image.new("L", SIZE, 235), io.BytesIO()
    for line in layout.lines:
        for index, letter in enumerate(line.text):
            left, top = line.polygon[0]
            ImageDraw.Draw(image).text((left + LETTER * index, top + 2), letter, fill=20, font_size=16)
    image.save(file, "PNG")
    return file.getvalue()


def spreadsheet(document, *names):
    """These columns of the verified rows."""
    rows = csv.DictReader(io.StringIO(document.export("csv").decode("utf-8-sig")))
    return [tuple(row[name] for name in names) for row in rows if row["records_verified"] == "yes"]


class GridScreen(Screen):
    def ready(self):
        self.grid = self.page.get_by_label("Grid of the page")
        self.message = self.page.locator(".message")
        expect(self.grid).to_be_focused()
        self.page.wait_for_url("**/pages/*")

    def cell(self, column, row):
        return self.page.get_by_label(f"{column}, row {row}", exact=True)

    def has(self, *rows):
        """Cells are parted by `;`, and written lines by `|`."""
        read = """() => {
          const rows = [...document.querySelectorAll('.grid-row:not(.head, [hidden])')];
          const cells = (row) => [...row.querySelectorAll('textarea')].map((cell) => cell.value.replaceAll('\\n', '|'));
          return rows.map((row) => cells(row).join(';'));
        }"""
        for _ in range(200):
            if (found := self.page.evaluate(read)) == list(rows):
                return
            self.page.wait_for_timeout(100)
        raise AssertionError(f"The grid has {found}")
