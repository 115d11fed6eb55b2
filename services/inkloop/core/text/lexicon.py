"""The words that a verified page adds to its document's lexicon, and the corrections that it shows."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import regex
from rapidfuzz.distance import Indel, Levenshtein

from inkloop.core import records
from inkloop.core.records import Record
from inkloop.core.text import marks
from inkloop.core.text.normal_forms import normalised

LONGEST = 60  # characters
NAME_WORDS = 3  # a record's value this short is a name or a term, and is also kept whole
SIMILAR = 0.6  # below it, a person wrote another word rather than mending this one

_HAN = r"[\p{Han}\p{Hiragana}]"
_LETTER = rf"[[\p{{L}}\p{{M}}]--{_HAN}]"
_WORD = regex.compile(rf"{_LETTER}+(?:['’\-\u200c\u200d]{_LETTER}+)*|{_HAN}+", regex.V1)
_IS_HAN = regex.compile(_HAN)
_BROKEN = regex.compile(r"(?<=\p{L})[-¬⸗=]\n¬?(?=\p{Ll})")


def spans(text: str) -> Iterator[tuple[int, int]]:
    """Where the words are. Chinese and Japanese have no spaces, so there each pair of characters stands for one."""
    for found in _WORD.finditer(text):
        start, end = found.span()
        if _IS_HAN.match(found[0]):
            yield from ((first, first + 2) for first in range(start, end - 1))
        elif (2 if found[0].upper() == found[0].lower() else 3) <= end - start <= LONGEST:
            yield start, end


def words(text: str) -> list[str]:
    text = _BROKEN.sub("", marks.as_written(normal(text)))
    return [text[start:end] for start, end in spans(text)]


def entries(text: str, page_records: Sequence[Record] | None) -> set[str]:
    found = set(words(text))
    for value in records.strings(list(page_records or ())):
        found.update(inside := words(value))
        name = " ".join(normal(value).split())
        if inside and len(name.split()) <= NAME_WORDS and len(name) <= LONGEST and not regex.search(r"[\d\[]", name):
            found.add(name)
    return found


def corrections(read: str, verified: str) -> set[tuple[str, str]]:
    """Pairs of a misread word and what the person made of it."""
    before, after, found = words(read), words(verified), set()
    for change in Levenshtein.opcodes(before, after):
        if change.tag == "replace":
            pairs = zip(
                before[change.src_start : change.src_end], after[change.dest_start : change.dest_end], strict=True
            )
            found |= {
                pair for pair in pairs if Indel.normalized_similarity(*pair) >= min(SIMILAR, 1 - 1 / len(pair[0]))
            }
    return found


@dataclass(frozen=True)
class Suggestion:
    start: int
    end: int
    wrong: str
    right: str


def suggestions(text: str, right_by_wrong: Mapping[str, str]) -> list[Suggestion]:
    found: list[Suggestion] = []
    for start, end in spans(text):
        wrong = normal(text[start:end])
        if wrong in right_by_wrong and not (found and start < found[-1].end):
            found.append(Suggestion(start, end, wrong, right_by_wrong[wrong]))
    return found


def normal(text: str) -> str:
    return normalised("NFC", text)
