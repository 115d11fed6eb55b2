"""A recogniser's last layer, which scores a frame for every symbol that the recogniser knows."""

import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from inkloop.engines.local import arrays
from inkloop.engines.local.arrays import Floats

NEW_SCRIPT = 0.4  # the share of a text's letters that the recogniser lacks
BLEND_HANDICAP = 5.0  # of the blank: two recognisers put a symbol in different frames, and their mean would lose it
NEWCOMER_HANDICAP = 3.0  # in logits: a new symbol starts behind the one that it resembles


@dataclass(frozen=True, eq=False)
class LastLayer:
    """Column 0 is the CTC blank, and the symbols follow."""

    symbols: str
    weights: Floats
    bias: Floats

    @cached_property
    def columns(self) -> dict[str, int]:
        return {symbol: column for column, symbol in enumerate(self.symbols, start=1)}

    def logits(self, frames: Floats) -> Floats:
        """A frame begins with the values that this layer reads."""
        return frames[:, : len(self.weights)] @ self.weights + self.bias

    def for_symbols(self, symbols: str) -> "LastLayer":
        columns = [0, *map(self._nearest_column, symbols)]
        handicaps = np.array([0, *(NEWCOMER_HANDICAP * (symbol not in self.columns) for symbol in symbols)], np.float32)
        return LastLayer(symbols, np.ascontiguousarray(self.weights[:, columns]), self.bias[columns] - handicaps)

    def blended(self, other: "LastLayer", share: float) -> "LastLayer":
        """For frames that begin with what the other reads, and go on with what this one does."""
        other = other.for_symbols(self.symbols)
        weights = np.vstack([share * other.weights, (1 - share) * self.weights])
        bias = share * other.bias + (1 - share) * self.bias
        bias[0] -= BLEND_HANDICAP * share * (1 - share)
        return LastLayer(self.symbols, weights, bias)

    def lacks_script_of(self, text: str) -> bool:
        letters = [unicodedata.normalize("NFKD", symbol)[0] for symbol in set(text) if symbol.isalpha()]
        return sum(letter not in self.columns for letter in letters) > NEW_SCRIPT * len(letters)

    def to_arrays(self) -> dict[str, NDArray[Any]]:
        weights = self.weights.astype(np.float16)
        return {"alphabet": arrays.from_text(self.symbols), "last_weights": weights, "last_bias": self.bias}

    @classmethod
    def from_arrays(cls, stored: Mapping[str, NDArray[Any]]) -> Self:
        return cls(arrays.to_text(stored["alphabet"]), stored["last_weights"].astype(np.float32), stored["last_bias"])

    def _nearest_column(self, symbol: str) -> int:
        """A symbol that it lacks borrows the column of its plain form (o for ộ), or else of a question mark."""
        stand_ins = symbol, unicodedata.normalize("NFKD", symbol)[0], " " if symbol == "\t" else "?"
        return next((self.columns[stand_in] for stand_in in stand_ins if stand_in in self.columns), len(self.symbols))
