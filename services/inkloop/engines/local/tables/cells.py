"""Tables, the parts of pieces that make the lines of their cells, and the bands in which those lines stand."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from statistics import fmean

import numpy as np

from inkloop.core.layout import Region
from inkloop.engines.local.arrays import Floats
from inkloop.engines.local.layout.detect import Fragment
from inkloop.engines.local.tables.ink import Ink, Piece
from inkloop.engines.local.tables.pieces import between

OUTSIDE = -1  # as a column
SAME_LINE, SAME_BAND = 0.5, 0.7  # heights; a ditto stands higher than its row, and a dash may be lower


@dataclass(frozen=True, eq=False)
class Table:
    borders: list[Floats]  # its left edge, its borders and its right edge, each as points from the top down
    top: float = -np.inf  # on the straightened page
    bottom: float = np.inf

    def at(self, y: float) -> Floats:
        return np.maximum.accumulate([np.interp(y, border[:, 1], border[:, 0]) for border in self.borders])

    @property
    def count(self) -> int:
        return len(self.borders) - 1


@dataclass(frozen=True, eq=False)
class Part:
    piece: Piece
    start: int  # frames
    stop: int
    text: str
    down: float

    @cached_property
    def fragment(self) -> Fragment:
        left, right = self.piece.points(np.array([self.start, self.stop]))[0]
        return between(self.piece.fragment, left, right)


@dataclass(eq=False)
class CellLine:
    parts: list[Part]  # from the left
    column: int

    @property
    def text(self) -> str:
        return " ".join(part.text for part in self.parts if part.text)

    @cached_property
    def down(self) -> float:
        return fmean([part.down for part in self.parts], [len(part.text) + 0.1 for part in self.parts])

    @property
    def is_mark(self) -> bool:
        return all(part.piece.is_mark for part in self.parts)


@dataclass(eq=False)
class Band:
    """Lines that stand side by side. An entry is one band or several."""

    lines: list[CellLine] = field(default_factory=list)

    @property
    def down(self) -> float:
        return fmean(line.down for line in self.lines)

    @property
    def parts(self) -> list[Part]:
        return [part for line in self.lines for part in line.parts]

    def text_in(self, column: int) -> str:
        return " ".join(line.text for line in self.lines if line.column == column and line.text)


def straight(ink: Ink, borders: Floats) -> Table:
    ends = np.array([-ink.ruling.size[1], 2.0 * ink.ruling.size[1]])
    return Table([ink.axes.points(np.full(2, across), ends) for across in borders])


def drawn(ink: Ink, region: Region) -> Table:
    """Its first column begins at its border or else at the outline, where its last one ends."""
    outline = ink.ruling.on_page(region.polygon)
    across, down = ink.axes.across(*outline.T), ink.axes.down(*outline.T)
    left, right = straight(ink, np.array([across.min(), across.max()])).borders
    borders = [ink.ruling.on_page(column.border) if column.border else left for column in region.columns] or [left]
    return Table([*(points[points[:, 1].argsort()] for points in borders), right], down.min(), down.max())


def uncut(ink: Ink, band: Band) -> list[CellLine]:
    """A band that is no entry's, from the left: each piece's parts as one again, and no specks."""
    by_piece = defaultdict(list)
    for part in sorted(band.parts, key=lambda part: part.fragment.left):
        by_piece[part.piece].append(part)
    wholes = [part_of(ink, piece, own[0].start, own[-1].stop) for piece, own in by_piece.items() if not piece.is_mark]
    return [CellLine([part], OUTSIDE) for part in wholes]


def bands_of(lines: Sequence[CellLine], height: float) -> list[Band]:
    bands = _level([line for line in lines if not line.is_mark], height)
    downs = np.array([band.down for band in bands])
    alone: list[CellLine] = []
    for mark in (line for line in lines if line.is_mark):
        apart = np.abs(downs - mark.down)
        (bands[apart.argmin()].lines if apart.min(initial=np.inf) < SAME_BAND * height else alone).append(mark)
    return sorted(bands + _level(alone, height), key=lambda band: band.down)


def _level(lines: Sequence[CellLine], height: float) -> list[Band]:
    bands: list[Band] = []
    for line in sorted(lines, key=lambda line: line.down):
        if not bands or line.down - bands[-1].down > SAME_LINE * height:
            bands.append(Band())
        bands[-1].lines.append(line)
    return bands


def unread_in(entry: Sequence[Band], lines: Sequence[CellLine], height: float) -> list[CellLine]:
    """The lines beside an entry's bands that gave no text."""
    top, bottom = entry[0].down - SAME_LINE * height, entry[-1].down + SAME_LINE * height
    return [line for line in lines if not line.text and top < line.down < bottom]


def part_of(ink: Ink, piece: Piece, start: int, stop: int) -> Part:
    text = "".join(symbol for symbol, frame in zip(piece.text, piece.frames, strict=True) if start <= frame < stop)
    return Part(piece, start, stop, text.strip(), float(ink.downs[piece.index][start:stop].mean()))
