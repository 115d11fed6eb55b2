"""What the dittos in a register's columns stand for."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace

Value = str | int | float

_SIGN = r"""〃|″|["„“”»]|''|,,|’’"""
_WORD = r"idem|ibidem|eodem|dit+o|det+o|desgleichen|d[°ºᵒ]\.?|(?:id|ibid|eod|do|dto|dit+o|det+o|idem|desgl|dsgl)\."
_DITTO = rf"(?:[-–—]+ ?(?:{_SIGN}) ?[-–—]+|{_SIGN}|{_WORD})"
# Beside other words, "do" and "dudit" are words themselves.
_ALONE = re.compile(rf"(?:{_DITTO} ?){{1,12}}|id|do|dto|desgl|same|dud\.?|dudit", re.IGNORECASE)
_FIRST = re.compile(rf"((?:{_DITTO},? ){{1,12}})(.+)", re.IGNORECASE)
_LAST = re.compile(rf"(.+?)(?: {_DITTO}){{1,12}}", re.IGNORECASE)
_QUOTE = re.compile(rf"{_SIGN}|«")


@dataclass(frozen=True)
class Above:
    words: str
    value: Value  # what steps made of those
    verified: bool


class Dittos:
    """Is shown the rows in order. A ditto repeats the last thing in its column, on its own page or the one before."""

    def __init__(self) -> None:
        self.columns: set[str] = set()  # those that have had a ditto
        self._on_page: dict[str, Above] = {}
        self._on_page_before: dict[str, Above] = {}

    def turn_page(self) -> None:
        self._on_page_before, self._on_page = self._on_page, {}

    def forget(self) -> None:
        """Where pages are missing."""
        self._on_page_before, self._on_page = {}, {}

    def resolved(
        self, written: Mapping[str, Value], values: Mapping[str, Value], *, verified: bool
    ) -> dict[str, Value]:
        """`values`, with what each ditto in `written` stands for, or nothing where that is not known.

        In a verified row, what comes from an unverified one is marked as doubtful.
        """
        found = dict(values)
        for name, cell in written.items():
            if not (words := " ".join(str(cell).split())):
                continue
            if not is_ditto(words):
                self._on_page[name] = Above(words, cell if values[name] == "" else values[name], verified)
                continue
            self.columns.add(name)
            meant = _meant(words, self._on_page.get(name) or self._on_page_before.get(name))
            self._on_page[name] = replace(meant, verified=meant.verified and verified)
            found[name] = f"[{meant.value}?]" if meant.words and verified and not meant.verified else meant.value
        return found


def is_ditto(words: str) -> bool:
    """Or has one at its start or end. A quotation is none."""
    if _ALONE.fullmatch(words):
        return True
    rest = found[2] if (found := _FIRST.fullmatch(words)) else found[1] if (found := _LAST.fullmatch(words)) else None
    return rest is not None and not _QUOTE.search(rest)


def _meant(words: str, above: Above | None) -> Above:
    if above and _ALONE.fullmatch(words):
        return above
    meant, theirs = "", above.words.split() if above else []
    if theirs and (first := _FIRST.fullmatch(words)):
        meant = " ".join([*_leading(theirs, len(re.findall(_DITTO, first[1], re.IGNORECASE))), first[2]])
    elif theirs and (last := _LAST.fullmatch(words)) and (rest := theirs[len(last[1].split()) :]):
        meant = " ".join([last[1], *rest])
    return Above(meant, meant, bool(above and above.verified))


def _leading(words: list[str], dittos: int) -> list[str]:
    """A word for each ditto. One stands for all up to a comma, or for a surname with its particles: `van der Berg`."""
    if dittos > 1:
        return words[:dittos]
    commas = (count for count, word in enumerate(words, 1) if word.endswith(","))
    particles = next((count for count, word in enumerate(words) if not (word.islower() and len(word) <= 3)), 0)
    return words[: next(commas, particles + 1)]
