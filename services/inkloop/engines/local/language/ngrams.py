"""A character n-gram model, with Witten-Bell smoothing."""

from collections import Counter
from collections.abc import Sequence

START = " "  # a line begins as any other word does


class CharacterModel:
    def __init__(self, lines: Sequence[str], order: int = 6) -> None:
        self.order = order
        text = START + " ".join(lines) + " " if lines else ""
        self.counts = Counter(
            text[start : start + length] for length in range(1, order + 1) for start in range(len(text) - length + 1)
        )
        self.totals: Counter[str] = Counter()
        for gram, count in self.counts.items():
            self.totals[gram[:-1]] += count
        self.kinds = Counter(gram[:-1] for gram in self.counts)

    def probability(self, before: str, symbol: str) -> float:
        """That `symbol` follows `before` in a line. All the symbols that were never seen count as one."""
        history = (START + before)[1 - self.order :]
        probability = 1 / (self.kinds[""] + 1)
        for start in range(len(history), -1, -1):
            context = history[start:]
            kinds = self.kinds.get(context)
            if not kinds:
                break
            probability = (self.counts.get(context + symbol, 0) + kinds * probability) / (self.totals[context] + kinds)
        return probability
