"""What a document has taught: corrections to the recognisers' last layers, and the confirmed text."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from inkloop.engines.local import arrays
from inkloop.engines.local.arrays import Floats
from inkloop.engines.local.features import Features
from inkloop.engines.local.head import Head
from inkloop.engines.local.language.language_model import Language
from inkloop.engines.local.tables.form import Form
from inkloop.engines.local.tables.votes import Votes

SAME_LOOK = 0.09  # in standard deviations; pages by one writer differ by about half of it

Columns = tuple[Form, Votes | None, list[Language]]


@dataclass(frozen=True)
class Correction:
    """The head's classes are the blank, the alphabet, and one that all other symbols share."""

    alphabet: str
    head: Head
    base_share: float  # of the recogniser's own logits, which the head's are added to
    looks: Floats  # a row for each page that it learned from; see `Features.look`

    def knows_the_look(self, page: Features) -> bool:
        """Whether it learned from this writer or type, or from a script that the recogniser cannot read at all."""
        if page.layer.lacks_script_of(self.alphabet) or not page.frames:
            return True
        mean, deviation = page.look()
        distances = (((self.looks - mean) / deviation) ** 2).mean(axis=1)
        chance = 2 / sum(map(len, page.frames))  # a short page differs more by its words alone
        return bool(distances.min() - chance < SAME_LOOK**2)

    def parts(self, page: Features) -> tuple[str, list[Floats], list[Floats]]:
        """The symbols that the page may hold, the recogniser's own logits for each row, and their corrections."""
        symbols, base = base_logits(page, self.alphabet)
        columns = np.arange(1 + len(symbols)).clip(max=1 + len(self.alphabet))
        rows = zip(page.frames, base, strict=True)
        return (
            symbols,
            base,
            [self.head.logits(frames)[:, columns] - (1 - self.base_share) * own for frames, own in rows],
        )

    def to_arrays(self) -> dict[str, NDArray[Any]]:
        alphabet, base_share = arrays.from_text(self.alphabet), np.array(self.base_share)
        return {"alphabet": alphabet, "base_share": base_share, "looks": self.looks, **self.head._asdict()}

    @classmethod
    def from_arrays(cls, stored: Mapping[str, NDArray[Any]]) -> Self:
        head = Head(*(stored[name] for name in Head._fields))
        return cls(arrays.to_text(stored["alphabet"]), head, float(stored["base_share"]), stored["looks"])


@dataclass(frozen=True)
class Hand:
    corrections: dict[str, Correction] = field(default_factory=dict)  # by recogniser
    lines: list[str] = field(default_factory=list)
    code: str = ""  # of their language, if it is known
    own_share: float = 0.2  # how far they foretell the text better than that language does
    form: Form = field(default_factory=Form)  # of a register
    _columns: dict[tuple[str, ...], Columns] = field(default_factory=dict, init=False)

    @cached_property
    def language(self) -> Language:
        return Language(self.lines, self.code, self.own_share)

    def columns(self, names: tuple[str, ...]) -> Columns:
        """What is known of a register with these columns."""
        if names not in self._columns:
            form = self.form.for_columns(names)
            languages = [self.language.in_column(values) for values in form.values]
            self._columns[names] = (
                form,
                Votes(form.values) if form.values else None,
                languages if any(form.values) else [],
            )
        return self._columns[names]

    def to_bytes(self) -> bytes:
        corrections: dict[str, NDArray[Any]] = {}
        for index, correction in enumerate(self.corrections.values()):
            corrections |= {f"{name} {index}": values for name, values in correction.to_arrays().items()}
        return arrays.pack(
            recognisers=arrays.from_text("\n".join(self.corrections)),
            **corrections,
            lines=arrays.from_text("\n".join(self.lines)),
            code=arrays.from_text(self.code),
            own_share=np.array(self.own_share),
            form=arrays.from_text(self.form.model_dump_json()),
        )

    @classmethod
    def from_bytes(cls, blob: bytes) -> Self:
        stored, corrections = arrays.unpack(blob), {}
        for index, recogniser in enumerate(arrays.to_text(stored["recognisers"]).splitlines()):
            suffix = f" {index}"
            its = {name.removesuffix(suffix): values for name, values in stored.items() if name.endswith(suffix)}
            corrections[recogniser] = Correction.from_arrays(its)
        lines = arrays.to_text(stored["lines"]).splitlines()
        form = Form.model_validate_json(arrays.to_text(stored["form"]))
        return cls(corrections, lines, arrays.to_text(stored["code"]), float(stored["own_share"]), form)


def base_logits(page: Features, alphabet: str) -> tuple[str, list[Floats]]:
    """The alphabet and the page's other symbols, and each row's logits for the blank and them before any learning."""
    layer = page.layer.for_symbols(alphabet + "".join(symbol for symbol in page.symbols if symbol not in alphabet))
    return layer.symbols, [layer.logits(frames) for frames in page.frames]


def scores(page: Features, correction: Correction | None) -> tuple[str, list[Floats]]:
    """Likewise, with the whole of a correction."""
    if correction is None:
        return base_logits(page, "")
    symbols, base, corrections = correction.parts(page)
    return symbols, [logits + learned for logits, learned in zip(base, corrections, strict=True)]


@lru_cache(maxsize=2)
def load_hand(blob: bytes | None) -> Hand:
    return Hand() if blob is None else Hand.from_bytes(blob)
