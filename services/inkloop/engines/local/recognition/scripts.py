"""Which of a recogniser's symbols are worth scoring on a page. The one for print has 18,000, nearly all ideographs."""

from functools import lru_cache

import numpy as np
from scipy.special import softmax

from inkloop.engines.local.arrays import Floats
from inkloop.engines.local.recognition.last_layer import LastLayer

FIRST_IDEOGRAPH, PRIVATE_USE = "\u2460", "\ue000"  # with kana, and the circled and boxed signs of East Asian print
GREEK = "\u0370", "\u03ff"
MEDIEVALIST = ("\u2c60", "\u2e7f"), ("\ua720", "\ua7ff"), (PRIVATE_USE, "\uf8ff"), ("\ufb00", "\ufeff")
PLAUSIBLE = 3.0  # in logits: how far behind a frame's best a symbol may be, and still count as seen on the page
SURE = 0.9
WORD_OF_IDEOGRAPHS = 2  # different ones, read surely in one row. A blot or a flourish passes for one.


def is_ideograph(symbol: str) -> bool:
    return symbol >= FIRST_IDEOGRAPH and not any(first <= symbol <= last for first, last in MEDIEVALIST)


def is_beyond_latin(text: str) -> bool:
    """Whether it is in one of the other scripts that the recogniser for print has letters of."""
    return 3 * sum(is_ideograph(symbol) or GREEK[0] <= symbol <= GREEK[1] for symbol in text) > len(text)


def plausible_symbols(layer: LastLayer, rows: list[Floats]) -> str:
    if not rows:
        return " "
    alphabetic = _alphabetic(layer)
    logits = [alphabetic.logits(frames) for frames in rows]
    seen = {" "} | _near_the_best(alphabetic, np.vstack(logits))
    # Ideographs are most of the work, so a row is scored for them only if its two oddest frames show one.
    oddest = [
        frames[np.argsort(scores.max(axis=1))[[0, 1 % len(frames)]]]
        for frames, scores in zip(rows, logits, strict=True)
    ]
    best = layer.logits(np.vstack(oddest)).argmax(axis=1).reshape(-1, 2)
    ideographs, has_a_word = set[str](), False
    for frames, columns in zip(rows, best, strict=True):
        if any(column and is_ideograph(layer.symbols[column - 1]) for column in columns):
            scores = layer.logits(frames)
            ideographs |= _near_the_best(layer, scores)
            sure = np.flatnonzero((softmax(scores, axis=1)[:, 1:] > SURE).any(axis=0))
            has_a_word |= sum(is_ideograph(layer.symbols[index]) for index in sure) >= WORD_OF_IDEOGRAPHS
    return "".join(sorted(seen | ideographs if has_a_word else seen))


def _near_the_best(layer: LastLayer, logits: Floats) -> set[str]:
    is_near = (logits > logits.max(axis=1, keepdims=True) - PLAUSIBLE).any(axis=0)
    return {layer.symbols[index] for index in np.flatnonzero(is_near[1:])}


@lru_cache(maxsize=4)
def _alphabetic(layer: LastLayer) -> LastLayer:
    return layer.for_symbols("".join(symbol for symbol in layer.symbols if not is_ideograph(symbol)))
