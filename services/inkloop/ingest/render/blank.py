"""The blank check. It errs towards "not blank": a lost line costs more than a look at an empty page."""

import numpy as np
from PIL import Image

TILE = 12  # pixels: so small that one faint stroke is a good part of a tile, however empty the page is
WORKING_SIDE = 2000  # larger pages are reduced by a whole factor, to no less than this
CLEAR_STEP = 5  # thresholds between two pixels of a thumbnail: even a smooth slope that steep fails a tile


def is_blank(pixels: Image.Image, threshold: float) -> bool:
    """Whether the standard deviation of brightness is under `threshold` in every tile. 0 turns the check off."""
    grey = np.asarray(pixels.convert("L").reduce(max(1, max(pixels.size) // WORKING_SIDE)))
    height, width = grey.shape
    whole_tiles = np.pad(grey, ((0, -height % TILE), (0, -width % TILE)), mode="reflect")
    rows_of_tiles = whole_tiles.reshape(len(whole_tiles) // TILE, TILE, -1, TILE)
    return all(row.std(axis=(0, 2), dtype=np.float32).max() < threshold for row in rows_of_tiles)


def has_clear_marks(thumbnail: Image.Image, threshold: float) -> bool:
    """Whether the thumbnail alone shows that the page is not blank, as it does for nearly every written one."""
    grey = np.asarray(thumbnail.convert("L"), dtype=np.int16)
    return any(np.abs(np.diff(grey, axis=axis)).max(initial=0) >= CLEAR_STEP * threshold for axis in (0, 1))
