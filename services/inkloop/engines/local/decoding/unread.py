"""Marks ink that gave no symbols, such as words in a script that the recogniser lacks."""

from dataclasses import dataclass, replace

import numpy as np

from inkloop.core.layout import Word
from inkloop.core.text.marks import ILLEGIBLE
from inkloop.engines.local.arrays import Floats, Integers

SKIPPED = 8  # strokes, or about four letters, with no symbol among them put the words beside them in doubt
LEFT_OUT, OF_THE_ROW = 20, 0.35  # so many of them, or such a share, are shown as a gap
BESIDE_UNREAD = 0.5  # the highest confidence of those words
HALF_A_SYMBOL = 1.2  # frames: a symbol peaks near its middle


@dataclass(frozen=True)
class PlacedWord:
    before: str  # the space or tabs
    word: Word
    frames: list[int]  # of its symbols


def marked(words: list[PlacedWord], strokes: Integers) -> list[PlacedWord]:
    """`strokes` are the frames in which the row's strokes of ink begin."""
    owners = [index for index, placed in enumerate(words) for _ in placed.frames]
    counts = np.bincount(np.searchsorted([frame for placed in words for frame in placed.frames], strokes))
    words = list(words)
    gaps = set()
    for symbol in np.flatnonzero(counts >= SKIPPED).tolist():  # the one that follows the stretch
        for index in owners[max(symbol - 1, 0) : symbol + 1]:
            words[index] = replace(words[index], word=_doubted(words[index].word))
        if counts[symbol] >= min(LEFT_OUT, OF_THE_ROW * len(strokes)):
            gaps.add(owners[symbol - 1] + 1 if symbol else 0)
    for index in sorted(gaps, reverse=True):
        if index == 0 and words:
            words[0] = replace(words[0], before=" ")
        words.insert(index, PlacedWord(" " if index else "", Word(text=ILLEGIBLE, confidence=0, doubtful=True), []))
    return words


def set_extents(words: list[PlacedWord], shares: Floats) -> None:
    """`shares` say how far along the baseline each frame lies. A gap takes the room between its neighbours."""
    margin = HALF_A_SYMBOL * float(np.median(np.diff(shares))) if len(shares) > 1 else 0.5
    ends = [(shares[own.frames[0]] - margin, shares[own.frames[-1]] + margin) if own.frames else None for own in words]
    reached = 0.0
    for placed, own, following in zip(words, ends, [*ends[1:], None], strict=True):
        start, end = own or (reached, following[0] if following else 1)
        placed.word.start = round(min(max(float(start), reached), 1), 4)
        placed.word.end = reached = round(min(max(float(end), placed.word.start), 1), 4)


def _doubted(word: Word) -> Word:
    return word.model_copy(update={"confidence": min(word.confidence or 0, BESIDE_UNREAD), "doubtful": True})
