"""A verified page of a register, as rows of cells, and what its lines' places say about the ink."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import cv2
import numpy as np

from inkloop.core.layout import Layout, Line, Region, RegionKind, text_of, unnamed_column
from inkloop.core.text.normal_forms import normalised
from inkloop.engines.local.arrays import Integers
from inkloop.engines.local.language import direction
from inkloop.engines.local.tables.ink import Ink, Piece
from inkloop.engines.local.tables.ruling import Ruling

MOSTLY = 0.6
UNCLAIMED = 0.03  # pieces for each line
COVERED = 0.6, 1.4  # the length of the pieces in a line's outline, over its own
LENGTHS = 0.6, 1.6  # a line's length over its reading's


@dataclass(frozen=True)
class Verified:
    names: list[str]
    rows: list[list[str]]
    others: list[str]  # headings, notes, and lines that were typed among the rows with no tab
    drawn: list[Region]  # its tables, if its text was verified within their borders

    @classmethod
    def of(cls, layout: Layout) -> Self | None:
        """None if it has no rows."""
        names = [column.name for table in layout.tables[:1] for column in table.columns]
        rows, others, in_cells = [], [], []
        for region, lines in layout.text_lines():
            cells = [as_seen(cell) for cell in text_of(region, lines).split("\t")]
            is_row = region.kind == RegionKind.TABLE and (len(names) == 1 or bool(lines[0].polygon))
            if any(cells) and (len(cells) > 1 or is_row):
                rows.append(cells)
                in_cells += [line for line in lines if line.text]
            elif cells[0]:
                others.append(cells[0])
        if not rows:
            return None
        is_placed = sum(bool(line.polygon) for line in in_cells) > MOSTLY * len(in_cells)
        used, were_found = max(map(len, rows)), names == list(map(unnamed_column, range(len(names))))
        if were_found and (used > len(names) or not is_placed):
            names = list(map(unnamed_column, range(used)))
        last = len(names) - 1
        rows = [[*(row + [""] * last)[:last], " ".join(filter(None, row[last:]))] for row in rows]
        drawn = [
            table
            for table in layout.tables
            if is_placed and table.polygon and [bool(column.border) for column in table.columns] == [True] * len(names)
        ]
        return cls(names, rows, others, drawn)

    @property
    def values(self) -> list[list[str]]:
        return [list(filter(None, cells)) for cells in zip(*self.rows, strict=True)]


def as_seen(text: str) -> str:
    return direction.as_seen(" ".join(normalised("NFC", text).split()))


def frames_in(ruling: Ruling, frame_counts: Sequence[int], lines: Sequence[Line]) -> list[list[tuple[int, Integers]]]:
    """For each line, the pieces that run through it and their frames there. None if they are not the whole of it."""
    middles = []
    for piece, count in zip(ruling.pieces, frame_counts, strict=False):
        xs = piece.left + piece.width * (np.arange(count) + 0.5) / count
        middles.append(np.column_stack([xs, np.interp(xs, piece.xs, piece.ys)]))
    boxes = np.reshape([(points.min(axis=0), points.max(axis=0)) for points in middles], (-1, 2, 2))
    found: list[list[tuple[int, Integers]]] = []
    for line in lines:
        own, length = [], 0.0
        outline = ruling.on_page(line.polygon or [(0, 0)]).astype(np.float32)
        low, high = outline.min(axis=0), outline.max(axis=0)
        for index in np.flatnonzero(((boxes[:, 1] >= low) & (boxes[:, 0] <= high)).all(axis=1)).tolist():
            depths = np.array([cv2.pointPolygonTest(outline, point, True) for point in middles[index].tolist()])
            if depths.max() > ruling.pieces[index].height / 5:  # not only a neighbour's end, or the next line
                own.append((index, np.flatnonzero(depths >= 0)))
                length += ruling.pieces[index].width * (depths >= 0).mean()
        fits = COVERED[0] * (high - low)[0] < length < COVERED[1] * (high - low)[0]
        found.append(sorted(own, key=lambda entry: middles[entry[0]][entry[1][0], 0]) if fits else [])
    return found


def with_lines(ink: Ink, lines: Sequence[Line], tables: Sequence[Region], *, is_legible: bool) -> Ink:
    """The lines that have a place take the place of what was read there, spread evenly.

    Plain text got its places by a guess. So the lines must account for the writing in the tables, and each must be
    about as long as its reading.
    """
    pieces = list(ink.pieces)
    found = frames_in(ink.ruling, [piece.frame_count for piece in pieces], lines)
    if is_legible and not (tables and _unclaimed(ink, found, tables) <= UNCLAIMED * len(lines)):
        return ink
    for line, own in zip(lines, found, strict=True):
        if len(own) == 1 and (text := as_seen(line.text)):
            index, frames = own[0]
            read = np.isin(pieces[index].frames, frames)
            fits = LENGTHS[0] * read.sum() - 2 <= len(text) <= LENGTHS[1] * read.sum() + 2
            if fits or not is_legible:
                pieces[index] = _written(pieces[index], text, frames, is_legible=is_legible)
    return replace(ink, pieces=pieces)


def _unclaimed(ink: Ink, found: Sequence[Sequence[tuple[int, Integers]]], tables: Sequence[Region]) -> int:
    """How many of the tables' pieces have letters or figures in no line."""
    claimed = {(index, frame) for own in found for index, frames in own for frame in frames.tolist()}
    outlines = [ink.ruling.on_page(table.polygon).astype(np.float32) for table in tables]
    count = 0
    for piece in ink.pieces:
        middle = float(piece.fragment.xs.mean()), float(piece.fragment.ys.mean())
        if any(cv2.pointPolygonTest(outline, middle, False) > 0 for outline in outlines):
            symbols = zip(piece.text, piece.frames.tolist(), strict=True)
            count += any(symbol.isalnum() and (piece.index, frame) not in claimed for symbol, frame in symbols)
    return count


def _written(piece: Piece, text: str, frames: Integers, *, is_legible: bool) -> Piece:
    inside = piece.frames[np.isin(piece.frames, frames)]
    first, last = inside[[0, -1]] if is_legible and len(inside) > 1 else np.percentile(frames, [10, 90])
    before, after = (piece.frames < frames[0]).sum(), (piece.frames <= frames[-1]).sum()
    spread = np.linspace(first, last, len(text)).round().astype(int)
    own = np.concatenate([piece.frames[:before], frames[:1], spread, frames[-1:], piece.frames[after:]])
    return piece.reading(f"{piece.text[:before]} {text} {piece.text[after:]}", own)
