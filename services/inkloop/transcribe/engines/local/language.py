"""A character n-gram model of the confirmed text, with Witten-Bell smoothing."""

import math
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache

ORDER = 6
WEIGHT = 0.5
SYMBOL_BONUS = 1.3  # offsets what the model charges for each symbol, which would favour short lines
START = " "  # a line begins as any other word does


class CharacterModel:
    def __init__(self, lines: Sequence[str]) -> None:
        text = START + " ".join(lines) + " " if lines else ""
        self.counts = Counter(
            text[start : start + length] for length in range(1, ORDER + 1) for start in range(len(text) - length + 1)
        )
        self.totals: Counter[str] = Counter()
        for gram, count in self.counts.items():
            self.totals[gram[:-1]] += count
        self.kinds = Counter(gram[:-1] for gram in self.counts)
        self._factor = lru_cache(maxsize=100_000)(self._weigh)

    def factor(self, before: str, symbol: str) -> float:
        """What a beam search weighs the symbol by."""
        return self._factor(before[1 - ORDER :], symbol) if self.counts else 1

    def _weigh(self, before: str, symbol: str) -> float:
        return math.pow(self.probability(before, symbol), WEIGHT) * math.exp(SYMBOL_BONUS)

    def probability(self, before: str, symbol: str) -> float:
        """That `symbol` follows `before` in a line. All the symbols that were never seen count as one."""
        history = (START + before)[1 - ORDER :]
        probability = 1 / (self.kinds[""] + 1)
        for start in range(len(history), -1, -1):
            context = history[start:]
            kinds = self.kinds.get(context)
            if not kinds:
                break
            probability = (self.counts.get(context + symbol, 0) + kinds * probability) / (self.totals[context] + kinds)
        return probability
