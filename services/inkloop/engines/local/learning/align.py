"""Finds the text of each row from text alone, which does not always have the page's line breaks."""

import re
from itertools import accumulate, pairwise

import numpy as np
from rapidfuzz.distance import Levenshtein
from rapidfuzz.process import cdist
from scipy.optimize import linear_sum_assignment

from inkloop.engines.local.language import direction

Matches = list[tuple[int, str]]  # a row's index, and its text as it is seen

MIN_SIMILARITY = 0.35
# A reading's length over its line's. Outside this range the row is a part of the line, or holds more than it.
LENGTH_RATIOS = (0.6, 1.3)
TRUST_IN_BREAKS = 1.15  # cutting the text afresh always fits a little better than a person's own line breaks
TELLING = 8  # symbols; a shorter reading is no evidence against a line's place
LONGEST_TEXT = 20_000  # aligning takes its square
WIDTH_TOLERANCE = 0.3  # as a logarithm: how far a line's length may be from what its row's width foretells


def by_text(readings: list[str], lines: list[str]) -> Matches:
    """Rows and lines without a convincing partner are left out."""
    if not readings or not lines:
        return []
    by_line = _assigned(readings, [direction.as_seen(line) for line in lines])
    text = " ".join(lines)
    return unless_clearly_worse(readings, by_line, reflowed(readings, text))


def unless_clearly_worse(readings: list[str], trusted: Matches, other: Matches) -> Matches:
    return other if _agreement(readings, other) > TRUST_IN_BREAKS * max(_agreement(readings, trusted), 0) else trusted


def could_be(reading: str, line: str) -> bool:
    """For a line that has a place, which is believed unless the row plainly holds more, or less, or other words."""
    if len(reading) < TELLING:
        return True
    fits = LENGTH_RATIOS[0] <= len(reading) / max(len(line), 1) <= LENGTH_RATIOS[1]
    return fits and Levenshtein.normalized_similarity(reading, line) >= MIN_SIMILARITY / 2


def by_width(widths: list[int], lines: list[str]) -> Matches:
    """For a script that cannot be read yet: rows and lines in order, where their lengths agree."""
    if not widths or not lines or len(widths) * len(lines) > 250_000:
        return []
    if len(lines) < 0.6 * len(widths):
        lines = _wrapped(" ".join(lines), widths)
    expected = np.array(widths) * sum(map(len, lines)) / sum(widths)
    gains = WIDTH_TOLERANCE - np.abs(np.log((expected[:, None] + 3) / (np.array(list(map(len, lines))) + 3)))
    best = np.zeros((len(widths) + 1, len(lines) + 1))
    for row, gain in enumerate(gains):
        best[row + 1, 1:] = np.maximum.accumulate(np.maximum(best[row, 1:], best[row, :-1] + gain))
    matches, row, line = [], len(widths), len(lines)
    while row and line:
        if best[row, line] == best[row - 1, line]:
            row -= 1
        elif best[row, line] == best[row, line - 1]:
            line -= 1
        else:
            row, line = row - 1, line - 1
            matches.append((row, direction.as_seen(lines[line])))
    return [match for match in reversed(matches) if match[1]]


def _agreement(readings: list[str], matches: Matches) -> int:
    return sum(len(line) - Levenshtein.distance(readings[row], line) for row, line in matches)


def _assigned(readings: list[str], lines: list[str]) -> Matches:
    similarity = cdist(readings, lines, scorer=Levenshtein.normalized_similarity)
    ratio = np.array([len(reading) for reading in readings])[:, None] / [len(line) for line in lines]
    similarity[(similarity < MIN_SIMILARITY) | (ratio < LENGTH_RATIOS[0]) | (ratio > LENGTH_RATIOS[1])] = 0
    pairs = zip(*linear_sum_assignment(similarity, maximize=True), strict=True)
    return [(int(row), lines[line]) for row, line in pairs if similarity[row, line] > 0]


def reflowed(readings: list[str], text: str) -> Matches:
    """Cuts the text where the rows' readings end, once both are laid side by side."""
    if len(text) > LONGEST_TEXT:
        return []
    turn = direction.mirrored if direction.is_right_to_left(text) else str
    read = " ".join(map(turn, readings))
    places = np.zeros(len(read) + 1)
    for block in Levenshtein.opcodes(read, text):
        steps = block.src_end - block.src_start + 1
        places[block.src_start : block.src_end + 1] = np.linspace(block.dest_start, block.dest_end, steps)
    ends = [end - 1 for end in accumulate(len(reading) + 1 for reading in readings)]
    lines = map(turn, _cut(text, [places[end] / len(text) for end in ends]))
    return [
        (row, line)
        for row, (reading, line) in enumerate(zip(readings, lines, strict=True))
        if line and Levenshtein.normalized_similarity(reading, line) >= MIN_SIMILARITY
    ]


def _cut(text: str, shares: list[float]) -> list[str]:
    """At a space where one is near. Otherwise the word was broken over two lines."""
    spaces = np.array([0, *(space.start() for space in re.finditer(r"\s", text)), len(text)])
    cuts = [0]
    for place in (round(share * len(text)) for share in shares):
        nearest = int(spaces[np.abs(spaces - place).argmin()])
        cuts.append(max(cuts[-1], nearest if abs(nearest - place) <= 2 else place))
    return [text[start:end].strip() for start, end in pairwise(cuts)]


def _wrapped(text: str, widths: list[int]) -> list[str]:
    """Breaks the text at spaces, into the lines whose lengths best fit the rows' widths."""
    breaks = np.array([-1, *(space.start() for space in re.finditer(" ", text)), len(text)])
    if len(breaks) ** 2 * len(widths) > 5e7:
        return []
    lengths = breaks - breaks[:, None] - 1.0
    costs, choices = np.where(breaks == -1, 0, np.inf), []
    for expected in np.array(widths) * (len(text) - len(widths)) / sum(widths):
        totals = costs[:, None] + np.where(lengths >= -1, (lengths - expected) ** 2 / (expected + 3), np.inf)
        choices.append(totals.argmin(axis=0))
        costs = totals.min(axis=0)
    ends = [len(breaks) - 1]
    for choice in reversed(choices):
        ends.append(choice[ends[-1]])
    return [text[start + 1 : end] for start, end in pairwise(breaks[ends[::-1]])]
