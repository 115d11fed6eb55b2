"""Makes a training strip look as if another day, pen and scanner had made it."""

import cv2
import numpy as np
from numpy.random import Generator

from inkloop.engines.local.arrays import Floats, Pixels
from inkloop.engines.local.layout.strips import PAPER, levelled
from inkloop.engines.local.recognition.graph import HEIGHT

SPARE = 1.25  # training strips are cut this much taller than their bands, so that they can be shifted and shrunk


def distorted(strip: Pixels, width: int, random: Generator) -> Pixels:
    """`strip` is grey, and has the spare height."""
    strip = _warped(_with_other_pen(strip, random), width, random)
    if random.random() < 0.2:
        strip = cv2.GaussianBlur(strip, (0, 0), random.uniform(0.4, 0.9))
    tones = (levelled(strip) / PAPER) ** random.uniform(0.7, 1.4) * PAPER
    if random.random() < 0.1:  # a ruled line
        left, right = random.uniform(0.6, 0.95) * HEIGHT + random.normal(0, 1, 2)
        tones -= random.uniform(30, 140) * np.exp(
            -((np.arange(HEIGHT)[:, None] - np.linspace(left, right, width)) ** 2)
        )
    tones += _smooth_noise(width, 12, random) * random.uniform(0, 10)
    tones += random.standard_normal(tones.shape, np.float32) * random.uniform(0, 6)
    return np.asarray(tones.clip(0, 255), np.uint8)


def _with_other_pen(strip: Pixels, random: Generator) -> Pixels:
    nib = np.ones(random.permutation([2, int(random.integers(1, 3))]), np.uint8)
    changed = cv2.erode(strip, nib) if random.random() < 0.5 else cv2.dilate(strip, nib)
    share = random.uniform(0, 0.9)
    return cv2.addWeighted(changed, share, strip, 1 - share, 0)


def _warped(strip: Pixels, width: int, random: Generator) -> Pixels:
    zoom, slant, wobble = random.uniform(0.86, 1.18), random.normal(0, 0.16), random.uniform(0.2, 1.1)
    down, across = np.mgrid[:HEIGHT, :width].astype(np.float32) + 0.5
    down -= HEIGHT / 2
    xs = across + slant * down + wobble * _smooth_noise(width, 12, random)
    ys = zoom * down + random.normal(0, 1.1) + wobble * _smooth_noise(width, 20, random)
    map_x = xs * strip.shape[1] / width - 0.5
    map_y = (ys / HEIGHT / SPARE + 0.5) * len(strip) - 0.5
    maps = map_x.astype(np.float32), map_y.astype(np.float32)
    return cv2.remap(strip, *maps, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)


def _smooth_noise(width: int, grain: int, random: Generator) -> Floats:
    coarse = random.standard_normal((HEIGHT // grain + 1, width // grain + 1), np.float32)
    return np.asarray(cv2.resize(coarse, (width, HEIGHT), interpolation=cv2.INTER_CUBIC), np.float32)
