"""A register's page as rough text in places, which is enough to find its columns and entries."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from inkloop.engines.local.arrays import Floats, Integers
from inkloop.engines.local.layout.detect import Fragment
from inkloop.engines.local.tables.axes import Axes
from inkloop.engines.local.tables.ruling import Ruling


@dataclass(frozen=True, eq=False)
class Piece:
    """Writing that the recogniser saw as one strip. It may run through several cells."""

    index: int  # of its row in the features
    fragment: Fragment
    is_mark: bool
    frame_count: int
    text: str  # the likeliest symbol of each frame
    frames: Integers  # of each symbol

    @property
    def is_sure(self) -> bool:
        """To be writing, and not a speck."""
        return not self.is_mark or self.text.isdigit()

    def reading(self, text: str, frames: Integers) -> "Piece":
        start, stop = len(text) - len(text.lstrip()), len(text.rstrip())
        return replace(self, text=text[start:stop], frames=frames[start:stop])

    def points(self, frames: Floats | Integers) -> tuple[Floats, Floats]:
        """On its middle line, where those frames begin."""
        xs = self.fragment.left + self.fragment.width * frames / self.frame_count
        return xs, np.interp(xs, self.fragment.xs, self.fragment.ys)


@dataclass(frozen=True, eq=False)
class Ink:
    ruling: Ruling
    pieces: list[Piece]

    @classmethod
    def read(cls, ruling: Ruling, symbols: str, logits: Sequence[Floats]) -> "Ink":
        pieces = []
        for index, (fragment, is_mark) in enumerate(zip(ruling.pieces, ruling.is_mark, strict=True)):
            best = logits[index].argmax(axis=1)
            frames = np.flatnonzero((best > 0) & (np.diff(best, prepend=0) != 0))
            text = "".join(symbols[column - 1] for column in best[frames]).replace("\t", " ")
            pieces.append(Piece(index, fragment, is_mark, len(best), "", frames).reading(text, frames))
        return cls(ruling, pieces)

    @property
    def height(self) -> float:
        return self.ruling.line_height

    @cached_property
    def axes(self) -> Axes:
        return Axes(self.ruling)

    @cached_property
    def places(self) -> list[Floats]:
        """For each piece, how far across the straightened page each of its symbols lies."""
        return [self.axes.across(*piece.points(piece.frames + 0.5)) for piece in self.pieces]

    @cached_property
    def downs(self) -> list[Floats]:
        """For each piece, how far down the straightened page each of its frames lies."""
        return [self.axes.down(*piece.points(np.arange(piece.frame_count) + 0.5)) for piece in self.pieces]

    @cached_property
    def upright_rules(self) -> Floats:
        """For each: how far across it lies, how far down it begins and ends, and its inked length."""
        x0, y0, x1, y1, inked = self.ruling.upright.T
        across = self.axes.across((x0 + x1) / 2, (y0 + y1) / 2)
        return np.column_stack([across, self.axes.down(x0, y0), self.axes.down(x1, y1), inked])

    @cached_property
    def level_rules(self) -> Floats:
        """For each length: how far down it lies, and how far across it begins and ends."""
        x0, y0, x1, y1 = self.ruling.level.T
        down = self.axes.down((x0 + x1) / 2, (y0 + y1) / 2)
        return np.column_stack([down, self.axes.across(x0, y0), self.axes.across(x1, y1)])
