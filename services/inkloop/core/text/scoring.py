"""Error rates. That of several pages is the sum of their distances over the sum of their lengths."""

import json
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

from rapidfuzz.distance import Levenshtein

from inkloop.core.text.normal_forms import normalised


def normalise(text: str) -> str:
    """Removes the differences that are not errors. Case, punctuation and reading order still count."""
    return " ".join(normalised("NFC", text).replace("’", "'").split())


def errors(shown: str, truth: str) -> tuple[int, int]:
    """The edit distance between the two texts, and the length of the truth."""
    truth = normalise(truth)
    return Levenshtein.distance(normalise(shown), truth), len(truth)


def tally(
    shown: str, truth: str, records: Sequence[Mapping[str, Any]], true_records: Sequence[Mapping[str, Any]] | None
) -> Counter[str]:
    """Counts that add up over pages."""
    counts, true_words = Counter[str](), normalise(truth).split()
    counts["wrong characters"], counts["characters"] = errors(shown, truth)
    counts["wrong words"], counts["words"] = Levenshtein.distance(normalise(shown).split(), true_words), len(true_words)
    if true_records is not None:
        given, true = [_fields(record) for record in records], [_fields(true_record) for true_record in true_records]
        counts["given fields"], counts["true fields"] = sum(map(len, given)), sum(map(len, true))
        counts["right fields"] = _matched(given, true)
    return counts


def cer(counts: Counter[str]) -> float:
    return counts["wrong characters"] / max(counts["characters"], 1)


def wer(counts: Counter[str]) -> float:
    return counts["wrong words"] / max(counts["words"], 1)


def f1(counts: Counter[str]) -> float | None:
    return 2 * counts["right fields"] / total if (total := counts["given fields"] + counts["true fields"]) else None


def _fields(record: Mapping[str, Any]) -> set[tuple[str, str]]:
    """Each item of a list is a field of its own. JSON does not tell 3 from 3.0."""
    values = (
        (name, item) for name, value in record.items() for item in (value if isinstance(value, list) else [value])
    )
    texts = (
        (name, f"{value:.15g}" if isinstance(value, int | float) else value)
        for name, value in values
        if value not in (None, "")
    )
    return {
        (name, normalise(value if isinstance(value, str) else json.dumps(value, sort_keys=True)))
        for name, value in texts
    }


def _matched(given: Sequence[set[tuple[str, str]]], true: Sequence[set[tuple[str, str]]]) -> int:
    """Records are paired in order so that most fields agree: a value in the wrong record is wrong."""
    best = [0] * (len(true) + 1)
    for record in given:
        before = best.copy()
        for at, other in enumerate(true, 1):
            best[at] = max(before[at], best[at - 1], before[at - 1] + len(record & other))
    return best[-1]
