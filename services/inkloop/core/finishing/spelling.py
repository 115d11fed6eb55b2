"""Suggests words for those that no word list has. Old spellings are not faults, so nothing is replaced."""

from collections.abc import Collection, Sequence
from functools import lru_cache

import regex
from rapidfuzz import process
from rapidfuzz.distance import Levenshtein

from inkloop.core.errors import BadInput
from inkloop.core.finishing.doubt import mark
from inkloop.core.reading import Transcript
from inkloop.core.text import search

SUGGESTED_FROM = 30_000  # the commonest words
MOST_SUGGESTIONS = 3
_PLAIN_WORD = regex.compile(r"([^\p{L}\p{N}\[]*)([\p{L}\p{M}]{4,})([.,;:!?\"'”’»«)]*)")


def checked(transcript: Transcript, languages: Sequence[str], own_words: Collection[str]) -> tuple[Transcript, int]:
    """`own_words` are the document's, which are right and are suggested first."""
    own, marked = {word.lower(): word for word in own_words}, 0
    known, common = _lists(tuple(languages))
    transcript.lines, candidates, broken = [line.with_words() for line in transcript.lines], [*own, *common], False
    for word in (word for line in transcript.lines for word in line.words):
        found, broken = not broken and _PLAIN_WORD.fullmatch(word.text), word.text.endswith(tuple("-¬⸗="))
        if not found or (plain := found[2].lower()) in own or plain.casefold() in known:
            continue
        near = process.extract(
            plain, candidates, scorer=Levenshtein.distance, score_cutoff=search.tolerance(plain), limit=MOST_SUGGESTIONS
        )
        if spellings := [own.get(word) or _cased_like(found[2], word) for word, *_ in near]:
            mark(word, [found[1] + spelling + found[3] for spelling in spellings])
            marked += 1
    return transcript, marked


@lru_cache(maxsize=1)
def _lists(languages: tuple[str, ...]) -> tuple[set[str], list[str]]:
    import wordfreq  # only the child that checks spelling loads the lists

    if unknown := set(languages) - wordfreq.available_languages("small").keys():
        raise BadInput(f"There is no word list for {min(unknown)!r}. Take it out of the step's `languages`.")
    lists = [list(wordfreq.iter_wordlist(code, "small")) for code in languages]
    return {word for words in lists for word in words}, [word for words in lists for word in words[:SUGGESTED_FROM]]


def _cased_like(written: str, word: str) -> str:
    return word.upper() if written.isupper() else word.capitalize() if written[0].isupper() else word
