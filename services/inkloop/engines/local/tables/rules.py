"""Finds the lines that are ruled on a page, and tells them from its writing."""

from dataclasses import dataclass, replace

import cv2
import numpy as np
from scipy import ndimage

from inkloop.engines.local.arrays import Floats, Pixels
from inkloop.engines.local.layout import reading_order
from inkloop.engines.local.layout.detect import Fragment

LINE = 24  # the height of a line of writing, in the pixels that are looked at
THICKEST = 9  # of a rule or a stroke, likewise
FAINTEST, OVER_GRAIN = 10, 3  # a rule's darkness out of 255, and in the paper's own
UPRIGHT, LEVEL = 3 * LINE, 4 * LINE  # the shortest
SAME_RULE = 0.35 * LINE  # so that a double rule counts as one
SEGMENT = 4 * LINE  # level rules curve with the leaf, so they are kept in short lengths


@dataclass(frozen=True)
class Rules:
    upright: Floats  # for each: x and y of its top and of its bottom, and the length that is inked
    level: Floats  # for each length: x and y of its left end and of its right
    on_upright: Pixels  # a mask
    darkness: Pixels  # of the writing alone, out of 255
    scale: float  # of those two pictures

    @classmethod
    def on(cls, grey: Pixels, fragments: list[Fragment]) -> "Rules":
        scale = min(LINE / usual_height(fragments), 2, 3000 / max(grey.shape))
        size = [max(round(side * scale), 1) for side in grey.shape[::-1]]
        small = cv2.resize(grey, size, interpolation=cv2.INTER_AREA)
        upright, level = _runs(small, UPRIGHT), _runs(np.ascontiguousarray(small.T), LEVEL).T
        level[covered(small, scale, fragments, 0.7) > 0] = 0  # the letters of a word run together too
        darkness = _darkness(small, np.ones((THICKEST, THICKEST), np.uint8))
        darkness[cv2.dilate(np.maximum(upright, level), np.ones((3, 3), np.uint8)) > 0] = 0
        return cls(_upright(upright) / scale, _level(level) / scale, upright, darkness, scale)

    def erased(self, image: Pixels) -> Pixels:
        """Without its upright rules, which would be read as 1, l or /. Strokes that cross them stay."""
        mask = cv2.resize(cv2.dilate(self.on_upright, np.ones((1, 3), np.uint8)), image.shape[1::-1])
        closed = cv2.morphologyEx(image, cv2.MORPH_CLOSE, np.ones((1, round(THICKEST / self.scale) | 1), np.uint8))
        return cv2.copyTo(closed, mask, image.copy())

    def crossings(self, y: float) -> Floats:
        """Where the upright rules pass that height."""
        x0, y0, x1, y1, _ = self.upright.T
        return np.sort((x0 + (x1 - x0) * (y - y0) / (y1 - y0))[(y0 < y) & (y < y1)])


def usual_height(fragments: list[Fragment]) -> float:
    return float(np.median([fragment.height for fragment in fragments]))


def covered(picture: Pixels, scale: float, fragments: list[Fragment], share: float) -> Pixels:
    """Marks that share of each fragment's height."""
    mask = np.zeros_like(picture)
    for fragment in fragments:
        outline = reading_order.outline([replace(fragment, height=share * fragment.height)])
        cv2.fillPoly(mask, [(outline * scale).round().astype(np.int32)], 1)
    return mask


def _darkness(grey: Pixels, kernel: Pixels) -> Pixels:
    """Of what is thinner than the kernel, against the paper around it. The scanner's black bed has none."""
    paper = cv2.morphologyEx(grey, cv2.MORPH_CLOSE, kernel)
    return cv2.divide(cv2.subtract(paper, grey), np.maximum(paper, 80), scale=255)


def _runs(grey: Pixels, length: int) -> Pixels:
    """Marks the thin lines that run down the picture, within some four degrees."""
    darkness = _darkness(cv2.blur(grey, (1, 5)), np.ones((1, THICKEST), np.uint8))
    is_dark = (darkness > max(FAINTEST, OVER_GRAIN * float(np.median(darkness[::4, ::4])))).astype(np.uint8)
    found = np.zeros_like(is_dark)
    wide = cv2.dilate(is_dark, np.ones((1, 2), np.uint8))
    for lean in (-2, 0, 2):
        kernel = np.zeros((length + 1, 5), np.uint8)
        cv2.line(kernel, (2 - lean, 0), (2 + lean, length), 1)
        found[cv2.morphologyEx(wide, cv2.MORPH_OPEN, kernel, borderValue=0) > 0] = 1
    return found & is_dark


def _traces(mask: Pixels, least: int) -> list[Floats]:
    """The points down the middle of each marked line, the longest first."""
    labels, _ = ndimage.label(cv2.dilate(mask, np.ones((5, 3), np.uint8)))
    traces = []
    for label, (down, across) in enumerate(ndimage.find_objects(labels), start=1):
        if down.stop - down.start >= least:
            own = labels[down, across] == label
            xs = own @ np.arange(across.start, across.stop) / own.sum(axis=1)
            traces.append(np.column_stack([xs, np.arange(down.start, down.stop)]) + 0.5)
    return sorted(traces, key=len, reverse=True)


def _upright(mask: Pixels) -> Floats:
    rules: list[Floats] = []
    fits: list[Floats] = []
    for trace in _traces(mask, UPRIGHT):
        x, y = trace.mean(axis=0)
        misses = [abs(slope * y + start - x) for slope, start in fits]
        if misses and min(misses) < SAME_RULE:
            index = int(np.argmin(misses))
            rules[index] = np.vstack([rules[index], trace])
            fits[index] = np.polyfit(rules[index][:, 1], rules[index][:, 0], 1)
        else:
            rules.append(trace)
            fits.append(np.polyfit(trace[:, 1], trace[:, 0], 1))
    found = []
    for points, fit in zip(rules, fits, strict=True):
        ys = np.unique(points[:, 1])
        found.append((np.polyval(fit, ys[0]), ys[0], np.polyval(fit, ys[-1]), ys[-1], len(ys)))
    return np.array(found, np.float32).reshape(-1, 5)


def _level(mask: Pixels) -> Floats:
    found = []
    for trace in _traces(np.ascontiguousarray(mask.T), LEVEL):
        for ys, xs in (part.T for part in np.array_split(trace, len(trace) // SEGMENT)):
            first, last = np.polyval(np.polyfit(xs, ys, 1), xs[[0, -1]])
            found.append((xs[0], first, xs[-1], last))
    return np.array(found, np.float32).reshape(-1, 4)
