"""Tells the page from what else is in the frame: a ruler, a colour chart, an archive's label."""

import cv2
import numpy as np
from scipy import ndimage

from inkloop.engines.local.arrays import Integers, Pixels
from inkloop.engines.local.layout.detect import Detection, Fragment, border_of

SIDE = 320  # of the picture that is looked at
INK = np.ones((5, 5), np.uint8)  # wider than a stroke or a ruled line in it
EDGE = 10  # in Lab, between neighbouring pixels; light falls off more gently than that
UNLIKE = 16  # in Lab, between the paper and the bed that it lies on
ANOTHER_SHEET = 0.2  # of the largest one's area, or of the writing


def on_the_sheet(found: Detection) -> list[Fragment]:
    """Writing is left out only if it is on the bed, or on something small that lies apart on the bed."""
    if len(found.fragments) < 2:
        return found.fragments
    shrink = min(SIDE / max(found.picture.shape), 1)
    size = [max(round(side * shrink), 1) for side in found.picture.shape[1::-1]]
    small = cv2.morphologyEx(cv2.resize(found.picture, size, interpolation=cv2.INTER_AREA), cv2.MORPH_CLOSE, INK)
    centres = np.array([(fragment.xs.mean(), fragment.ys.mean()) for fragment in found.fragments])
    xs, ys = (centres / found.size * size).astype(int).clip(0, np.subtract(size, 1)).T
    writing = np.array([fragment.width for fragment in found.fragments])

    lab = cv2.cvtColor(small, cv2.COLOR_BGR2LAB).astype(np.float32)
    paper = np.median(np.repeat(lab[ys, xs], (10 * writing / writing.max()).astype(int), axis=0), axis=0)
    things, _ = ndimage.label(ndimage.binary_fill_holes(~_bed(lab, paper)))
    areas = np.bincount(things.ravel(), things.ravel() > 0)
    written = np.bincount(things[ys, xs], writing, len(areas))
    is_sheet = (areas > ANOTHER_SHEET * areas.max()) | (written > ANOTHER_SHEET * writing.sum())
    if is_sheet[0]:  # so much is written on it that it is no bed
        return found.fragments
    sheets = _with_their_corners(things, np.flatnonzero(is_sheet))
    return [fragment for fragment, inside in zip(found.fragments, sheets[ys, xs], strict=True) if inside]


def _bed(lab: Pixels, paper: Pixels) -> Pixels:
    """What is unlike the paper, and is reached from the frame without crossing an edge, but never from the paper."""
    steps = np.linalg.norm(cv2.morphologyEx(lab, cv2.MORPH_GRADIENT, np.ones((3, 3))), axis=2)
    is_unlike = np.linalg.norm(lab - paper, axis=2) > UNLIKE
    regions, _ = ndimage.label(steps < EDGE)
    at_the_frame = np.unique(np.concatenate([regions[[0, -1]].ravel(), regions[:, [0, -1]].ravel()]))
    beds = np.setdiff1d(at_the_frame, [0, *np.unique(regions[~is_unlike])])
    return np.asarray(ndimage.binary_dilation(np.isin(regions, beds), iterations=2) & is_unlike)


def _with_their_corners(things: Integers, sheets: Integers) -> Pixels:
    """A stain or a shadow at a sheet's edge can pass for the bed."""
    covered = np.zeros(things.shape, np.uint8)
    for label in sheets:
        cv2.fillConvexPoly(covered, cv2.convexHull(border_of(things == label)), 1)
    return covered
