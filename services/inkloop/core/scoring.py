"""The character error rate: the sum of several pages' distances over the sum of their lengths."""

import unicodedata

from rapidfuzz.distance import Levenshtein


def normalise(text: str) -> str:
    """Removes the differences that are not errors. Case, punctuation and reading order still count."""
    return " ".join(unicodedata.normalize("NFC", text).replace("’", "'").split())


def errors(shown: str, truth: str) -> tuple[int, int]:
    """The edit distance between the two texts, and the length of the truth."""
    truth = normalise(truth)
    return Levenshtein.distance(normalise(shown), truth), len(truth)
