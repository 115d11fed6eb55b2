"""Cuts a row out of the page as one straight strip, as high as the recogniser wants it."""

from itertools import pairwise

import cv2
import numpy as np

from inkloop.transcribe.engines.local.arrays import Pixels
from inkloop.transcribe.engines.local.detect import Fragment
from inkloop.transcribe.engines.local.layout import Row
from inkloop.transcribe.engines.local.models import STRIP_HEIGHT

MIN_WIDTH = 16
MAX_WIDTH = 4800  # the recogniser's attention grows with the square of the width


def cut_strip(image: Pixels, row: Row) -> Pixels:
    # Neighbours that overlap meet halfway, so that no letter is seen twice. Gaps between them are left out.
    seams = [-np.inf, *((first.right + second.left) / 2 for first, second in pairwise(row)), np.inf]
    pieces = [
        _straighten(image, fragment, max(fragment.left, start), min(fragment.right, stop))
        for fragment, (start, stop) in zip(row, pairwise(seams), strict=True)
    ]
    strip = np.hstack(pieces)
    return cv2.resize(strip, (min(max(strip.shape[1], MIN_WIDTH), MAX_WIDTH), STRIP_HEIGHT))


def _straighten(image: Pixels, fragment: Fragment, left: float, right: float) -> Pixels:
    # Sampling at the page's own resolution and shrinking afterwards keeps thin strokes.
    xs = np.linspace(left, right, max(1, round(right - left)))
    offsets = np.linspace(-fragment.height / 2, fragment.height / 2, max(1, round(fragment.height)))
    ys = np.interp(xs, fragment.xs, fragment.ys) + offsets[:, None]
    map_x, map_y = np.broadcast_to(xs, ys.shape).astype(np.float32, order="C"), ys.astype(np.float32)
    band = cv2.remap(image, map_x, map_y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
    width = max(1, round(len(xs) * STRIP_HEIGHT / fragment.height))
    return cv2.resize(band, (width, STRIP_HEIGHT), interpolation=cv2.INTER_AREA)
