"""Which column a piece of text looks as if it belongs to, by the letters of the columns' verified values."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np

from inkloop.engines.local.arrays import Floats

LONGEST = 4  # symbols in a row that are counted
DOUBT = 1.5  # as if each run of symbols had also been seen so often, in any column
WEAKEST, STRONGEST = -1.5, 2.5


class Votes:
    def __init__(self, values: Sequence[Sequence[str]]) -> None:
        self.count = len(values)
        self._seen: defaultdict[str, Floats] = defaultdict(lambda: np.zeros(self.count))
        self._votes: dict[str, Floats] = {}
        sizes = np.ones(self.count)
        for column, own in enumerate(values):
            text = f" {' '.join(own)} ".lower()
            sizes[column] += len(text)
            runs = (text[at : at + length] for length in range(1, LONGEST + 1) for at in range(len(text) - length + 1))
            for run, times in Counter(map(_general, runs)).items():
                self._seen[run][column] = times
        self._is_empty = np.array([not own for own in values], float)
        self._shares = sizes / sizes.sum()

    def on(self, text: str) -> Floats:
        """For each symbol and column, the logarithm of how much likelier it makes that column."""
        padded = f"  {''.join(symbol.lower()[0] for symbol in text)} "
        votes = [self._around(padded[at : at + LONGEST]) for at in range(len(text))]
        return np.reshape(votes, (len(text), self.count))

    def _around(self, window: str) -> Floats:
        """The symbol is the window's third."""
        if window not in self._votes:
            votes = WEAKEST * self._is_empty * (window[2] != " ")
            for run in (window[2], window[1:3], window[1:], window):
                if window[2] != " " and (seen := self._seen.get(_general(run))) is not None:
                    votes += np.log((seen / self._shares + DOUBT) / (seen.sum() + DOUBT)).clip(WEAKEST, STRONGEST)
            self._votes[window] = votes / LONGEST
        return self._votes[window]


def _general(run: str) -> str:
    """One figure or two say no more than that they are figures."""
    return re.sub(r"\d", "0", run) if len(run) <= 2 else run
