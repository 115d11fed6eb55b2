"""Joins a table's bands into entries, with a semi-Markov conditional random field.

An entry scores by how its first band looks, and by how many lines it has in each column. The weights begin at what
holds for most registers, and verified pages move them.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import groupby, pairwise

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize

from inkloop.engines.local.arrays import Floats, Integers
from inkloop.engines.local.tables.cells import Band

MOST_BANDS = 60  # in one entry
COUNTS = 4  # a cell has no line, one, two or more
SIGNS = {
    "always": -3.0,
    "in the first column": 3.0,
    "columns filled": 3.0,
    "columns passed over": -2.5,
    "columns that resume": 2.0,
    "runs on, where entries stand clear": -5.0,
    "gap": 1.5,
    "hardly a gap": -3.0,
    "wide gap": 0.5,
    "rule, where some bands have none": 3.5,
    "no rule, where others have one": -4.0,
    "rule": 2.0,
    "short rule": 0.5,
}
FIRST_COLUMN, FIGURES = (-1.5, 1, -1, -1), (0, 0, -3, -5)  # by the number of lines
RARITY = 0.6  # times the logarithm of how seldom a column had so many lines
ODD = 0.05  # of the entries
FREEDOM = 2.0  # how far a weight is expected to move

Entry = tuple[int, int]  # its first band, and the one after its last


@dataclass(frozen=True)
class Evidence:
    signs: Floats  # for each band, what may show that an entry begins with it
    counts: Integers  # for each band, number of bands from it on, and column: how many lines those have
    usual: Floats  # the weights before any learning

    @classmethod
    def of(cls, bands: Sequence[Band], count: int, ruled: Floats, height: float) -> "Evidence":
        """`ruled` is the share of the table's width that is ruled above each band."""
        lines, sure = np.zeros((2, len(bands), count), int)
        texts = [""] * count
        for index, band in enumerate(bands):
            for line in band.lines:
                lines[index, line.column] += 1
                sure[index, line.column] += not line.is_mark or line.text.isalnum()
                texts[line.column] += line.text
        filled, downs = lines > 0, np.array([band.down for band in bands]) / height
        used = (sure > 0).sum(axis=0)
        first = int(np.argmax(used >= min(max(0.3 * np.median(used[used > 0]), 2), used.max()))) if used.any() else 0
        gaps = np.diff(downs, prepend=downs[0] - 1.5).clip(min=0.1)
        last_seen = np.maximum.accumulate(np.where(filled, downs[:, None], -np.inf))
        resumes = filled & (downs[:, None] - np.vstack([np.full(count, -np.inf), last_seen[:-1]]) > 1.6)
        widest = max(np.percentile(filled.sum(axis=1), 90), 1)
        resumed = (resumes.sum(axis=1) / widest).clip(max=1)
        is_ruled = (ruled[1:] > 0.5).sum() >= 2 and (ruled[1:] > 0.5).mean() < 0.8
        signs = [
            np.ones(len(bands)),
            filled[:, first],
            (filled.sum(axis=1) / widest).clip(max=1),
            (filled.argmax(axis=1) - first).clip(min=0) / count,
            resumed,
            _stand_clear(filled, resumed) * (resumed < 0.3),
            np.log(gaps / np.median(gaps)).clip(-1, 1),
            gaps < 0.6,
            gaps > 1.5,
            is_ruled * (2 * ruled).clip(max=1),
            is_ruled * (ruled < 0.2),
            ruled,
            ruled > 0,
        ]
        before = np.vstack([np.zeros(count), filled[:-1]])

        sums = np.vstack([np.zeros(count, int), lines.cumsum(axis=0)])
        ends = (np.arange(len(bands))[:, None] + np.arange(1, min(MOST_BANDS, len(bands)) + 1)).clip(max=len(bands))
        counts = sums[ends] - sums[:-1, None]
        by_lines = np.array(
            [FIGURES if 2 * sum(map(str.isdigit, text)) > len(text) else (0,) * COUNTS for text in texts], float
        )
        by_lines[first] += FIRST_COLUMN
        usual = np.concatenate([list(SIGNS.values()), np.zeros(2 * count), by_lines.ravel()])
        return cls(np.column_stack([*signs, filled, before]), counts, usual)

    @cached_property
    def kinds(self) -> Integers:
        """As `counts`, but as indices of the weights for lines."""
        return np.asarray(self.counts.clip(max=COUNTS - 1) + COUNTS * np.arange(self.counts.shape[2]))

    @cached_property
    def times(self) -> Integers:
        """How often those weights count. The last counts for every further line, or a whole page could be one entry."""
        return (self.counts - COUNTS + 2).clip(min=1)

    def scores(self, learned: Floats) -> Floats:
        """For each band, and each length of an entry that begins with it."""
        for_signs, for_lines = np.split(self.usual + learned, [self.signs.shape[1]])
        return np.asarray((self.signs @ for_signs)[:, None] + (for_lines[self.kinds] * self.times).sum(axis=2))

    def tally(self, shares: Floats) -> Floats:
        """How much each weight counts, in entries that are taken with these shares."""
        each = shares[:, :, None] * self.times
        by_lines = np.bincount(self.kinds.ravel(), each.ravel(), len(self.usual) - self.signs.shape[1])
        return np.concatenate([shares.sum(axis=1) @ self.signs, by_lines])

    def kinds_of(self, entry: Entry) -> Integers:
        return np.asarray(self.kinds[entry[0], entry[1] - entry[0] - 1])


