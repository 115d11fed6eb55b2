"""Cuts a row out of the page as one straight strip, as high as the recogniser wants it."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate, pairwise

import cv2
import numpy as np

from inkloop.engines.local.arrays import Floats, Integers, Pixels
from inkloop.engines.local.layout.detect import Fragment
from inkloop.engines.local.layout.reading_order import Row

PAPER, INK = 220, 50
FAINTEST = 0.15  # as a contrast; with more gain, bare paper would look written on
NEGATIVE = 3  # times as much contrast on the light side
SYMBOL_WIDTH, STRETCHES = 16, (0.75, 1.8)
STROKE = 0.25  # of a strip's height
LOWEST = 0.85  # of the height of a row's longest fragment
GRAIN = 12  # the paper of a levelled strip changes by so much from pixel to pixel
MIN_WIDTH = 16
MAX_WIDTH = 4800  # the recogniser's attention grows with the square of the width


def cut_strip(image: Pixels, row: Row, height: int, stretch: float = 1) -> tuple[Pixels, list[int]]:
    """The strip, and where each fragment starts in it."""
    pieces = [
        _straighten(image, fragment, left, right, height, stretch)
        for fragment, (left, right) in zip(row, spans(row), strict=True)
    ]
    strip = np.hstack(pieces)
    width = min(max(strip.shape[1], MIN_WIDTH), MAX_WIDTH)
    starts = accumulate((piece.shape[1] for piece in pieces[:-1]), initial=0)
    return cv2.resize(strip, (width, height)), [start * width // strip.shape[1] for start in starts]


def spans(row: Row) -> list[tuple[float, float]]:
    """Neighbours that overlap meet halfway, so that no letter is seen twice. Gaps between them are left out."""
    seams = [-np.inf, *((first.right + second.left) / 2 for first, second in pairwise(row)), np.inf]
    return [
        (max(fragment.left, start), min(fragment.right, stop))
        for fragment, (start, stop) in zip(row, pairwise(seams), strict=True)
    ]


def frame_places(row: Row, starts: Sequence[float], width: int, frames: int) -> Floats:
    """How far across the page the middle of each of a strip's frames lies."""
    in_strip = np.ravel(list(pairwise([*starts, width])))
    return np.asarray(np.interp((np.arange(frames) + 0.5) * width / frames, in_strip, np.ravel(spans(row))))


def cut_band(image: Pixels, row: Row, height: int, stretch: float, band: float) -> tuple[Pixels, list[int]]:
    """Likewise, of `band` times the fragments' height. A dash or a dotted leader keeps the scale of its row."""
    lowest = LOWEST * max(row, key=lambda fragment: fragment.width).height
    row = [replace(fragment, height=band * max(fragment.height, lowest)) for fragment in row]
    return cut_strip(image, row, height, stretch)


def _straighten(image: Pixels, fragment: Fragment, left: float, right: float, height: int, stretch: float) -> Pixels:
    # Sampling at the page's own resolution and shrinking afterwards keeps thin strokes.
    xs = np.linspace(left, right, max(1, round(right - left)))
    offsets = np.linspace(-fragment.height / 2, fragment.height / 2, max(1, round(fragment.height)))
    map_y = np.interp(xs, fragment.xs, fragment.ys).astype(np.float32) + offsets.astype(np.float32)[:, None]
    map_x = np.tile(xs.astype(np.float32), (len(offsets), 1))
    band = cv2.remap(image, map_x, map_y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
    width = max(1, round(len(xs) * height * stretch / fragment.height))
    return cv2.resize(band, (width, height), interpolation=cv2.INTER_AREA)


def levelled(strip: Pixels) -> Pixels:
    """A grey strip with its paper and its ink at fixed tones, so that pale writing looks like any other."""
    ink, paper = _tones(strip)
    light_ink, dark_paper = _tones(255 - strip)
    if dark_paper - light_ink > max(NEGATIVE * (paper - ink), PAPER / 4):  # as on microfilm
        strip, ink, paper = 255 - strip, light_ink, dark_paper
    gain = (PAPER - INK) / max(paper - ink, FAINTEST * paper, 1)
    return cv2.LUT(strip, ((np.arange(256) - paper) * gain + PAPER).clip(0, 255).astype(np.uint8))


def stretch_for(width: float, symbols: int) -> float:
    """By how much strips of handwriting are widened, so that a symbol gets about two frames in any hand."""
    return float(np.clip(SYMBOL_WIDTH * symbols / width, *STRETCHES))


def letter_height(strip: Pixels) -> float:
    """The share of a strip's height that holds the middle half of its upright strokes' edges."""
    edges = np.maximum(np.abs(np.diff(levelled(strip).astype(np.float32), axis=1)) - GRAIN, 0).sum(axis=1)
    above = np.cumsum(edges + 1e-3)
    top, bottom = np.interp([0.25, 0.75], above / above[-1], np.arange(len(strip)))
    return float(max(bottom - top, 1) / len(strip))


def contrast(strip: Pixels) -> float:
    ink, paper = _tones(strip)
    return 1 - ink / max(paper, 1)


def strokes(strip: Pixels) -> Integers:
    """Where each upright stroke of ink begins. Dots, dashes and ruled lines have none."""
    inked = (levelled(strip) < (PAPER + INK) / 2).mean(axis=0)
    return np.flatnonzero(np.diff((inked > STROKE).astype(np.int8)) > 0)


def _tones(strip: Pixels) -> tuple[float, float]:
    """Of the ink and the paper."""
    darker = np.bincount(strip[::2, ::2].ravel()).cumsum()
    ink, paper = np.searchsorted(darker, darker[-1] * np.array([0.02, 0.6])).tolist()
    return ink, paper
