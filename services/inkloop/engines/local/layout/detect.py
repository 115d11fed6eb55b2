"""Finds the fragments of writing in an image: a word, a cell of a table or a whole line."""

from dataclasses import dataclass
from functools import cache, cached_property

import cv2
import numpy as np
from scipy import ndimage

from inkloop.engines.local import models
from inkloop.engines.local.arrays import Floats, Integers, Pixels
from inkloop.engines.local.layout import stacks
from inkloop.engines.local.quantise import quantise

FIRST_PIXELS, MOST_PIXELS = 800_000, 2_000_000  # time and memory grow with the area
SPREAD_PIXELS = 2 * FIRST_PIXELS
THINNEST, WANTED = 13, 18  # the height of a line, in the pixels that the detector sees
LONGEST_SIDE = 4096
MAX_ENLARGEMENT = 1.5
CORE_PROBABILITY = 0.3
MIN_MEAN_PROBABILITY = 0.5
MIN_CORE_PIXELS = 20
PADDING = 0.6  # the detector marks only a line's core; this share of its thickness is added on every side
SPECK = 0.45  # of a line's height
ELONGATED = 2
STICK = 3.5  # times as long as thick; a single figure or word has no angle to speak of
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

    def extended(self, before: float = 0, after: float = 0) -> "Fragment":
        xs = np.array([self.left - before, *self.xs[1:-1], self.right + after])
        return Fragment(xs, self.ys, self.height)

    def holds(self, x: float, y: float) -> bool:
        return bool(self.left < x < self.right and abs(np.interp(x, self.xs, self.ys) - y) < self.height / 2)


@dataclass(frozen=True)
class Stick:
    """The tightest box around a long core, at whatever angle it lies."""

    corners: Floats

    @property
    def centre(self) -> Floats:
        return np.asarray(self.corners.mean(axis=0))

    @cached_property
    def _sides(self) -> list[Floats]:
        return sorted(np.diff(self.corners[:3], axis=0), key=np.linalg.norm)

    @property
    def thickness(self) -> float:
        return float(np.linalg.norm(self._sides[0]))

    @property
    def length(self) -> float:
        return float(np.linalg.norm(self._sides[1]))

    @property
    def angle(self) -> float:
        """In radians, clockwise from level, and within a quarter turn of it."""
        across, down = self._sides[1]
        return float((np.arctan2(down, across) + np.pi / 2) % np.pi - np.pi / 2)


@dataclass(frozen=True)
class Detection:
    picture: Pixels  # as the detector saw it
    size: tuple[int, int]  # of the image
    scale: float
    fragments: list[Fragment]
    sticks: list[Stick]
    is_sideways: bool  # most of the writing runs up or down


def detect(image: Pixels) -> Detection:
    """Small writing is looked at again, more closely. An image that is wider than high may hold two pages."""
    pixels = SPREAD_PIXELS if image.shape[1] > image.shape[0] else FIRST_PIXELS
    found = detect_at(image, pixels)
    if len(found.fragments) > 20 and found.scale < MAX_ENLARGEMENT:
        usual = found.scale * float(np.median([fragment.height for fragment in found.fragments]))
        if usual < THINNEST:
            return detect_at(image, min(pixels * (WANTED / usual) ** 2, MOST_PIXELS * pixels / FIRST_PIXELS))
    return found


def detect_at(image: Pixels, pixels: float) -> Detection:
    height, width = image.shape[:2]
    scale = min((pixels / (height * width)) ** 0.5, LONGEST_SIDE / max(height, width), MAX_ENLARGEMENT)
    size = [max(32, round(side * scale / 32) * 32) for side in (width, height)]
    picture = _shrunk(image, size)
    # For each pixel, whether it lies in the core of a line.
    probability = _detector().run(picture[None])[0][0, 0]
    x_scale, y_scale = width / size[0], height / size[1]

    labels, _ = ndimage.label(stacks.parted(probability > CORE_PROBABILITY, picture))
    fragments, sticks, lying, standing = [], [], 0, 0
    for label, (down, across) in enumerate(ndimage.find_objects(labels), start=1):
        core = labels[down, across] == label
        if core.sum() >= MIN_CORE_PIXELS and probability[down, across][core].mean() >= MIN_MEAN_PROBABILITY:
            band = _band_around(core)
            xs, ys = (band.xs + across.start) * x_scale, (band.ys + down.start) * y_scale
            fragments.append(Fragment(xs, ys, band.height * y_scale))
            box = cv2.boxPoints(cv2.minAreaRect(border_of(core)))
            sticks.append(Stick((box + np.array([across.start, down.start])) * (x_scale, y_scale)))
            lying += core.sum() * (core.shape[1] > ELONGATED * core.shape[0])
            standing += core.sum() * (core.shape[0] > ELONGATED * core.shape[1])
    fragments = _without_specks(fragments)
    long = [stick for stick in sticks if stick.length > STICK * stick.thickness]
    return Detection(picture, (width, height), scale, fragments, long, bool(standing > 2 * lying))


def border_of(mask: Pixels) -> Integers:
    """The points around it, which have the same hull as all of its pixels and are far fewer."""
    return np.vstack(cv2.findContours(mask.astype(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0])


def _without_specks(fragments: list[Fragment]) -> list[Fragment]:
    """A dot or a loop that lies in a line is read with it. Scaled to a strip's height, it would only give nonsense."""
    heights = np.array([fragment.height for fragment in fragments])

    def is_speck(small: Fragment) -> bool:
        larger = np.flatnonzero(SPECK * heights > small.height)
        return any(fragments[index].holds(small.xs.mean(), small.ys.mean()) for index in larger)

    usual = np.median(heights) if fragments else 0
    return [fragment for fragment in fragments if fragment.height > SPECK * usual or not is_speck(fragment)]


def _shrunk(image: Pixels, size: list[int]) -> Pixels:
    """Halving is far quicker than averaging over areas of any other size."""
    while image.shape[1] >= 2 * size[0] and image.shape[0] >= 2 * size[1]:
        even = image[: image.shape[0] // 2 * 2, : image.shape[1] // 2 * 2]
        image = cv2.resize(even, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    return cv2.resize(image, size, interpolation=cv2.INTER_AREA)


@cache
def _detector() -> models.Session:
    return models.Session(quantise(models.published(models.DETECTOR)))


def _band_around(core: Pixels) -> Fragment:
    height, width = core.shape
    thicknesses = core.sum(axis=0)
    thickness = float(np.median(thicknesses)) + 1
    centres = (np.arange(height) + 0.5) @ core / thicknesses
    degree = min(3, int(width / (PIECE * thickness) + 0.5))
    curve = np.polyfit((np.arange(width) + 0.5) / width, centres, degree, w=thicknesses)
    margin = PADDING * thickness * width / (width + thickness)
    xs = np.linspace(-margin, width + margin, max(2, 3 * degree))
    return Fragment(xs, np.polyval(curve, xs.clip(0, width) / width), thickness + 2 * margin)
