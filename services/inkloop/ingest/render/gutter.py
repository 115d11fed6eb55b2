"""Finds the fold of a two-page spread."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from PIL import Image

COLUMNS, BANDS, ROWS_A_BAND = 600, 12, 30
REACH = 0.12  # of the width, to either side of the middle
SHADOW_COLUMNS = 15  # to either side of the fold
LEANS = np.linspace(-12, 12, 25)  # columns from top to bottom, since a book seldom lies straight
LEAST_DEPTH = 4  # levels of brightness


def find_gutter(spread: Image.Image) -> float:
    """As a share of the width: the darkest line from top to bottom near the middle, or else the middle."""
    small = spread.convert("L").resize((COLUMNS, BANDS * ROWS_A_BAND), Image.Resampling.BOX)
    paper = np.quantile(np.asarray(small).reshape(BANDS, ROWS_A_BAND, COLUMNS), 0.75, axis=1)  # without the writing
    around = sliding_window_view(
        np.pad(paper, ((0, 0), (SHADOW_COLUMNS,) * 2), mode="edge"), SHADOW_COLUMNS + 1, axis=1
    )
    brightest = around.max(axis=2)
    depth = np.minimum(brightest[:, :COLUMNS], brightest[:, SHADOW_COLUMNS:]) - paper

    columns = np.arange(round(COLUMNS * (0.5 - REACH)), round(COLUMNS * (0.5 + REACH)))
    shifts = np.outer(LEANS, np.linspace(-0.5, 0.5, BANDS)).round().astype(int)
    along_lines = depth[np.arange(BANDS)[:, None], columns + shifts[:, :, None]]
    darkness = np.sort(along_lines, axis=1)[:, : BANDS // 2].mean(axis=1).max(axis=0)
    shares = (columns + 0.5) / COLUMNS
    scores = darkness * (1 - ((shares - 0.5) / REACH) ** 2)  # a ruled margin is dark too, but further out
    return float(shares[scores.argmax()]) if scores.max() >= LEAST_DEPTH else 0.5
