"""Finds the writing that a person's stroke or outline means, as a band like the detector's own."""

from collections.abc import Sequence
from dataclasses import replace

import cv2
import numpy as np
from scipy import ndimage

from inkloop.core.layout import Line, Point
from inkloop.engines.local.arrays import Floats, Pixels
from inkloop.engines.local.layout import reading_order
from inkloop.engines.local.layout.detect import Fragment, detect_at
from inkloop.engines.local.layout.reading_order import Row
from inkloop.engines.local.layout.strips import GRAIN, cut_strip, levelled
from inkloop.engines.local.layout.view import View, mapped

REACH = 1 / 16  # of the page's longer side: so far from a stroke is ink looked for
PROFILE_HEIGHT = 128
TILTS = 0, -3, 3, -6, 6, -10, 10  # by which a stroke's ends may be off, in the profile's pixels
FAINTER = 0.3  # than the strongest line nearby; less ink than that is only the loops of other lines
VALLEY = 0.9  # of a line's ink: where lines are cramped, no more than such a dip parts them
BAND = 2.3  # times the height of the small letters
LOOPED = 1.8  # so much higher than that is a hand with flat letters and long loops
LOWEST = 12  # pixels
DETECTED_HEIGHT = 26  # of the band, as the detector is shown it
MOST_PIXELS = 300_000  # that it is shown
COVERED = 0.6  # where the detector finds less of the line than this, the ink alone decides
SNAP = 0.8  # in heights: a stroke that ends so near the writing's end means that
OBLONG = 1.5  # a squarer outline has no direction of its own


def find(page: View, line: Line, upright: float) -> tuple[View, Row]:
    """A view in which the line runs level, though perhaps on its head. `upright` is the angle of the page's rows."""
    points = np.array(line.polygon or line.baseline, float)
    reach = max(REACH * max(page.master_size), LOWEST)
    view = page.around(points, _angle(line, upright), 2 * reach)
    level = mapped(points, np.linalg.inv(view.to_master))
    if line.polygon:
        guide = _inside(level)
        return view, [_detected(view, guide, snap=0) or guide]
    guide = _on_the_ink(view.grey, _along(level, 2 * reach))
    taller = replace(guide, height=LOOPED * guide.height)
    return view, [_detected(view, guide, SNAP) or _detected(view, taller, SNAP) or guide]


def on_its_head(view: View, row: Row) -> tuple[View, Row]:
    height, width = view.grey.shape
    turned = [Fragment(width - 1 - part.xs[::-1], height - 1 - part.ys[::-1], part.height) for part in row[::-1]]
    return view.turned(2), turned


def direction(baseline: Sequence[Point]) -> float:
    """In radians, clockwise from level. Its furthest point counts as its end, since a stroke may double back."""
    steps = np.subtract(baseline, baseline[0])
    across, down = steps[np.linalg.norm(steps, axis=1).argmax()]
    return float(np.arctan2(down, across))


def _angle(line: Line, upright: float) -> float:
    if len(set(line.baseline)) > 1:
        return direction(line.baseline)
    corners = cv2.boxPoints(cv2.minAreaRect(np.array(line.polygon, np.float32)))
    short, long = sorted(np.diff(corners[:3], axis=0), key=np.linalg.norm)
    return float(np.arctan2(long[1], long[0])) if np.linalg.norm(long) > OBLONG * np.linalg.norm(short) else upright


def _smooth(xs: Floats, ys: Floats, height: float, degree: int) -> Fragment:
    curve = np.polynomial.Polynomial.fit(xs, ys, degree)
    even = np.linspace(xs[0], xs[-1], max(2, 3 * degree))
    return Fragment(even, curve(even), max(height, LOWEST))


def _along(stroke: Floats, height: float) -> Fragment:
    stroke = stroke[stroke[:, 0].argsort()]
    xs = np.linspace(stroke[0, 0], max(stroke[-1, 0], stroke[0, 0] + 2), 32)
    return _smooth(xs, np.interp(xs, *stroke.T), height, 2 if np.ptp(xs) > height else 1)


