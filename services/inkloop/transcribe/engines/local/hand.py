"""What a document has taught: corrections to the recogniser's last layer, and the confirmed text."""

import unicodedata
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from inkloop.transcribe.engines.local import arrays, models
from inkloop.transcribe.engines.local.arrays import Floats
from inkloop.transcribe.engines.local.features import Features
from inkloop.transcribe.engines.local.language import CharacterModel

NEWCOMER_HANDICAP = 3.0  # in logits: a new symbol starts behind the one that it resembles


@dataclass(frozen=True)
class Hand:
    """The columns of `weights` and `bias` are the blank, the alphabet, and one that all other symbols share."""

    alphabet: str
    weights: Floats
    bias: Floats
    lines: list[str]

    @classmethod
    def untrained(cls, lines: list[str]) -> Self:
        return cls("", np.zeros((models.FRAME_SIZE, 2), np.float32), np.zeros(2, np.float32), lines)

    @cached_property
    def language(self) -> CharacterModel:
        return CharacterModel(self.lines)

    def score(self, page: Features) -> tuple[str, list[Floats]]:
        """The symbols that the page may hold, and each row's logits for the blank and for them."""
        others = other_symbols(page, self.alphabet)
        columns = np.arange(1 + len(self.alphabet) + len(others)).clip(max=1 + len(self.alphabet))
        base = base_logits(page, self.alphabet + others)
        return self.alphabet + others, [
            logits + (frames @ self.weights + self.bias)[:, columns]
            for logits, frames in zip(base, page.frames, strict=True)
        ]

    def to_bytes(self) -> bytes:
        return arrays.pack(
            alphabet=arrays.from_text(self.alphabet),
            weights=self.weights,
            bias=self.bias,
            lines=arrays.from_text("\n".join(self.lines)),
        )

    @classmethod
    def from_bytes(cls, blob: bytes) -> Self:
        stored = arrays.unpack(blob)
        lines = arrays.to_text(stored["lines"]).splitlines()
        return cls(arrays.to_text(stored["alphabet"]), stored["weights"], stored["bias"], lines)


def other_symbols(page: Features, alphabet: str) -> str:
    return "".join(symbol for symbol in page.symbols if symbol not in alphabet)


def base_logits(page: Features, symbols: str) -> list[Floats]:
    """Each row's logits for the blank and `symbols`, as the recogniser gives them before any learning."""
    layer = models.last_layer()
    columns = [0, *map(_nearest_column, symbols)]
    handicaps = np.array([0, *(NEWCOMER_HANDICAP * (it not in layer.columns) for it in symbols)], np.float32)
    weights, bias = layer.weights[:, columns], layer.bias[columns] - handicaps
    return [frames[:, : models.NECK_SIZE] @ weights + bias for frames in page.frames]


def _nearest_column(symbol: str) -> int:
    """A symbol that the recogniser lacks borrows the column of its plain form (o for ộ), or else of a question mark."""
    columns = models.last_layer().columns
    return columns.get(symbol) or columns.get(unicodedata.normalize("NFKD", symbol)[0]) or columns["?"]
