"""Finds a page's rows, whichever way it lies."""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from inkloop.engines.local import notes
from inkloop.engines.local.arrays import Integers, Pixels
from inkloop.engines.local.layout import columns, gutters, reading_order, sheet
from inkloop.engines.local.layout.detect import Detection, Fragment, detect
from inkloop.engines.local.layout.reading_order import Row
from inkloop.engines.local.layout.strips import cut_band
from inkloop.engines.local.layout.view import View
from inkloop.engines.local.recognition.glance import Glance, Writing
from inkloop.engines.local.recognition.orientation import is_upside_down
from inkloop.engines.local.recognition.recogniser import HANDWRITING
from inkloop.engines.local.tables.ruling import Ruling

cv2.setNumThreads(1)

MARGINS = 0.2, 0.4  # before and after a row, in its heights


@dataclass(frozen=True)
class PlacedRow:
    view: View  # in which it runs level
    row: Row
    columns: list[int]  # of its fragments, if it is in a table
    block: int = 0  # rows of one block make a region
    is_margin: bool = False
    outline: Integers | None = None  # a person's, in the master's pixels

    @property
    def grey(self) -> Pixels:
        return self.view.grey

    @property
    def length(self) -> float:
        """In its own heights, without the gaps."""
        return sum(fragment.width / fragment.height for fragment in self.row)

    def strip(self, height: int, stretch: float, band: float = 1) -> tuple[Pixels, list[int]]:
        """`band` is the share of the detector's band that it shows. That leaves its width as it is."""
        return cut_band(self.grey, self.row, height, stretch * band, band)

    def with_margins(self) -> "PlacedRow":
        """The detector stops short of a hand's opening stroke, and of its closing flourish or full stop."""
        if self.outline is not None:
            return self
        row = list(self.row)
        row[0] = row[0].extended(before=MARGINS[0] * row[0].height)
        row[-1] = row[-1].extended(after=MARGINS[1] * row[-1].height)
        return replace(self, row=row)

    @property
    def polygon(self) -> Integers:
        return self.view.in_master(reading_order.outline(self.row)) if self.outline is None else self.outline


@dataclass(frozen=True)
class Upright:
    rows: list[PlacedRow]  # in reading order
    right_to_left: Integers  # their order, if the script runs that way
    writing: Writing
    shows_through: bool
    ruling: Ruling | None = None  # of a register, whose pieces have their margins

    @property
    def rows_to_read(self) -> list[PlacedRow]:
        is_handwritten = self.writing.kind == HANDWRITING and not self.ruling
        return [placed.with_margins() for placed in self.rows] if is_handwritten else self.rows


def decoded(image: bytes) -> Pixels:
    flags = cv2.IMREAD_COLOR | cv2.IMREAD_IGNORE_ORIENTATION
    pixels = cv2.imdecode(np.frombuffer(image, np.uint8), flags) if image else None
    if pixels is None:
        raise ValueError("The page's image is not a readable JPEG or PNG.")
    return pixels


def turned_upright(image: Pixels) -> tuple[View, Detection, list[Fragment], Glance, bool]:
    """With what was detected there, those fragments that are on the sheet, and whether they only show through."""
    view, found = View.of(image), detect(image)
    if was_sideways := found.is_sideways:
        view = view.turned(1)
        found = detect(view.image)
    fragments = sheet.on_the_sheet(found)
    glance = Glance.at(view.grey, fragments)
    shows_through = glance.shows_through()
    if not shows_through and is_upside_down(view.grey, fragments, glance, was_sideways=was_sideways):
        view = view.turned(2)
        found = detect(view.image)
        fragments = sheet.on_the_sheet(found)
        glance = Glance.at(view.grey, fragments)
    return view, found, fragments, glance, shows_through


def find_rows(image: Pixels) -> Upright:
    view, found, fragments, glance, shows_through = turned_upright(image)
    slanting = notes.slanting(view, found)
    level = gutters.divided(
        view.grey, [fragment for fragment in fragments if not any(note.covers(fragment) for note in slanting)]
    )
    rows: list[PlacedRow] = []
    ranks: list[tuple[int, ...]] = []
    for side, on_side in enumerate(_sides(level, found.size)):
        for block in columns.arrange(on_side):
            rows += [PlacedRow(view, row, block.columns_of(row), len(rows), block.is_margin) for row in block.rows]
            ranks += [(-side, *block.rank_from_the_right)] * len(block.rows)
    for note in slanting:
        rows += [PlacedRow(note.view, row, [], len(rows), is_margin=True) for row in note.rows]
        ranks += [(1,)] * len(note.rows)
    return Upright(
        rows, np.array(sorted(range(len(rows)), key=ranks.__getitem__), np.int32), glance.writing, shows_through
    )


def _sides(fragments: list[Fragment], size: tuple[int, int]) -> list[list[Fragment]]:
    width, height = size
    gutter = columns.gutter(fragments, width) if width > height else None
    if gutter is None:
        return [reading_order.without_slivers(fragments, width)]
    on_left = [fragment for fragment in fragments if fragment.left + fragment.right < 2 * gutter]
    return [on_left, [fragment for fragment in fragments if fragment.left + fragment.right >= 2 * gutter]]
