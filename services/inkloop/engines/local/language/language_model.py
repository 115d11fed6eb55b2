"""What text to expect: a mixture of the document's own confirmed text and its language's common words."""

import math
from collections.abc import Callable, Mapping, Sequence
from copy import copy
from functools import lru_cache, partial

import numpy as np

from inkloop.engines.local.language import vocabulary
from inkloop.engines.local.language.ngrams import CharacterModel

COMMON_WEIGHT, OWN_WEIGHT = 0.75, 0.65  # a few pages' statistics deserve less trust than a whole language's
SYMBOL_BONUS = 2.4  # offsets what the model charges for each symbol, which would favour short lines
CONTEXT = 20  # characters
SHARES = np.linspace(0.05, 0.95, 10)
HELD_OUT_CHARACTERS = 1000
COLUMN_SHARES = 0.3, 0.95  # for a column whose values never recur, and for one whose values always do


class Language:
    def __init__(self, lines: Sequence[str], code: str, own_share: float) -> None:
        self.own = CharacterModel([line.replace("\t", " ") for line in lines])
        self.common = vocabulary.of(code) if code else None
        self.own_share = (own_share if code else 1) if lines else 0
        self.weight = COMMON_WEIGHT + (OWN_WEIGHT - COMMON_WEIGHT) * self.own_share
        self.column: CharacterModel | None = None
        self.column_share = 0.0
        self._after = lru_cache(maxsize=20_000)(partial(Factors, self._weigh))

    @property
    def knows_something(self) -> bool:
        return bool(self.own.counts or self.common)

    def after(self, before: str) -> Mapping[str, float]:
        """What a beam search weighs each symbol by, if it comes next."""
        before = before[-CONTEXT:].replace("\t", " ")
        # Only the last word and the character model's history matter, so only they are the cache's key.
        history = self.own.order - 1 if self.own_share else 0
        return self._after(before[min(before.rfind(" ") + 1, max(len(before) - history, 0)) :])

    def in_column(self, values: Sequence[str]) -> "Language":
        """Mixed with a model of one column's values, as far as those foretell one another better."""
        column = copy(self)
        column._after = lru_cache(maxsize=5000)(partial(Factors, column._weigh))
        if values:
            split = max(len(values) * 2 // 3, len(values) - 40)
            earlier, text = CharacterModel(values[:split]), " ".join(values[split:])[: HELD_OUT_CHARACTERS // 2]
            known = sum(text[at : at + 4] in earlier.counts for at in range(len(text) - 3)) / max(len(text) - 3, 1)
            column.column, column.column_share = CharacterModel(values), float(np.interp(known, (0, 1), COLUMN_SHARES))
        return column

    def _weigh(self, before: str, symbol: str) -> float:
        if not self.knows_something:
            return 1
        probability, symbol = 0.0, symbol.replace("\t", " ")
        if self.own_share:
            probability += self.own_share * self.own.probability(before, symbol)
        if self.common:
            probability += (1 - self.own_share) * self.common.probability(before, symbol)
        if self.column:
            probability += self.column_share * (self.column.probability(before, symbol) - probability)
        return math.pow(probability * math.exp(SYMBOL_BONUS), self.weight)


class Factors(dict[str, float]):
    """Those after one text. Each is worked out when it is first asked for, and then costs only a look-up."""

    __slots__ = ("before", "weigh")

    def __init__(self, weigh: Callable[[str, str], float], before: str) -> None:
        self.weigh, self.before = weigh, before

    def __missing__(self, symbol: str) -> float:
        self[symbol] = factor = self.weigh(self.before, symbol)
        return factor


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
