"""Finds the row that each confirmed line transcribes. People give only text and line breaks, never boxes."""

import numpy as np
from rapidfuzz.distance import Levenshtein
from rapidfuzz.process import cdist
from scipy.optimize import linear_sum_assignment

MIN_SIMILARITY = 0.35
# A reading's length over its line's. Outside this range the row is a part of the line, or holds more than it.
LENGTH_RATIOS = (0.6, 1.3)


def match(readings: list[str], lines: list[str]) -> list[tuple[int, str]]:
    """Pairs of a row's index and its line. Rows and lines without a convincing partner are left out."""
    if not readings or not lines:
        return []
    similarity = cdist(readings, lines, scorer=Levenshtein.normalized_similarity)
    ratio = np.array([len(reading) for reading in readings])[:, None] / [len(line) for line in lines]
    similarity[(similarity < MIN_SIMILARITY) | (ratio < LENGTH_RATIOS[0]) | (ratio > LENGTH_RATIOS[1])] = 0
    pairs = zip(*linear_sum_assignment(similarity, maximize=True), strict=True)
    return [(int(row), lines[line]) for row, line in pairs if similarity[row, line] > 0]
