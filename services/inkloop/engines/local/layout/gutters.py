"""Divides the fragments that the detector joined across a narrow gutter, a ruled line or a margin."""

from itertools import pairwise

import cv2
import numpy as np
from scipy import ndimage

from inkloop.engines.local.arrays import Pixels
from inkloop.engines.local.layout import columns, reading_order
from inkloop.engines.local.layout.detect import Fragment
from inkloop.engines.local.layout.strips import INK, PAPER, cut_strip, levelled

HEIGHT = 24  # at which a fragment's ink is looked at
RULE = 0.9  # of that height is inked by a line that is ruled through it
THAN_A_SPACE = 1.25  # a gutter is wider than the usual space between words
NARROWEST = 0.2  # in heights: anything less lies between letters
DARK = (PAPER + INK) / 2 + 25

Gap = tuple[float, float]


def divided(grey: Pixels, fragments: list[Fragment]) -> list[Fragment]:
    """A fragment is cut only where it has a wide gap, and a channel runs down the page through that gap."""
    gaps = [_gaps(grey, fragment) for fragment in fragments]
    widths = [right - left for found in gaps for left, right in found]
    if not widths:
        return fragments
    least = THAN_A_SPACE * np.median(widths)
    gaps = [[gap for gap in found if gap[1] - gap[0] > least] for found in gaps]
    slope = reading_order.slope_of(fragments)
    pieces = [piece for fragment, found in zip(fragments, gaps, strict=True) for piece in _cut(fragment, found)]
    channels = columns.channels(pieces, slope)

    def is_in_a_channel(gap: Gap, fragment: Fragment) -> bool:
        shift = slope * fragment.ys.mean()
        return any(gap[0] < x - shift < gap[1] for x in channels)

    cut = [
        _cut(fragment, [gap for gap in found if is_in_a_channel(gap, fragment)])
        for fragment, found in zip(fragments, gaps, strict=True)
    ]
    pieces = [piece for its in cut for piece in its]
    return [piece for its in cut for piece in its if len(its) == 1 or not _repeats_another(piece, pieces)]


def _repeats_another(piece: Fragment, others: list[Fragment]) -> bool:
    """A fragment that reached across the gutter took the first letter of the line there with it."""
    x, y = piece.xs.mean(), piece.ys.mean()
    return any(other.width > piece.width and other.holds(x, y) for other in others)


def _gaps(grey: Pixels, fragment: Fragment) -> list[Gap]:
    is_ink = levelled(cut_strip(grey, [fragment], HEIGHT)[0]) < DARK
    is_rule = cv2.dilate((is_ink.mean(axis=0) > RULE).astype(np.uint8)[None], np.ones((1, 3)))[0] > 0
    runs, _ = ndimage.label(is_rule | ~is_ink[HEIGHT // 4 : -HEIGHT // 5].any(axis=0))
    step = fragment.width / len(runs)
    return [
        (fragment.left + run.start * step, fragment.left + run.stop * step)
        for (run,) in ndimage.find_objects(runs)
        if run.start > 0 and run.stop < len(runs) and run.stop - run.start > NARROWEST * HEIGHT
    ]


def _cut(fragment: Fragment, gaps: list[Gap]) -> list[Fragment]:
    """Each piece keeps a margin, as the detector's own fragments have, but short of a rule in the gap's middle."""
    if not gaps:
        return [fragment]
    ends = [fragment.left]
    for left, right in gaps:
        margin = min(fragment.height / 4, (right - left) / 3)
        ends += [left + margin, right - margin]
    pieces = []
    for left, right in list(pairwise([*ends, fragment.right]))[::2]:
        xs = np.array([left, *fragment.xs[(left < fragment.xs) & (fragment.xs < right)], right])
        pieces.append(Fragment(xs, np.interp(xs, fragment.xs, fragment.ys), fragment.height))
    return pieces
