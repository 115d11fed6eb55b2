"""Cuts a row out of the page as one straight strip, as high as the recogniser wants it."""

from itertools import accumulate, pairwise

import cv2
import numpy as np

from inkloop.transcribe.engines.local.arrays import Pixels
from inkloop.transcribe.engines.local.detect import Fragment
from inkloop.transcribe.engines.local.layout import Row
from inkloop.transcribe.engines.local.models import HIGH_STRIP, LOW_STRIP

STRETCH = {HIGH_STRIP: 1.0, LOW_STRIP: 1.1}  # narrow letters still need a frame each
MIN_WIDTH = 16
MAX_WIDTH = 4800  # the recogniser's attention grows with the square of the width


def cut_strip(image: Pixels, row: Row, height: int, squeeze: float = 1) -> tuple[Pixels, list[int]]:
    """The strip, and where each fragment starts in it."""
    # Neighbours that overlap meet halfway, so that no letter is seen twice. Gaps between them are left out.
    seams = [-np.inf, *((first.right + second.left) / 2 for first, second in pairwise(row)), np.inf]
    pieces = [
        _straighten(image, fragment, max(fragment.left, start), min(fragment.right, stop), height)
        for fragment, (start, stop) in zip(row, pairwise(seams), strict=True)
    ]
    strip = np.hstack(pieces)
    width = min(max(round(strip.shape[1] * squeeze), MIN_WIDTH), MAX_WIDTH)
    starts = accumulate((piece.shape[1] for piece in pieces[:-1]), initial=0)
    return cv2.resize(strip, (width, height)), [start * width // strip.shape[1] for start in starts]


def _straighten(image: Pixels, fragment: Fragment, left: float, right: float, height: int) -> Pixels:
    # Sampling at the page's own resolution and shrinking afterwards keeps thin strokes.
    xs = np.linspace(left, right, max(1, round(right - left)))
    offsets = np.linspace(-fragment.height / 2, fragment.height / 2, max(1, round(fragment.height)))
    ys = np.interp(xs, fragment.xs, fragment.ys) + offsets[:, None]
    map_x, map_y = np.broadcast_to(xs, ys.shape).astype(np.float32, order="C"), ys.astype(np.float32)
    band = cv2.remap(image, map_x, map_y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
    width = max(1, round(len(xs) * height * STRETCH[height] / fragment.height))
    return cv2.resize(band, (width, height), interpolation=cv2.INTER_AREA)