def _stand_clear(filled: NDArray[np.bool], resumed: Floats) -> bool:
    """Whether most columns begin afresh every few bands, and then thin out, as where cells hold several lines."""
    starts = np.flatnonzero(resumed >= 0.5)
    if len(starts) < 3 or not 2 <= np.median(np.diff(starts)) <= 8:
        return False
    # Where entries of one line follow one another, the band after a start is as full as it is.
    widths = filled.sum(axis=1)
    return bool(np.median(widths[starts[:-1] + 1] / widths[starts[:-1]]) < 0.85)


def find(evidence: Evidence, learned: Sequence[float]) -> list[Entry]:
    scores = evidence.scores(np.array(learned) if len(learned) == len(evidence.usual) else np.zeros(1))
    count, longest = scores.shape
    best, lengths = np.r_[np.zeros(count + 1), np.full(longest, -np.inf)], np.zeros(count, int)
    for start in reversed(range(count)):
        totals = scores[start] + best[start + 1 : start + 1 + longest]
        best[start], lengths[start] = totals.max(), totals.argmax() + 1
    starts = [0]
    while starts[-1] < count:
        starts.append(starts[-1] + int(lengths[starts[-1]]))
    return list(pairwise(starts))


def learn(tables: Sequence[tuple[Evidence, Sequence[Entry]]]) -> list[float]:
    """What to add to the usual weights, so that these tables' entries become likeliest."""
    tables = [(evidence, own) for evidence, own in tables if all(end - start <= MOST_BANDS for start, end in own)]
    if not tables:
        return []

    # A few pages may be told apart by their gaps alone. That a column never had two lines must count all the same.
    kinds = np.array([evidence.kinds_of(entry) for evidence, own in tables for entry in own])
    seen = np.bincount(kinds.ravel(), minlength=COUNTS * kinds.shape[1]).reshape(-1, COUNTS)
    rarity = RARITY * np.log((seen + 0.5) / (seen.max(axis=1, keepdims=True) + 0.5)) * (np.arange(COUNTS) > 1)
    expected = np.concatenate([np.zeros(tables[0][0].signs.shape[1]), rarity.ravel()])
    has_several = (kinds % COUNTS > 1).mean(axis=0) > ODD
    tables = [run for evidence, own in tables for run in _without_odd(evidence, own, has_several)]

    def loss(learned: Floats) -> tuple[float, Floats]:
        moved = learned - expected
        total, gradient = moved @ moved / (2 * FREEDOM**2), moved / FREEDOM**2
        for evidence, entries in tables:
            scores = evidence.scores(learned)
            everything, shares = _shares(scores)
            for start, end in entries:
                shares[start, end - start - 1] -= 1
                total -= scores[start, end - start - 1]
            total, gradient = total + everything, gradient + evidence.tally(shares)
        return float(total), gradient

    fitted = minimize(loss, expected, jac=True, method="L-BFGS-B", options={"maxiter": 25})
    return [round(weight, 3) for weight in fitted.x.tolist()]


def _without_odd(
    evidence: Evidence, entries: Sequence[Entry], has_several: NDArray[np.bool]
) -> Iterator[tuple[Evidence, list[Entry]]]:
    """An entry with several lines where hardly any has them is mostly two, and would teach that gaps alone count."""
    for is_usual, group in groupby(entries, lambda entry: has_several[evidence.kinds_of(entry) % COUNTS > 1].all()):
        if is_usual:
            run = list(group)
            first, last = run[0][0], run[-1][1]
            part = replace(
                evidence, signs=evidence.signs[first:last], counts=evidence.counts[first:last, : last - first]
            )
            yield part, [(start - first, end - first) for start, end in run]


def _shares(scores: Floats) -> tuple[float, Floats]:
    """The logarithm of the sum over all ways to divide the bands, and each possible entry's probability."""
    count, longest = scores.shape
    before, after = np.full((2, count + 1 + longest), -np.inf)
    before[0] = after[count] = 0
    for start in range(count):
        reached = before[start + 1 : start + 1 + longest]
        np.logaddexp(reached, before[start] + scores[start], out=reached)
        back = count - 1 - start
        after[back] = np.logaddexp.reduce(scores[back] + after[back + 1 : back + 1 + longest])
    following = np.lib.stride_tricks.sliding_window_view(after[1:], longest)[:count]
    return float(after[0]), np.exp(before[:count, None] + scores + following - after[0])
