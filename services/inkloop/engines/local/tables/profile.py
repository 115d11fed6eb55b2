"""What speaks for a border at each step across a page: a rule, an empty channel, or little writing that crosses it."""

from collections.abc import Container
from functools import cached_property

import numpy as np
from scipy import ndimage

from inkloop.engines.local.arrays import Floats
from inkloop.engines.local.tables.ink import Ink
from inkloop.engines.local.tables.votes import Votes

PER_HEIGHT, MOST_STEPS = 4, 600
SPACE = 0.9  # heights between two symbols, up to which they are one stretch of writing
NEAR = 6  # heights on either side, with whose writing a channel is compared
CROSSED = 0.3  # of that, at most


class Profile:
    def __init__(self, ink: Ink, headings: Container[int] = ()) -> None:
        """The pieces in `headings` show that a column is there, but not where it ends or what it holds."""
        self.ink, self.height = ink, ink.height
        self.voters = [piece for piece in ink.pieces if piece.text and piece.index not in headings]
        self.body = [piece for piece in self.voters if piece.is_sure]
        self.step = max(ink.height / PER_HEIGHT, ink.ruling.size[0] / MOST_STEPS)
        self.places = np.arange(-2 * self.step, ink.ruling.size[0] + 3 * self.step, self.step)
        self.ruled = self._ruled()
        self.symbols = self._summed([ink.places[piece.index] for piece in self.body])
        self.all_symbols = self._summed([ink.places[piece.index] for piece in ink.pieces if piece.is_sure])

    def nearest(self, across: float) -> int:
        return int(np.abs(self.places - across).argmin())

    def votes(self, votes: Votes) -> Floats:
        """For each step and column, the sum of the votes of all symbols to its left."""
        sums = np.zeros((len(self.places) + 1, votes.count))
        for piece in self.voters:
            np.add.at(sums, np.searchsorted(self.places, self.ink.places[piece.index]), votes.on(piece.text))
        return sums.cumsum(axis=0)[:-1]

    @cached_property
    def cover(self) -> Floats:
        """How many lines of writing run over each step."""
        cover = np.zeros(len(self.places))
        for piece in self.body:
            places = self.ink.places[piece.index][[symbol != " " for symbol in piece.text]]
            for run in np.split(places, np.flatnonzero(np.diff(places) > SPACE * piece.fragment.height) + 1):
                cover[(run[0] - self.height / 5 < self.places) & (self.places < run[-1] + self.height / 5)] += 1
        return cover

    @cached_property
    def _beside(self) -> tuple[Floats, Floats]:
        reach = round(NEAR * self.height / self.step)
        windows = np.lib.stride_tricks.sliding_window_view(np.pad(self.cover, reach), reach + 1).max(axis=1)
        return windows[:-reach], windows[reach:]

    @cached_property
    def crossed(self) -> Floats:
        """From 0 to 1. It is a little above 0 beside writing, so that a border keeps to its channel's middle."""
        cover = 0.9 * self.cover + 0.1 * ndimage.gaussian_filter1d(self.cover, 2)
        return np.asarray(cover / np.maximum(np.maximum(*self._beside), 2))

    @cached_property
    def channels(self) -> Floats:
        """From 0 to 1, at one step of each channel that has no rule."""
        emptier = np.minimum(np.maximum.accumulate(self.cover), np.maximum.accumulate(self.cover[::-1])[::-1])
        near = np.minimum(*self._beside)
        emptier = np.where(self.cover > 0, near, emptier)
        runs, _ = ndimage.label((emptier >= 2) & (self.cover <= CROSSED * emptier))
        channels = np.zeros(len(self.places))
        for (run,) in ndimage.find_objects(runs):
            if self.ruled[max(run.start - 2, 0) : run.stop + 2].max() < 0.5:
                clearest = np.flatnonzero(self.cover[run] == self.cover[run].min()) + run.start
                # Writing begins at a column's left edge, and ends anywhere.
                at = clearest[max(len(clearest) // 2, len(clearest) - PER_HEIGHT // 2 - 1)]
                width = min((run.stop - run.start) * self.step / (0.75 * self.height), 1)
                channels[at] = width * min(emptier[at] / 4, 1) * (1 - self.cover[at] / emptier[at])
        return channels

    def _ruled(self) -> Floats:
        """From 0 to 1, by how much of the writing a rule runs beside. Its step is moved onto it."""
        ruled = np.zeros(len(self.places))
        if self.body:
            top, bottom = np.percentile([piece.fragment.ys[0] for piece in self.body], [10, 90])
            top, bottom = top - self.height, bottom + self.height
            for across, start, end, inked in sorted(self.ink.upright_rules.tolist(), key=lambda rule: rule[3]):
                beside = min(min(end, bottom) - max(start, top), inked) / (bottom - top)
                if beside > 0.2:
                    at = self.nearest(across)
                    self.places[at], ruled[at] = across, min(beside / 0.6, 1)
        return ruled

    def _summed(self, places: list[Floats]) -> Floats:
        """How many lie to the left of each step."""
        return np.searchsorted(np.sort(np.concatenate([np.empty(0), *places])), self.places).astype(float)
