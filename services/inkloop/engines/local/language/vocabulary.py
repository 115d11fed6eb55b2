"""What a language's words are like, from wordfreq's lists. It helps most while little has been confirmed."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Sequence
from functools import cache, lru_cache
from itertools import accumulate, islice

import regex
import wordfreq

from inkloop.engines.local.language.ngrams import CharacterModel

LANGUAGES = "en de fr es it pt nl sv da nb fi pl cs hu ro ca sl sh tr id ru uk bg el".split()  # noqa: SIM905
COMMON_WORDS = 400
HEAD_START = {"en": 4, "de": 2, "fr": 2}  # in letters; it decides only on a page of a few dozen words
RECOGNISED = 0.15  # of a text's words must be among a language's commonest; Latin stays below it in all
SPELLING_WORDS, SPELLING_ORDER = 10_000, 4
UNLISTED = 0.12  # the share of words that no list has, such as names and old spellings
CAPITAL_FIRST, CAPITAL_INSIDE = 0.2, 0.01
AFTER_WORD = {" ": 0.8, ",": 0.06, ".": 0.06, "'": 0.02}
AFTER_OTHER = {" ": 0.4, ",": 0.02, ".": 0.02}
BREAKING_OFF = {"-": 0.003, ".": 0.003, "^": 0.003}  # a hyphen, a stop or a superscript may come anywhere in a word
DIGIT, NEXT_DIGIT, RARE = 0.02, 0.06, 0.003

WORD = regex.compile(r"\p{L}+")
LAST_WORD = regex.compile(r"(?r)\p{L}*$")


def language_of(lines: Sequence[str]) -> str:
    """Empty if none fits."""
    words = Counter(word for line in lines[:200] for word in WORD.findall(line.casefold()) if len(word) > 1)
    if not words:
        return ""
    # Misread words of two letters are common in one and the same language or other, so longer ones count for more.
    letters = {code: sum(words[word] * (len(word) - 1) for word in _commonest(code)) for code in LANGUAGES}
    best = max(LANGUAGES, key=lambda code: letters[code] + HEAD_START.get(code, 0))
    return best if sum(words[word] for word in _commonest(best)) >= max(3, RECOGNISED * words.total()) else ""


def common_words(text: str) -> int:
    """How many of its words, of three letters or more, are common in one and the same language."""
    words = {word for word in WORD.findall(text.casefold()) if len(word) >= 3}
    return max(len(words.intersection(_commonest(code))) for code in LANGUAGES)


@cache
def _commonest(code: str) -> list[str]:
    words = list(islice(wordfreq.iter_wordlist(code, "small"), COMMON_WORDS))
    wordfreq.get_frequency_list.cache_clear()
    return words


@lru_cache(maxsize=2)
def of(code: str) -> "Vocabulary":
    return Vocabulary(code)


class Vocabulary:
    def __init__(self, code: str) -> None:
        frequencies = {
            word: frequency for word, frequency in wordfreq.get_frequency_dict(code, "small").items() if word.isalpha()
        }
        self.words = sorted(f"{word} " for word in frequencies)
        self.sums = [0.0, *accumulate(frequencies[word[:-1]] for word in self.words)]
        self.spelling = CharacterModel(list(islice(frequencies, SPELLING_WORDS)), order=SPELLING_ORDER)
        self.mass = lru_cache(maxsize=50_000)(self._mass)
        self.unlisted = lru_cache(maxsize=50_000)(self._unlisted)
        self.spelled = lru_cache(maxsize=50_000)(self.spelling.probability)

    def probability(self, before: str, symbol: str) -> float:
        word = before if before.isalpha() else LAST_WORD.match(before)[0]  # type: ignore[index]
        begun, last = word.casefold(), before[-1:]
        if symbol.isalpha():
            capital = CAPITAL_FIRST if not word else 0.8 if len(word) > 1 and word.isupper() else CAPITAL_INSIDE
            after_a_sign = 1 if word or last in " '-^" else 0.3
            case = (capital if symbol.isupper() else 1 - capital) * after_a_sign
            return case * self.mass(begun + symbol.casefold()) / self.mass(begun)
        if word:
            ending = self.mass(begun + " ") / self.mass(begun)
            return ending * AFTER_WORD.get(symbol, RARE) + BREAKING_OFF.get(symbol, 0)
        if symbol.isdigit():
            return NEXT_DIGIT if last.isdigit() else DIGIT
        return AFTER_OTHER.get(symbol, RARE)

    def _mass(self, start: str) -> float:
        """The share of all words that begin so."""
        first = end = bisect_left(self.words, start)
        if first < len(self.words) and self.words[first].startswith(start):
            end = bisect_left(self.words, start + "\U0010ffff", first)
        return (1 - UNLISTED) * (self.sums[end] - self.sums[first]) / self.sums[-1] + UNLISTED * self.unlisted(start)

    def _unlisted(self, start: str) -> float:
        return self.unlisted(start[:-1]) * self.spelled(start[-SPELLING_ORDER:-1], start[-1]) if start else 1
