"""Straightens a page: `across` stays the same down a column, and `down` along a row, however the leaf curves."""

import numpy as np
from scipy import ndimage

from inkloop.engines.local.arrays import Floats
from inkloop.engines.local.tables.ruling import Ruling

SLOPES = np.linspace(-0.08, 0.08, 81)
STEPS = 33, 9  # of the grid on which slopes are averaged
REACH = 0.08, 0.25  # of the page's width and height, over which that is done
CLEARLY = 1.4  # times as many pieces must line up across a fold, for one page to be taken as lower
WRITING = 0.15  # how much a line of writing says beside a rule as long, since a hand drifts


class Axes:
    def __init__(self, ruling: Ruling) -> None:
        self.size, self.middle = np.array(ruling.size, float), ruling.size[1] / 2
        skew = _skew(ruling)
        self._rises = _rises(ruling, skew)
        self._fold = self._step = 0.0
        if ruling.pieces and ruling.size[0] > ruling.size[1]:
            self._fold, self._step = _fold(ruling, self.down(*_middles(ruling)))
        x0, y0, x1, y1, inked = ruling.upright.T
        long = inked > 0.5 * inked.max(initial=0)
        leans = ((x1 - x0) / (y1 - y0))[long]
        xs = x0[long] + leans * (self.middle - y0[long])
        self._leans = (np.sort(xs), leans[np.argsort(xs)]) if long.any() else (np.zeros(1), np.array([-skew]))

    def across(self, xs: Floats, ys: Floats) -> Floats:
        roughly = xs - np.interp(xs, *self._leans) * (ys - self.middle)
        return np.asarray(xs - np.interp(roughly, *self._leans) * (ys - self.middle))

    def down(self, xs: Floats, ys: Floats) -> Floats:
        places = np.array([xs, ys]) / self.size[:, None] * (np.array(STEPS)[:, None] - 1)
        rises = ndimage.map_coordinates(self._rises, places, order=1, mode="nearest")
        return np.asarray(ys - rises - self._step * (xs > self._fold))

    def points(self, across: Floats, down: Floats) -> Floats:
        """The inverse of both."""
        xs, ys = across, down
        for _ in range(3):
            xs = across + np.interp(across, *self._leans) * (ys - self.middle)
            ys = ys + down - self.down(xs, ys)
        return np.column_stack([xs, ys])


def _middles(ruling: Ruling) -> Floats:
    return np.array([(piece.xs.mean(), piece.ys.mean()) for piece in ruling.pieces]).T


def _fold(ruling: Ruling, downs: Floats) -> tuple[float, float]:
    """Where a spread folds, and how much lower its right page was bound or laid than its left."""
    is_written = ~np.array(ruling.is_mark)
    lefts, rights = np.array([(piece.left, piece.right) for piece in ruling.pieces])[is_written].T
    downs, height = downs[is_written], ruling.line_height
    steps, best = np.linspace(-1.5, 1.5, 31) * height, (0.0, 0.0, 0.0)
    for x in np.linspace(0.42, 0.58, 17) * ruling.size[0]:
        if ((lefts < x) & (x < rights)).sum() <= 2:
            apart = (downs[lefts >= x] - downs[rights <= x, None]).ravel()
            apart = apart[np.abs(apart) < 2 * height]
            pairs = np.exp(-(((apart - steps[:, None]) / (0.25 * height)) ** 2)).sum(axis=1)
            # Even rows also line up one row further on.
            pairs *= 1 - 0.15 * np.abs(steps) / height
            if len(apart) > 20 and pairs.max() > max(CLEARLY * pairs[len(steps) // 2], best[0]):
                best = pairs.max(), x, steps[pairs.argmax()]
    return float(best[1]), float(best[2])


def _skew(ruling: Ruling) -> float:
    """The slope at which most pieces stand in rows."""
    if len(ruling.pieces) < 2:
        return 0
    xs, ys = _middles(ruling)
    apart = np.abs(xs[:, None] - xs)
    first, second = np.nonzero(np.triu(np.abs(ys[:, None] - ys) < SLOPES[-1] * apart + ruling.line_height, 1))
    runs, rises = xs[second] - xs[first], ys[second] - ys[first]
    # Far pieces also line up with the next row, at a wrong slope.
    weights = np.exp(-np.abs(runs) / (15 * ruling.line_height))
    scores = [weights @ np.exp(-(((rises - slope * runs) / (0.25 * ruling.line_height)) ** 2)) for slope in SLOPES]
    return float(SLOPES[np.argmax(scores * (1 - np.abs(SLOPES)) - np.abs(SLOPES))])


def _rises(ruling: Ruling, skew: float) -> Floats:
    """For each point of the grid, how far a row through it has fallen since the page's middle."""
    written = [
        (piece.xs[at], piece.ys[at], piece.xs[at + 1], piece.ys[at + 1])
        for piece in ruling.pieces
        if piece.ys[0] != piece.ys[-1] and piece.width > 5 * piece.height
        for at in range(len(piece.xs) - 1)
        if piece.xs[at + 1] - piece.xs[at] > piece.height
    ]
    x0, y0, x1, y1 = np.vstack([ruling.level, np.reshape(written, (-1, 4))]).T
    weights = (x1 - x0) / ruling.line_height * np.r_[np.ones(len(ruling.level)), np.full(len(written), WRITING)]
    slopes = ((y1 - y0) / (x1 - x0)).clip(skew - 0.06, skew + 0.06)
    near_x, near_y = (
        np.exp(-(((np.linspace(0, side, steps)[:, None] - middles) / (reach * side)) ** 2))
        for side, steps, reach, middles in zip(ruling.size, STEPS, REACH, ((x0 + x1) / 2, (y0 + y1) / 2), strict=True)
    )
    prior = 5  # heights of a rule
    local = (near_x * weights * slopes @ near_y.T + prior * skew) / (near_x * weights @ near_y.T + prior)
    rises = (local.cumsum(axis=0) - local / 2) * ruling.size[0] / (STEPS[0] - 1)
    return np.asarray(rises - rises[STEPS[0] // 2])
