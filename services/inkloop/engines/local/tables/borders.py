"""Puts the borders of one table, or of two side by side, where rules, channels, text and verified pages agree best."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from scipy import ndimage

from inkloop.engines.local.arrays import Floats
from inkloop.engines.local.tables.form import Shape
from inkloop.engines.local.tables.profile import Profile

# All scores are in one unit, roughly that of a logarithm of odds.
RULE, CHANNEL, CROSSING, DRAWN = 6, 4, 5, 9
VOTE, LEFT_OUT = 0.3, 0.2  # for each symbol
EMPTY, MISCOUNTED = 5, 0.05
NEWER = 1.5  # the lead of a verified page over the one before it
NARROWEST = 0.6  # heights
ALIKE, ALIKE_IF_COUNTED = 0.7, 0.4  # the correlation between the halves of a page with two tables

Borders = list[Floats]  # for each table, how far across its edges and the borders between them lie


@dataclass(frozen=True)
class Fit:
    score: float
    tables: Borders


@dataclass(frozen=True)
class Wanted:
    """The scores of one table."""

    borders: Sequence[Floats]  # for each border, by step
    columns: Sequence[Floats]  # for each column, by the steps of its left and its right border


def unaided(profile: Profile, count: int) -> Borders:
    """With no count, as many columns as there are."""
    found, likeness = _count(profile), _likeness_of_halves(profile)
    if count:
        is_double = likeness > ALIKE_IF_COUNTED and found > 1.5 * count
    else:
        is_double = likeness > ALIKE and found >= 4
        count = found // 2 if is_double else found
    wanted = Wanted(_evidence(profile, count), [_room(profile) + _emptiness(profile)] * count)
    return _best(profile, [wanted] * (2 if is_double else 1)).tables


def like(profile: Profile, pages: Sequence[Sequence[Shape]], votes: Floats) -> Borders:
    """As on one of some verified pages, the latest first, but shifted and scaled."""
    texts = _texts(profile, votes / 2)  # they are of other pages' text
    fits = []
    for age, shapes in enumerate(pages):
        others = [[shape] for shape in shapes] if len(shapes) > 1 else [[*shapes, *shapes]]
        for tables in (shapes, *others):
            resolution = profile.ink.ruling.size[1] / shapes[0].page_height
            for scale in (1, resolution) if abs(resolution - 1) > 0.04 else (1,):
                fit = _best(profile, [_shaped(profile, shape, scale, texts) for shape in tables])
                fits.append((fit.score - NEWER * age - (tables is not shapes), fit, tables, scale))
    _, fit, tables, scale = max(fits, key=lambda tried: tried[0])
    ratios = np.concatenate([np.diff(found) / shape.widths for found, shape in zip(fit.tables, tables, strict=True)])
    if len(ratios) > 2 and abs((ratio := float(np.median(ratios))) / scale - 1) > 0.02:
        scaled = _best(profile, [_shaped(profile, shape, ratio, texts) for shape in tables])
        fit = max(fit, scaled, key=lambda tried: tried.score)
    return fit.tables


def by_text(profile: Profile, votes: Floats, lengths: Sequence[int], drawn: Sequence[float], trust: float) -> Borders:
    """On a verified page, whose columns have so many symbols. `trust` weighs its channels."""
    evidence = _evidence(profile, len(lengths), trust)
    for across in drawn:
        at = profile.nearest(across)
        profile.places[at] = across
        for scores in evidence:
            scores[at] = DRAWN - RULE
    columns = [
        text + _emptiness(profile) * min(length / 10, 0.5)
        for text, length in zip(_texts(profile, votes), lengths, strict=True)
    ]
    # Borders that are drawn score above nothing, which must not speak for a second table.
    single, double = (_best(profile, [Wanted(evidence, columns)] * times) for times in (1, 2))
    if double.score - (DRAWN - RULE) * len(evidence) * bool(drawn) > single.score + RULE:
        return double.tables
    inside = profile.symbols - profile.symbols[:, None]
    share = min(profile.symbols[-1] / max(sum(lengths), 1), 1)
    counted = [own - MISCOUNTED * np.abs(inside - share * length) for own, length in zip(columns, lengths, strict=True)]
    return _best(profile, [Wanted(evidence, counted)]).tables


def shape_of(profile: Profile, borders: Floats) -> Shape:
    rules = profile.places[profile.ruled > 0.5]
    ruled = [bool((np.abs(rules - border) < profile.height / 3).any()) for border in borders]
    crossed = [float(profile.crossed[profile.nearest(border)]) for border in borders]
    widths = np.diff(borders).clip(min=1).tolist()
    return Shape(widths=widths, ruled=ruled, crossed=crossed, page_height=profile.ink.ruling.size[1])


def _evidence(profile: Profile, count: int, trust: float = 1) -> list[Floats]:
    crossing = CROSSING * profile.crossed * (1 - 0.7 * profile.ruled)
    inner = RULE * (profile.ruled - 1) + trust * (CHANNEL * profile.channels - crossing)
    # A table's edges need no rule, and keep close to its writing.
    reach = ndimage.distance_transform_edt(profile.cover < min(2, profile.cover.max())) * profile.step / profile.height
    outer = RULE / 2 * (profile.ruled - 1) - crossing - np.interp(reach, (0, 1, 5, 50), (0.3, 0, 3, 6))
    return [outer.copy(), *(inner.copy() for _ in range(count - 1)), outer.copy()]


def _room(profile: Profile) -> Floats:
    """A page may have less room than its columns need. They are then narrow, but still in order."""
    widths = profile.places - profile.places[:, None]
    return np.where(widths >= NARROWEST * profile.height, 0, np.where(widths >= 0, -30, -np.inf))


def _emptiness(profile: Profile) -> Floats:
    return np.interp(profile.all_symbols - profile.all_symbols[:, None], (0, 3), (-EMPTY, 0))


def _texts(profile: Profile, votes: Floats) -> list[Floats]:
    room = _room(profile)
    return [VOTE * (sums - sums[:, None]) + room for sums in votes.T]


def _shaped(profile: Profile, shape: Shape, scale: float, texts: list[Floats]) -> Wanted:
    borders = []
    for is_ruled, crossed in zip(shape.ruled, shape.crossed, strict=True):
        crossing = CROSSING * (profile.crossed - crossed).clip(min=0)
        borders.append(RULE * (profile.ruled - 1) - crossing * (1 - 0.7 * profile.ruled) if is_ruled else -crossing)
    widths, columns = profile.places - profile.places[:, None], []
    for index, (width, text) in enumerate(zip(shape.widths, texts, strict=True)):
        is_open = (index == 0 and not shape.ruled[0]) or (index == len(texts) - 1 and not shape.ruled[-1])
        slack = (0.3 * profile.height + 0.03 * scale * width) * (6 if is_open else 1)
        columns.append(text - np.abs(widths - scale * width) / slack)
    return Wanted(borders, columns)


def _best(profile: Profile, tables: Sequence[Wanted]) -> Fit:
    """Dynamic programming, from the left. Writing that lies outside every table counts against them."""
    outside = LEFT_OUT * profile.symbols
    between = np.where(profile.places >= profile.places[:, None], outside[:, None] - outside, -np.inf)
    scores, choices = -outside, []
    for index, table in enumerate(tables):
        for column, border in zip([between if index else None, *table.columns], table.borders, strict=True):
            if column is not None:
                totals = scores[:, None] + column
                choices.append(totals.argmax(axis=0))
                scores = totals[choices[-1], np.arange(len(scores))]
            scores = scores + border
    scores = scores + outside - outside[-1]
    steps = [int(scores.argmax())]
    for choice in reversed(choices):
        steps.append(int(choice[steps[-1]]))
    return Fit(float(scores.max()), np.split(profile.places[steps[::-1]], len(tables)))


def _count(profile: Profile) -> int:
    """Of the stretches between rules and channels that hold writing. A ruled table's channels are only spaces."""
    symbols, is_ruled = profile.all_symbols, profile.ruled > 0.5
    inner_rules = (is_ruled & (symbols > 0.03 * symbols[-1]) & (symbols < 0.97 * symbols[-1])).sum()
    is_border = is_ruled | (profile.channels > (0.5 if inner_rules < 2 else 1))
    sums = [0, *symbols[is_border], symbols[-1]]
    least = max(3, 0.004 * symbols[-1])
    return max(sum(after - before >= least for before, after in pairwise(sums)), 1)


def _likeness_of_halves(profile: Profile) -> float:
    """How well the right half of the page repeats the rules and the writing of the left."""
    half, best = len(profile.places) // 2, 0.0
    if min(profile.symbols[half], profile.symbols[-1] - profile.symbols[half]) < 0.02 * profile.symbols[-1] + 1:
        return 0
    signs = [ndimage.gaussian_filter1d(np.sqrt(profile.cover), 1)]
    if (profile.ruled > 0.5).sum() >= 4:
        signs.append(ndimage.gaussian_filter1d(profile.ruled, 1.5))
    for shift in range(round(0.75 * half), round(1.15 * half)):
        halves = [(sign[: min(shift, len(sign) - shift)], sign[shift : 2 * shift]) for sign in signs]
        if all(left.std() and right.std() for left, right in halves):
            best = max(best, float(np.mean([np.corrcoef(left, right)[0, 1] for left, right in halves])))
    return best
