"""Rows of a register: short lines of one page, with the ruled lines and dotted leaders that stand between cells."""

import cv2
import numpy as np
from numpy.random import Generator

from inkloop.engines.local.arrays import Pixels
from inkloop.engines.local.deep.batches import TrainingLine
from inkloop.engines.local.layout.strips import PAPER, levelled

LONGEST = 60  # characters


def table_row(page: list[TrainingLine], random: Generator) -> TrainingLine:
    cells = [page[random.integers(len(page))]]
    for index in random.integers(len(page), size=6):
        if len(cells) < 4 and sum(len(cell.text) for cell in [*cells, page[index]]) < LONGEST:
            cells.append(page[index])
    height = len(cells[0].strip)
    pieces = [piece for cell in cells for piece in (_border(height, random), levelled(cell.strip))]
    strip = np.hstack([*pieces, _border(height, random)][random.integers(2) : len(pieces) + random.integers(2)])
    scale = cells[0].width / cells[0].strip.shape[1]
    return TrainingLine(strip, scale * strip.shape[1], " ".join(cell.text for cell in cells))


def _border(height: int, random: Generator) -> Pixels:
    is_dotted = random.random() < 0.6
    border = np.full((height, random.integers(30, 110) if is_dotted else random.integers(10, 30)), PAPER, np.uint8)
    ink, level, pitch = int(random.integers(30, 150)), height * random.uniform(0.56, 0.7), random.uniform(4, 14)
    for x in np.arange(3, border.shape[1] - 3, pitch) if is_dotted else ():
        centre = round(x + random.normal(0, 0.7)), round(level + random.normal(0, 0.4))
        cv2.ellipse(border, centre, (int(random.integers(1, 2 + int(pitch) // 7)), 1), 0, 0, 360, ink, -1, cv2.LINE_AA)
    if not is_dotted or random.random() < 0.4:
        x = int(random.integers(2, border.shape[1] - 2))
        cv2.line(border, (x, 0), (x, height), int(random.integers(0, 140)), int(random.integers(1, 4)), cv2.LINE_AA)
    return cv2.GaussianBlur(border, (0, 0), 0.5)
