"""Makes a register's fragments into the pieces that are read: none over a clear rule, and no short cell left out."""

from dataclasses import replace
from itertools import pairwise

import cv2
import numpy as np
from scipy import ndimage

from inkloop.engines.local.arrays import Floats, Pixels
from inkloop.engines.local.layout import reading_order
from inkloop.engines.local.layout.detect import Fragment
from inkloop.engines.local.tables.rules import LINE, Rules, covered, usual_height

# In heights of a line.
STACK = 1.8  # a short fragment that is higher holds the cells of several rows
LOWEST = 0.85  # a dash or a ditto keeps the scale of the writing
CLEAR = 0.3  # the gap in the ink at a rule, where two cells do not touch
MARGINS = 0.2, 0.35  # the detector stops short of opening strokes and full stops
SMALLEST_MARK = 0.012  # squared

INK, DARK_MARK = 0.45, 0.7  # of the darkness of the page's strokes


def pieces_of(fragments: list[Fragment], rules: Rules) -> tuple[list[Fragment], list[bool]]:
    """And which of them are marks that the detector passed over. Those may be only specks."""
    height = usual_height(fragments)
    written = rules.darkness[covered(rules.darkness, rules.scale, fragments, 1) > 0]
    stroke = max(float(np.percentile(written, 95)) if written.size else 0, 20)
    ink = (rules.darkness > INK * stroke).astype(np.uint8)
    level = [
        found
        for found in fragments
        if found.height < STACK * height or found.width > min(1.5 * found.height, 3 * height)
    ]
    pieces = [piece for fragment in _joined(level, rules) for piece in _cut_at_rules(fragment, rules, ink)]
    pieces = [replace(piece, height=max(piece.height, LOWEST * height)) for piece in pieces]
    pieces = [piece for row in reading_order.chain(pieces) for piece in _with_margins(row, rules)]
    marks = _missed(pieces, fragments, rules, ink, stroke)
    return pieces + marks, [False] * len(pieces) + [True] * len(marks)