def _inside(polygon: Floats) -> Fragment:
    corner = polygon.min(axis=0)
    mask = np.zeros(np.ptp(polygon, axis=0).astype(int)[::-1] + 2, np.uint8)
    cv2.fillPoly(mask, [(polygon - corner).round().astype(np.int32)], [1])
    thicknesses = mask.sum(axis=0)
    xs = np.flatnonzero(thicknesses)
    height = float(np.median(thicknesses[xs]))
    if len(xs) < LOWEST:
        return Fragment(corner[0] + np.array([0.0, LOWEST]), np.full(2, polygon[:, 1].mean()), max(height, LOWEST))
    middles = (np.arange(len(mask)) @ mask)[xs] / thicknesses[xs]
    return _smooth(xs + corner[0], middles + corner[1], height, min(3, int(len(xs) / height / 4)))


def _on_the_ink(grey: Pixels, around: Fragment) -> Fragment:
    """Small letters crowd their upright strokes into a narrow ridge, which ruled lines do not."""
    strip = levelled(cut_strip(grey, [around], PROFILE_HEIGHT)[0]).astype(np.float32)
    edges = np.maximum(np.abs(np.diff(strip, axis=1)) - GRAIN, 0)
    pieces = [piece.sum(axis=1) for piece in np.array_split(edges, 9, axis=1)]
    distances = np.abs(np.arange(PROFILE_HEIGHT) - PROFILE_HEIGHT / 2)

    def profile(tilt: int) -> Floats:
        shifts = np.linspace(tilt, -tilt, len(pieces)).round().astype(int)
        return np.asarray(ndimage.gaussian_filter1d(np.sum(list(map(np.roll, pieces, shifts)), axis=0), 1.5))

    tilt = max(TILTS, key=lambda tilt: float((profile(tilt) ** 2)[distances < PROFILE_HEIGHT / 4].sum()))
    ink, scale = profile(tilt), around.height / PROFILE_HEIGHT
    if not ink.any():
        return Fragment(around.xs, around.ys, max(around.height / 4, LOWEST))
    peaks = np.flatnonzero((ink == ndimage.maximum_filter1d(ink, 11)) & (ink >= FAINTER * ink.max()))
    peak = peaks[(distances[peaks] / np.sqrt(ink[peaks])).argmin()]
    valleys = (ink == ndimage.minimum_filter1d(ink, 5)) & (ink < VALLEY * ink[peak])
    ridges, _ = ndimage.label((ink >= (ink[peak] + min(np.percentile(ink, 10), ink[peak])) / 2) & ~valleys)
    ridge = np.flatnonzero(ridges == ridges[peak])
    offsets = ridge.mean() + 0.5 - PROFILE_HEIGHT / 2 + np.linspace(-tilt, tilt, len(around.xs))
    return Fragment(around.xs, around.ys + scale * offsets, max(BAND * scale * len(ridge), LOWEST))


def _detected(view: View, guide: Fragment, snap: float) -> Fragment | None:
    """Turned level and seen by itself, most writing that the detector missed on the page is found after all."""
    top, left = max(round(guide.ys.min() - 1.5 * guide.height), 0), max(round(guide.left - 1.5 * guide.height), 0)
    part = view.image[top : round(guide.ys.max() + 1.5 * guide.height), left : round(guide.right + 1.5 * guide.height)]
    if not part.size:
        return None
    pixels = min(part[..., 0].size * (DETECTED_HEIGHT / guide.height) ** 2, MOST_PIXELS)
    found = [Fragment(seen.xs + left, seen.ys + top, seen.height) for seen in detect_at(part, pixels).fragments]

    def shared(fragment: Fragment) -> Floats:
        """The places at which it runs along the guide."""
        xs = np.arange(max(fragment.left, guide.left), min(fragment.right, guide.right))
        apart = np.abs(np.interp(xs, fragment.xs, fragment.ys) - np.interp(xs, guide.xs, guide.ys))
        return np.asarray(xs[apart < 0.4 * guide.height])

    rows = reading_order.chain([fragment for fragment in found if len(shared(fragment)) > guide.height / 2])
    row = max(rows, key=lambda row: sum(len(shared(fragment)) for fragment in row), default=[])
    if sum(len(shared(fragment)) for fragment in row) < COVERED * guide.width:
        return None
    whole = reading_order.whole(row)
    if whole.height > 1.6 * guide.height:  # it took two lines for one
        return None
    start = whole.left if abs(whole.left - guide.left) < snap * whole.height else guide.left
    end = whole.right if abs(whole.right - guide.right) < snap * whole.height else guide.right
    xs = np.linspace(start, end, int(np.clip((end - start) / whole.height / 2, 2, 9)))
    return Fragment(xs, np.interp(xs, whole.xs, whole.ys), whole.height) if start < end else None
