"""Finds the fragments of writing in an image: a word, a cell of a table or a whole line."""

from dataclasses import dataclass

import cv2
import numpy as np
from scipy import ndimage

from inkloop.transcribe.engines.local import models
from inkloop.transcribe.engines.local.arrays import Floats, Pixels

FIRST_PIXELS, MOST_PIXELS = 800_000, 2_000_000  # time and memory grow with the area
THINNEST, WANTED = 13, 18  # the height of a line, in the pixels that the detector sees
LONGEST_SIDE = 4096
MAX_ENLARGEMENT = 1.5
CORE_PROBABILITY = 0.3
MIN_MEAN_PROBABILITY = 0.5
MIN_CORE_PIXELS = 20
PADDING = 0.6  # the detector marks only a line's core; this share of its thickness is added on every side
ELONGATED = 2
PIECE = 8  # a fragment gets one more bend for every so many thicknesses of its length


@dataclass(frozen=True)
class Fragment:
    """A band of even height around a centre line that runs from left to right."""

    xs: Floats
    ys: Floats
    height: float

    @property
    def left(self) -> float:
        return float(self.xs[0])

    @property
    def right(self) -> float:
        return float(self.xs[-1])

    @property
    def width(self) -> float:
        return self.right - self.left


@dataclass(frozen=True)
class Detection:
    fragments: list[Fragment]
    is_sideways: bool  # most of the writing runs up or down


def detect(image: Pixels, pixels: float = FIRST_PIXELS) -> Detection:
    """Small writing is looked at again, more closely."""
    height, width = image.shape[:2]
    scale = min((pixels / (height * width)) ** 0.5, LONGEST_SIDE / max(height, width), MAX_ENLARGEMENT)
    size = [max(32, round(side * scale / 32) * 32) for side in (width, height)]
    probability = models.text_probability(cv2.resize(image, size, interpolation=cv2.INTER_AREA))
    x_scale, y_scale = width / size[0], height / size[1]

    labels, _ = ndimage.label(probability > CORE_PROBABILITY)
    fragments, lying, standing = [], 0, 0
    for label, (down, across) in enumerate(ndimage.find_objects(labels), start=1):
        core = labels[down, across] == label
        if core.sum() >= MIN_CORE_PIXELS and probability[down, across][core].mean() >= MIN_MEAN_PROBABILITY:
            band = _band_around(core)
            xs, ys = (band.xs + across.start) * x_scale, (band.ys + down.start) * y_scale
            fragments.append(Fragment(xs, ys, band.height * y_scale))
            lying += core.sum() * (core.shape[1] > ELONGATED * core.shape[0])
            standing += core.sum() * (core.shape[0] > ELONGATED * core.shape[1])
    usual = scale * float(np.median([it.height for it in fragments])) if len(fragments) > 20 else THINNEST
    if usual < THINNEST and pixels == FIRST_PIXELS and scale < MAX_ENLARGEMENT:
        return detect(image, min(pixels * (WANTED / usual) ** 2, MOST_PIXELS))
    return Detection(fragments, bool(standing > 2 * lying))


def _band_around(core: Pixels) -> Fragment:
    height, width = core.shape
    thicknesses = core.sum(axis=0)
    thickness = float(np.median(thicknesses)) + 1
    centres = (np.arange(height) + 0.5) @ core / thicknesses
    degree = min(3, int(width / (PIECE * thickness) + 0.5))
    curve = np.polynomial.Polynomial.fit(np.arange(width) + 0.5, centres, degree, domain=[0, width], w=thicknesses)
    margin = PADDING * thickness * width / (width + thickness)
    xs = np.linspace(-margin, width + margin, max(2, 3 * degree))
    return Fragment(xs, curve(xs.clip(0, width)), thickness + 2 * margin)
