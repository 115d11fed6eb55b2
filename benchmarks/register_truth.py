"""Entries and cells for three public sets of registers. None of them marks its entries, so these are model-labelled."""

import html
import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from lxml import etree

Rows = list[list[str]]


@dataclass(frozen=True)
class Page:
    image: Path
    rows: Rows

    @property
    def text(self) -> str:
        return "\n".join("\t".join(row) for row in self.rows)


def bronod(folder: Path) -> list[Page]:
    """A line with no tab goes on with the entry before, unless it is a month. The number of a deed is part of it."""
    pages = []
    for file in sorted(folder.glob("truth/*.txt")):
        rows: Rows = []
        for line in file.read_text().splitlines():
            line = re.sub(r"^(dud\.|\d+) ", r"\1\t", line)
            day, *cells = re.sub(r"\t(?=N¨?°|\d+\t)", " ", line).split("\t")
            if cells and re.fullmatch(r"dud\.?|\d+(\^er)?\.?", day):
                deed, *parties = cells if len(cells) > 1 else cells[0].split(" .... ")
                rows.append([day, deed, " ".join(parties)])
            elif rows and not re.fullmatch(r"\w+ 17\d\d|\W+", line):
                rows[-1][2] = " ".join([rows[-1][2], *line.split()]).strip()
        pages.append(Page(folder / "pages" / f"{file.stem}.jpg", rows))
    return pages


def dufour(folder: Path) -> list[Page]:
    """A line's column is told by its distance from the parties' column, and an entry begins at its number."""
    pages = []
    for file in sorted(folder.glob("*.xml")):
        lines = []
        for line in etree.parse(file).iterfind(".//{*}TextLine"):
            points = np.array(line.get("BASELINE", "").split(), float).reshape(-1, 2)
            text = html.unescape(" ".join(word.get("CONTENT", "") for word in line.iterfind("{*}String"))).strip()
            if text and len(points):
                lines.append((points[:, 1].mean(), points[0, 0], points[-1, 0], text))
        top = max(y for y, _, _, text in lines if re.match(r"EN MINUTES|INDICATIONS", text))
        lines = sorted(line for line in lines if line[0] > top + 40 and not re.match(r"An 18\d\d|[Mm]ois d", line[3]))
        ys, lefts = np.array([(y, left) for y, left, right, _ in lines if 700 < right - left < 800]).T
        edge = np.polyfit(ys, lefts, 1)
        placed = []
        for y, left, right, text in lines:
            start, middle = left - np.polyval(edge, y), (left + right) / 2 - np.polyval(edge, y)
            column = sum((middle > -535, middle > -420, start > -290, start > -70, middle > 745, middle > 850))
            placed.append((y, column, text))
        starts = [y - 40 for y, column, _ in placed if column == 0]
        rows = [[""] * 7 for _ in range(len(starts) + 1)]
        for y, column, text in placed:
            row = rows[np.searchsorted(starts, y)]
            row[column] = f"{row[column]} {text}".strip()
        pages.append(Page(file.with_suffix(".jpg"), [row for row in rows if any(row)]))
    return pages


def parish(file: Path) -> Page | None:
    """Each cell is a region, and the cells of a row follow one another from the left. The first row is the header.

    None if the rows do not all have the same number of cells.
    """
    table: list[list[tuple[float, str]]] = []
    for region in etree.parse(file).iterfind(".//{*}TextRegion"):
        points = np.array(re.findall(r"-?\d+", region.xpath("string(*/@points)")), np.float64).reshape(-1, 2)
        text = " ".join(" ".join(region.xpath("*[local-name()='TextLine']//*[local-name()='Unicode']/text()")).split())
        x = points[:, 0].mean()
        if not table or x < table[-1][-1][0]:
            table.append([])
        table[-1].append((x, text))
    rows = [[text for _, text in row] for row in table if len(row) > 2]
    if len(rows) < 4 or len({len(row) for row in rows[1:]}) > 1:
        return None
    return Page(file.with_suffix(".jpg"), [row for row in rows[1:] if any(row)])
