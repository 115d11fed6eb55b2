"""Parts the rows that the detector joined down the page. It takes a column of short cells for one vertical line."""

import cv2
import numpy as np
from scipy import ndimage

from inkloop.engines.local.arrays import Floats, Integers, Pixels

# In the thickness of the page's usual core.
TALL = 2.2
PITCH = 1.5  # rows are at least so far apart
REACH = 12  # to the lines beside a stack
SHORTEST = 3  # of those lines

EMPTY = 0.1  # of the ink in a stack's fullest cell
# How much more there must be on a stack's rows than between them. A large letter or a vertical note has no rows.
MORE_INK, MORE_LINES = 3, 1.5


def parted(cores: Pixels, picture: Pixels) -> Pixels:
    """`cores` marks the cores of the picture's lines. A tall one is rubbed out between the rows of its ink."""
    if not cores.any():
        return cores
    thickness = _usual_thickness(cores)
    upright = np.ones((round(TALL * thickness) | 1, 1), np.uint8)
    tall = cv2.morphologyEx(cores.astype(np.uint8), cv2.MORPH_OPEN, upright) > 0
    if not tall.any():
        return cores
    cores, lines, reach = cores.copy(), cores & ~tall, round(REACH * thickness)
    for down, across in ndimage.find_objects(ndimage.label(tall)[0]):
        if across.stop - across.start < 2:
            continue
        ink = _ink_down(picture[down, across])
        rows = _peaks(ink, thickness)
        if len(rows) < 2:
            continue
        on_rows = np.abs(np.arange(len(ink)) - rows[:, None]).min(axis=0) <= thickness / 2
        beside = lines[down, max(across.start - reach, 0) : across.stop + reach].sum(axis=1)
        # A leaf's edge on an empty page has no lines beside it, only its own ragged ends.
        outside = beside[rows] - lines[down, across][rows].sum(axis=1)
        if outside.max() < SHORTEST * thickness:
            continue
        if _gathers(ink, on_rows, MORE_INK) and _gathers(beside, on_rows, MORE_LINES):
            cores[down, across][~on_rows] = False
    return cores


def _usual_thickness(cores: Pixels) -> float:
    edges = np.flatnonzero(np.diff(cores.T, prepend=False, append=False))
    return float(np.median(edges[1::2] - edges[::2]))


def _ink_down(picture: Pixels) -> Floats:
    """For each row of pixels, how much the tone changes along it. Shadows and ruled lines add nothing."""
    tones = picture.mean(axis=2)
    ink: Floats = (np.diff(tones - np.median(tones, axis=0), axis=1) ** 2).mean(axis=1)
    return np.maximum(ink - np.percentile(ink, 20), 0)  # less the paper's grain


def _peaks(ink: Floats, thickness: float) -> Integers:
    smooth = ndimage.gaussian_filter1d(ink, thickness / 3, mode="constant")
    highest = ndimage.maximum_filter1d(smooth, 2 * round(PITCH * thickness) - 1)
    return np.flatnonzero((smooth == highest) & (smooth > EMPTY * smooth.max()))


def _gathers(amounts: Floats, on_rows: Pixels, factor: float) -> bool:
    return bool(not on_rows.all() and amounts[on_rows].mean() > factor * amounts[~on_rows].mean())
