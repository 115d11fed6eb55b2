"""Pairs typed lines with lines that have a place, one to one. A line with no evidence gets no partner."""

import math
from collections.abc import Sequence
from itertools import pairwise

from rapidfuzz.distance import Levenshtein
from rapidfuzz.process import cdist

from inkloop.core.text import marks

Partners = dict[int, int]  # from a typed line's index to a placed line's

ALIKE = 0.35  # unrelated lines of one language reach about 0.25
PLAINLY_ALIKE, CLEAR_LEAD = 0.6, 0.1
LENGTH_RATIO = 1.6
SHORT = 8  # characters; the width of a shorter line says too little
WIDTH_TOLERANCE = 0.25  # as a logarithm
MOST_PAIRS, MOST_CHARACTER_PAIRS = 4e6, 1e10  # a newspaper's page needs a quarter of each


def partners(typed: Sequence[str], placed: Sequence[str], widths: Sequence[float] = ()) -> Partners:
    """`widths` are the placed lines' on the image, and 0 where unknown."""
    if list(typed) == list(placed):
        return {index: index for index in range(len(typed))}
    ours, theirs = list(map(_plain, typed)), list(map(_plain, placed))
    characters = sum(map(len, ours)) * sum(map(len, theirs))
    if not characters or len(ours) * len(theirs) > MOST_PAIRS or characters > MOST_CHARACTER_PAIRS:
        return {}
    found = _by_wording(ours, theirs)
    found |= _by_width(found, ours, widths) if widths else {}
    return {own: other for own, other in found.items() if not _is_cut_or_joined(own, found, ours, theirs)}


def _plain(text: str) -> str:
    return " ".join((marks.as_written(text).strip() or text).casefold().split())


def _by_wording(ours: list[str], theirs: list[str]) -> Partners:
    """In order, apart from lines that are plainly the same: two readers can differ in order."""
    import numpy as np  # slow to import

    likeness = cdist(ours, theirs, scorer=Levenshtein.normalized_similarity, score_cutoff=ALIKE)
    own_lengths, lengths = np.array(list(map(len, ours)))[:, None], np.array(list(map(len, theirs)))
    shorter, longer = np.minimum(own_lengths, lengths), np.maximum(own_lengths, lengths)
    likeness[(shorter == 0) | (longer > LENGTH_RATIO * shorter + 2)] = 0

    found: Partners = {}
    for own, other in enumerate(likeness.argmax(axis=1).tolist()):
        best = likeness[own, other]
        rival = best if best == 1 else best - CLEAR_LEAD
        if best >= PLAINLY_ALIKE and (likeness[own] >= rival).sum() == (likeness[:, other] >= rival).sum() == 1:
            found[own] = other
    for own, other in found.items():
        likeness[own], likeness[:, other] = 0, 0
        likeness[own, other] = 2  # so that the order of the rest goes by these

    totals = np.zeros((len(ours) + 1, len(theirs) + 1))
    for own, gains in enumerate(likeness):
        totals[own + 1, 1:] = np.maximum.accumulate(np.maximum(totals[own, 1:], totals[own, :-1] + gains))
    own, other = len(ours), len(theirs)
    while own and other:
        if totals[own, other] == totals[own - 1, other]:
            own -= 1
        elif totals[own, other] == totals[own, other - 1]:
            other -= 1
        else:
            own, other = own - 1, other - 1
            found[own] = other
    return found


def _by_width(found: Partners, ours: list[str], widths: Sequence[float]) -> Partners:
    """For lines that were misread altogether: as many on both sides between two pairs, each as long as its ink."""
    measured = {own: other for own, other in found.items() if widths[other]}
    characters = sum(len(ours[own]) for own in measured) or sum(map(len, ours))
    per_character = (sum(widths[other] for other in measured.values()) or sum(widths)) / characters

    def fits(own: int, other: int) -> bool:
        expected = len(ours[own]) * per_character
        return (
            len(ours[own]) >= SHORT and widths[other] > 0 and abs(math.log(widths[other] / expected)) < WIDTH_TOLERANCE
        )

    more: Partners = {}
    taken = set(found.values())
    for (own, other), (next_own, next_other) in pairwise([(-1, -1), *sorted(found.items()), (len(ours), len(widths))]):
        between = [index for index in range(own + 1, next_own) if ours[index]], range(other + 1, next_other)
        if len(between[0]) == len(between[1]) and taken.isdisjoint(between[1]):
            fitting = {own: other for own, other in zip(*between, strict=True) if fits(own, other)}
            if 2 * len(fitting) > len(between[0]):
                more |= fitting
                taken |= set(fitting.values())
    return more


def _is_cut_or_joined(own: int, found: Partners, ours: list[str], theirs: list[str]) -> bool:
    """Then the outline is not the line's: it holds a neighbour's words too, or lacks some."""
    other = found[own]
    distance = Levenshtein.distance(ours[own], theirs[other])
    if not distance:
        return False
    for texts, index, counterpart, taken in (
        (ours, own, theirs[other], found.keys()),
        (theirs, other, ours[own], found.values()),
    ):
        for neighbour in (index - 1, index + 1):
            if 0 <= neighbour < len(texts) and neighbour not in taken:
                both = " ".join(texts[at] for at in sorted((index, neighbour)))
                holds_it = (
                    len(texts[neighbour]) >= SHORT
                    and texts[neighbour] in counterpart
                    and texts[neighbour] not in texts[index]
                )
                if holds_it or Levenshtein.distance(both, counterpart) < distance - len(texts[neighbour]) / 2:
                    return True
    return False
