"""A quick look at a few lines, which chooses a page's recogniser, and tells if the page is upside down or mirrored."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import groupby
from statistics import fmean
from typing import NamedTuple

import numpy as np
from scipy.special import softmax

from inkloop.engines.local.arrays import Pixels
from inkloop.engines.local.language import vocabulary
from inkloop.engines.local.layout.detect import Fragment
from inkloop.engines.local.layout.strips import STRETCHES, contrast, cut_strip, letter_height, stretch_for
from inkloop.engines.local.recognition import scripts
from inkloop.engines.local.recognition.graph import FRAME_WIDTH, HEIGHT
from inkloop.engines.local.recognition.recogniser import HANDWRITING, PRINT, Recogniser, built_in

LINES, MORE_LINES = 3, 9
WIDTH = 11  # of each, in heights
STRETCH = {PRINT: 1.1, HANDWRITING: 1.35}  # narrow letters still need a frame each
CERTAIN = 0.95  # a page that is read this surely needs no second look
PLAIN = 0.9  # print that is read this surely needs no larger strips
POOR_PRINT, LEGIBLE = 0.83, 0.7
CLEARLY = 0.05  # how much more surely another look must read
SLIGHTLY = 0.017  # by less than this, two looks read alike
PALE = 0.4
LETTER_HEIGHT = 0.3  # of writing that needs no stretch
WIDEST_SYMBOL = 4  # frames
FRAMES_PER_SYMBOL, NARROWEST = 1.9, 0.7


class Writing(NamedTuple):
    """What a glance settles for a whole page, and for every line that is drawn on it later."""

    kind: str
    is_plain: bool
    stretch: float
    wants_both: bool


@dataclass(frozen=True)
class Glance:
    recogniser: Recogniser
    strips: list[Pixels]
    certainty: float  # the mean probability of the symbols read, which is low too when hardly any is
    text: str
    written_width: float  # of the strips, without their wide gaps and dotted leaders
    wants_both: bool = False  # the handwriting is so neat that the recogniser for print reads it about as well

    @classmethod
    def at(cls, grey: Pixels, fragments: list[Fragment], lines: int = LINES) -> "Glance":
        """With the recogniser that suits the writing.

        A script that neither can read goes to the one for handwriting on every page, so that it is learned once.
        """

        def read_as(kind: str, count: int = lines) -> Glance:
            longest = _spread_out(fragments, count)
            strips = [cut_strip(grey, [fragment], HEIGHT, STRETCH[kind])[0] for fragment in longest]
            return cls.of(built_in(kind), [strip[:, : WIDTH * HEIGHT] for strip in strips])

        as_print = read_as(PRINT)
        if as_print.certainty > CERTAIN or not fragments:
            return as_print
        as_handwriting = read_as(HANDWRITING)
        lead = as_print.certainty - as_handwriting.certainty
        if as_print.is_plain:
            # A copyist's hand is read as surely as print, but with twice the errors. More lines tell them apart.
            if lead < 0 and _is_handwriting(read_as(PRINT, MORE_LINES), read_as(HANDWRITING, MORE_LINES)):
                return replace(as_handwriting, wants_both=lead > -SLIGHTLY)
            return as_print
        if scripts.is_beyond_latin(as_print.text) and lead > 0:
            return as_print
        if as_print.certainty > POOR_PRINT and lead > 2 * CLEARLY and as_print.words > as_handwriting.words:
            return as_print
        return replace(as_handwriting, wants_both=lead > -SLIGHTLY and as_print.certainty > LEGIBLE)

    @classmethod
    def of(cls, recogniser: Recogniser, strips: list[Pixels]) -> "Glance":
        layer, peaks, texts, written_frames = recogniser.layer, [], [], 0
        for strip in strips:
            logits = layer.logits(recogniser.frames(strip))
            best = logits.argmax(axis=1)
            peaks += softmax(logits[best > 0], axis=1).max(axis=1, initial=0).tolist()
            texts.append("".join(layer.symbols[column - 1] for column, _ in groupby(best.tolist()) if column))
            written_frames += np.diff(np.flatnonzero(best), prepend=-1).clip(max=WIDEST_SYMBOL).sum()
        fewest_symbols = sum(strip.shape[1] / len(strip) for strip in strips)
        certainty = sum(peaks) / max(len(peaks), fewest_symbols, 1)
        return cls(recogniser, strips, certainty, " ".join(texts), max(written_frames, 1) * FRAME_WIDTH)

    @property
    def is_plain(self) -> bool:
        return self.recogniser.kind == PRINT and self.certainty >= PLAIN

    @property
    def stretch(self) -> float:
        """The width to give the page's strips. Time goes with it, so wide type, such as a typewriter's, is squeezed."""
        kind, width = self.recogniser.kind, self.written_width
        if kind == HANDWRITING:
            counted = stretch_for(width / STRETCH[kind], len(self.text))
            if self.certainty > LEGIBLE or not self.strips:
                return counted
            # An unsure glance misses symbols, which makes the writing seem wider than it is. Low letters are narrow.
            return max(counted, min(LETTER_HEIGHT / fmean(map(letter_height, self.strips)), STRETCHES[1]))
        return STRETCH[kind] * min(max(FRAMES_PER_SYMBOL * FRAME_WIDTH * len(self.text) / width, NARROWEST), 1)

    @property
    def writing(self) -> Writing:
        return Writing(self.recogniser.kind, bool(self.is_plain), float(self.stretch), bool(self.wants_both))

    @property
    def words(self) -> int:
        return vocabulary.common_words(self.text)

    def changed(self, change: Callable[[Pixels], Pixels], kind: str = "") -> "Glance":
        return self.of(built_in(kind or self.recogniser.kind), list(map(change, self.strips)))

    def shows_through(self) -> bool:
        """Writing on the other side of the leaf is pale, and reads better in a mirror."""
        if self.is_plain or not self.strips or max(map(contrast, self.strips)) > PALE:
            return False
        return self.changed(np.fliplr, PRINT).certainty > self.changed(np.asarray, PRINT).certainty + 3 * CLEARLY


def _is_handwriting(as_print: Glance, as_handwriting: Glance) -> bool:
    lead = as_print.certainty - as_handwriting.certainty
    return lead < 0 or (lead < SLIGHTLY and as_handwriting.words > as_print.words)


def _spread_out(fragments: list[Fragment], count: int) -> list[Fragment]:
    """Long ones from all the way down, since the very longest may all be a printed letterhead's."""
    by_width = sorted(fragments, key=lambda fragment: -fragment.width)
    long = by_width[: max(count, sum(2 * fragment.width > by_width[0].width for fragment in by_width))]
    long.sort(key=lambda fragment: fragment.ys[0])
    return [long[(2 * index + 1) * len(long) // (2 * count)] for index in range(count)] if len(long) > count else long