def _inked(piece: Fragment, ink: Pixels, scale: float, count: int) -> Pixels:
    """For each of `count` steps along it, whether the middle of its band has ink."""
    width = max(round(piece.width * scale), count)
    xs = np.linspace(piece.left, piece.right, width)
    ys = np.interp(xs, piece.xs, piece.ys) + np.linspace(-0.3, 0.3, LINE)[:, None] * piece.height
    rows, columns = ((at * scale).astype(int).clip(0, side - 1) for at, side in zip((ys, xs), ink.shape, strict=True))
    return np.maximum.reduceat(ink[rows, columns].max(axis=0), np.arange(count) * width // count) > 0


def between(fragment: Fragment, left: float, right: float) -> Fragment:
    xs = np.array([left, *fragment.xs[(left < fragment.xs) & (fragment.xs < right)], right])
    return Fragment(xs, np.interp(xs, fragment.xs, fragment.ys), fragment.height)


def _joined(fragments: list[Fragment], rules: Rules) -> list[Fragment]:
    """The detector breaks a pale line anywhere, even within a word."""
    joined: list[Fragment] = []
    for row in reading_order.chain(fragments):
        joined.append(row[0])
        for fragment in row[1:]:
            last, seam = joined[-1], (joined[-1].right + fragment.left) / 2
            at_rule = (np.abs(rules.crossings(fragment.ys[0]) - seam) < 0.7 * fragment.height).any()
            if fragment.left > last.right or at_rule or not last.left < seam < fragment.right:
                joined.append(fragment)
                continue
            first, second = between(last, last.left, seam), between(fragment, seam, fragment.right)
            height = float(np.average([first.height, second.height], weights=[first.width, second.width]))
            joined[-1] = Fragment(np.r_[first.xs, second.xs[1:]], np.r_[first.ys, second.ys[1:]], height)
    return joined


def _cut_at_rules(fragment: Fragment, rules: Rules, ink: Pixels) -> list[Fragment]:
    """A word that is written through a rule stays whole."""
    count = max(round(fragment.width * rules.scale), 2)
    xs = np.linspace(fragment.left, fragment.right, count)
    has_ink = _inked(fragment, ink, rules.scale, count)
    cuts = []
    for x in rules.crossings(float(fragment.ys.mean())):
        before, after = xs[has_ink & (xs < x)].max(initial=-np.inf), xs[has_ink & (xs > x)].min(initial=np.inf)
        if fragment.left < x < fragment.right and after - before > CLEAR * LINE / rules.scale:
            cuts.append(float(x))
    if not cuts:
        return [fragment]
    spans = [
        (left, right, xs[has_ink & (left < xs) & (xs < right)]) for left, right in pairwise([xs[0], *cuts, xs[-1]])
    ]
    margin = fragment.height / 3
    return [
        between(fragment, max(left, own[0] - margin), min(right, own[-1] + margin))
        for left, right, own in spans
        if len(own) > 2
    ]


def _missed(pieces: list[Fragment], found: list[Fragment], rules: Rules, ink: Pixels, stroke: float) -> list[Fragment]:
    """Single figures, dittos and dashes that stand by themselves, among the writing that the detector did find."""
    strokes, count = ndimage.label(ink, np.ones((3, 3)))
    taken = covered(ink, rules.scale, pieces, 1)
    sizes = np.bincount(strokes.ravel(), minlength=count + 1)
    is_free = (np.bincount(strokes[taken > 0], minlength=count + 1) <= 0.1 * sizes) & (sizes > 3)
    is_free[0] = False
    free = is_free[strokes].astype(np.uint8)
    near = cv2.dilate(free, np.ones((LINE // 8, LINE // 2 + 1), np.uint8))
    marks, _ = ndimage.label(near > cv2.dilate(rules.on_upright, np.ones((3, 3), np.uint8)))

    corners = np.vstack([reading_order.outline([fragment]) for fragment in found]) * rules.scale
    low, high = corners.min(axis=0) - (3 * LINE, 0), corners.max(axis=0) + np.array([3 * LINE, LINE])
    rule_ends = rules.level.reshape(-1, 2) * rules.scale
    missed = []
    for label, (down, across) in enumerate(ndimage.find_objects(marks), start=1):
        own = (marks[down, across] == label) & (free[down, across] > 0)
        ys, xs = np.nonzero(own)
        if len(xs) < SMALLEST_MARK * LINE**2 or rules.darkness[down, across][own].max() < DARK_MARK * stroke:
            continue
        width, height = np.ptp(xs) + 1, np.ptp(ys) + 1
        centre = np.array([across.start + xs.min() + width / 2, down.start + ys.min() + height / 2])
        is_flat = height < LINE / 4 and width > 2 * height
        ends_a_rule = (np.abs(rule_ends - centre) < (4 * LINE, LINE / 4)).all(axis=1).any()
        if height > STACK * LINE or max(width, height) < LINE / 6 or (is_flat and (ends_a_rule or width > 2 * LINE)):
            continue
        if (low < centre).all() and (centre < high).all():
            x, y = centre / rules.scale
            reach = (width / 2 + LINE / 3) / rules.scale
            mark = Fragment(np.array([x - reach, x + reach]), np.full(2, y), LINE / rules.scale)
            if not any(_touches(mark, piece, rules) for piece in pieces):
                missed.append(mark)
    return missed


def _touches(mark: Fragment, piece: Fragment, rules: Rules) -> bool:
    """Then it is a flourish, an accent or a dotted leader."""
    if mark.left > piece.right or mark.right < piece.left:
        return False
    x, y = float(mark.xs.mean()), float(mark.ys[0])
    if abs(np.interp(x, piece.xs, piece.ys) - y) > 0.6 * piece.height:
        return False
    crossings = rules.crossings(y)
    return bool(
        np.searchsorted(crossings, x) == np.searchsorted(crossings, np.clip(x, piece.left + 2, piece.right - 2))
    )


def _with_margins(row: list[Fragment], rules: Rules) -> list[Fragment]:
    """Neighbours meet halfway at most, so that no letter is seen twice, and no margin reaches over a rule."""
    seams = [-np.inf, *((first.right + second.left) / 2 for first, second in pairwise(row)), np.inf]
    pieces = []
    for piece, (start, stop) in zip(row, pairwise(seams), strict=True):
        stops: Floats = rules.crossings(float(piece.ys.mean()))
        left = stops[stops <= piece.left + 1].max(initial=max(start, piece.left - MARGINS[0] * piece.height))
        right = stops[stops >= piece.right - 1].min(initial=min(stop, piece.right + MARGINS[1] * piece.height))
        if right - left > piece.height / 4:
            pieces.append(between(piece, float(left), float(right)))
    return pieces
