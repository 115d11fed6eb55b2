"""What counts as the same word in a search: case and accents never matter, and longer words may be a little off."""

from collections.abc import Iterator
from functools import lru_cache

import regex
from rapidfuzz.distance import Levenshtein

from inkloop.core.text import marks
from inkloop.core.text.normal_forms import normalised

LONGEST = 40
END = 3  # a misread word is found while it has this many letters right at either end

_TERM = regex.compile(
    r"[\p{Han}\p{Hiragana}\p{Thai}]\p{M}*|[[\p{L}\p{M}\p{N}]--[\p{Han}\p{Hiragana}\p{Thai}]]+", regex.V1
)
_ACCENT = regex.compile(r"\p{Mn}")
_BROKEN = regex.compile(r"[-¬⸗=]\n¬?")
_STROKES = str.maketrans({"ł": "l", "ø": "o", "đ": "d", "ħ": "h", "ı": "i", "æ": "ae", "œ": "oe"})


@lru_cache(maxsize=20_000)
def fold(word: str) -> str:
    return _ACCENT.sub("", normalised("NFKD", word).casefold()).translate(_STROKES)[:LONGEST]


def terms(text: str) -> Iterator[tuple[str, int, int]]:
    """Each term with its place. Editorial marks are no terms, and divide no word."""
    if "[" not in text:
        return _terms(text)
    offsets = marks.written_offsets(text)
    return ((term, offsets[start], offsets[end - 1] + 1) for term, start, end in _terms(marks.as_written(text)))


def _terms(text: str) -> Iterator[tuple[str, int, int]]:
    """A word that is broken over two lines is also given whole, at its first half."""
    for found in _TERM.finditer(text):
        if term := fold(found[0]):
            yield term, *found.span()
        if (hyphen := _BROKEN.match(text, found.end())) and (rest := _TERM.match(text, hyphen.end())):
            yield fold(found[0] + rest[0]), *found.span()


def distinct_terms(text: str) -> set[str]:
    return {term for term, *_ in terms(text)}


def tolerance(term: str) -> int:
    """A year that is one off is another year."""
    return 0 if len(term) < 4 or term.isdigit() else 1 if len(term) < 8 else 2


def end_length(term: str) -> int:
    return min(END, len(term) // 2)


def distance(wanted: str, term: str) -> int | None:
    apart = Levenshtein.distance(wanted, term, score_cutoff=tolerance(wanted))
    return apart if apart <= tolerance(wanted) else None
