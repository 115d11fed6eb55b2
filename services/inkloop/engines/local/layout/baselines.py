"""The line on which a row's letters stand, and how far along it a place in the row is."""

import numpy as np
from scipy import ndimage

from inkloop.engines.local.arrays import Floats, Pixels
from inkloop.engines.local.layout.reading_order import Row
from inkloop.engines.local.layout.strips import cut_strip

PROFILE_HEIGHT = 48


def drop(grey: Pixels, row: Row) -> float:
    """The detector follows the middle of a line. Its letters stand where the ink thins out most below that."""
    darkness = 255 - cut_strip(grey, row, PROFILE_HEIGHT)[0].mean(axis=1)
    thinning = -ndimage.gaussian_filter1d(darkness, 1.5, order=1)
    height = np.average([fragment.height for fragment in row], weights=[fragment.width for fragment in row])
    return int(thinning[PROFILE_HEIGHT // 2 : -PROFILE_HEIGHT // 8].argmax()) / PROFILE_HEIGHT * float(height)


def baseline(grey: Pixels, row: Row) -> Floats:
    """It passes over the points at which fragments overlap or nearly meet, where it would have a step."""
    first, *middle, last = np.vstack([np.column_stack([fragment.xs, fragment.ys]) for fragment in row])
    points = [first]
    for point in middle:
        if points[-1][0] + row[0].height < point[0] < last[0] - row[0].height:
            points.append(point)
    return np.asarray(np.add([*points, last], [0, drop(grey, row)]))


def shares_along(points: Floats, xs: Floats) -> Floats:
    lengths = np.concatenate([[0], np.linalg.norm(np.diff(points, axis=0), axis=1).cumsum()])
    return np.asarray(np.interp(xs, points[:, 0], lengths / max(lengths[-1], 1)), np.float32)
