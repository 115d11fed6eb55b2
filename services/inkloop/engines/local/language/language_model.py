"""What text to expect: a mixture of the document's own confirmed text and its language's common words."""

import math
from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from inkloop.engines.local.language import vocabulary
from inkloop.engines.local.language.ngrams import CharacterModel

COMMON_WEIGHT, OWN_WEIGHT = 0.8, 0.5  # a few pages' statistics deserve less trust than a whole language's
SYMBOL_BONUS = 2.4  # offsets what the model charges for each symbol, which would favour short lines
CONTEXT = 20  # characters
SHARES = np.linspace(0.05, 0.95, 10)
HELD_OUT_CHARACTERS = 1000


class Language:
    def __init__(self, lines: Sequence[str], code: str, own_share: float) -> None:
        self.own = CharacterModel([line.replace("\t", " ") for line in lines])
        self.common = vocabulary.of(code) if code else None
        self.own_share = own_share if lines else 0
        self.weight = COMMON_WEIGHT + (OWN_WEIGHT - COMMON_WEIGHT) * (self.own_share if self.common else 1)
        self._factor = lru_cache(maxsize=100_000)(self._weigh)

    @property
    def knows_something(self) -> bool:
        return bool(self.own.counts or self.common)

    def factor(self, before: str, symbol: str) -> float:
        """What a beam search weighs the symbol by."""
        if not self.knows_something:
            return 1
        before = before.replace("\t", " ")
        word_start = before.rfind(" ") + 1  # only so much of the text matters, so only so much is the cache's key
        return self._factor(before[min(word_start, max(len(before) - 5, 0)) :][-CONTEXT:], symbol.replace("\t", " "))

    def _weigh(self, before: str, symbol: str) -> float:
        probability = self.own.probability(before, symbol)
        if self.common:
            probability = self.own_share * probability + (1 - self.own_share) * self.common.probability(before, symbol)
        return math.pow(probability * math.exp(SYMBOL_BONUS), self.weight)


def own_share(lines: Sequence[str], code: str) -> float:
    """The mixture that best foretells the last confirmed lines from the others. Old spelling makes it high."""
    if not code or len(lines) < 4:
        return 0.2
    split = max(len(lines) * 3 // 4, len(lines) - 40)
    own, common = CharacterModel(lines[max(split - 1000, 0) : split]), vocabulary.of(code)
    text = " ".join(lines[split:])[:HELD_OUT_CHARACTERS]
    steps = [(text[max(at - CONTEXT, 0) : at], symbol) for at, symbol in enumerate(text)]
    ours, theirs = (np.array([model.probability(*step) for step in steps]) for model in (own, common))
    return float(max(SHARES, key=lambda share: np.log(share * ours + (1 - share) * theirs + 1e-12).sum()))
