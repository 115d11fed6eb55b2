"""What a document has taught: corrections to the recogniser's last layer, and the confirmed text."""

import unicodedata
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from inkloop.transcribe.engines.local import arrays, models
from inkloop.transcribe.engines.local.arrays import Floats
from inkloop.transcribe.engines.local.features import Features
from inkloop.transcribe.engines.local.language import Language

SAME_LOOK = 0.09  # in standard deviations; pages by one writer differ by about half of it
NEWCOMER_HANDICAP = 3.0  # in logits: a new symbol starts behind the one that it resembles


@dataclass(frozen=True)
class Hand:
    """The columns of `weights` and `bias` are the blank, the alphabet, and one that all other symbols share."""

    alphabet: str
    weights: Floats
    bias: Floats
    looks: Floats  # a row for each page that it learned from; see `Features.look`
    lines: list[str]
    code: str  # of their language, if it is known
    own_share: float  # how far they foretell the text better than that language does

    @classmethod
    def untrained(cls) -> Self:
        return cls(
            "",
            np.zeros((models.FRAME_SIZE, 2), np.float32),
            np.zeros(2, np.float32),
            np.zeros((0, models.BACKBONE_SIZE), np.float32),
            [],
            "",
            0.2,
        )

    @cached_property
    def language(self) -> Language:
        return Language(self.lines, self.code, self.own_share)

    def knows_the_look(self, page: Features) -> bool:
        """Whether it learned from this writer or type, or from a script that the recogniser cannot read at all."""
        if models.is_new_script(self.alphabet):
            return True
        mean, deviation = page.look()
        distances = (((self.looks - mean) / deviation) ** 2).mean(axis=1)
        chance = 2 / max(sum(map(len, page.frames)), 1)  # a short page differs more by its words alone
        return bool(distances.min(initial=np.inf) - chance < SAME_LOOK**2)

    def score(self, page: Features) -> tuple[str, list[Floats]]:
        """The symbols that the page may hold, and each row's logits for the blank and for them."""
        symbols, base, corrections = self.parts(page)
        return symbols, [logits + correction for logits, correction in zip(base, corrections, strict=True)]

    def parts(self, page: Features) -> tuple[str, list[Floats], list[Floats]]:
        """Likewise, with the recogniser's own logits and the learned corrections apart."""
        others = other_symbols(page, self.alphabet)
        columns = np.arange(1 + len(self.alphabet) + len(others)).clip(max=1 + len(self.alphabet))
        corrections: list[Floats] = [(frames @ self.weights + self.bias)[:, columns] for frames in page.frames]
        return self.alphabet + others, base_logits(page, self.alphabet + others), corrections

    def to_bytes(self) -> bytes:
        return arrays.pack(
            alphabet=arrays.from_text(self.alphabet),
            weights=self.weights,
            bias=self.bias,
            looks=self.looks,
            lines=arrays.from_text("\n".join(self.lines)),
            code=arrays.from_text(self.code),
            own_share=np.array(self.own_share),
        )

    @classmethod
    def from_bytes(cls, blob: bytes) -> Self:
        stored = arrays.unpack(blob)
        lines = arrays.to_text(stored["lines"]).splitlines()
        alphabet, code = arrays.to_text(stored["alphabet"]), arrays.to_text(stored["code"])
        return cls(
            alphabet, stored["weights"], stored["bias"], stored["looks"], lines, code, float(stored["own_share"])
        )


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
    return (
        columns.get(symbol)
        or columns.get(unicodedata.normalize("NFKD", symbol)[0])
        or columns[" " if symbol == "\t" else "?"]
    )
