"""Gathers lines into batches of a few fixed shapes, because JAX compiles the network anew for each shape."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from inkloop.engines.local.arrays import Integers, Pixels
from inkloop.engines.local.deep.distort import distorted
from inkloop.engines.local.layout.strips import PAPER
from inkloop.engines.local.learning import ctc
from inkloop.engines.local.recognition.graph import FRAME_WIDTH, HEIGHT

BATCH_WIDTH = 3072  # of all its strips together
SQUEEZE, STRETCH = 0.88, 1.2  # how far a line is changed to fill its strip


@dataclass(frozen=True)
class TrainingLine:
    strip: Pixels  # see `distort.SPARE`
    width: float  # that it would have in a reading
    text: str

    @property
    def least_width(self) -> float:
        """With a frame for every symbol, and one to spare at each end."""
        return max(self.width * SQUEEZE, FRAME_WIDTH * (ctc.frames_needed(np.array(list(self.text))) + 2))


@dataclass(frozen=True)
class Batch:
    strips: Pixels
    labels: Integers  # columns of the last layer, padded with zeros


def batches(lines: Iterable[TrainingLine], alphabet: str, widths: Sequence[int], random: Generator) -> Iterator[Batch]:
    """Lines that fit no strip, or have a symbol outside the alphabet, are left out."""
    columns = {symbol: column for column, symbol in enumerate(alphabet, start=1)}
    waiting: dict[int, list[tuple[Pixels, Integers]]] = defaultdict(list)
    for line in lines:
        labels = np.array([columns.get(symbol, 0) for symbol in line.text], np.int32)
        wanted = max(line.width * random.uniform(0.9, 1.1), line.least_width)
        width = next((width for width in widths if max(wanted * SQUEEZE, line.least_width) <= width), 0)
        if not width or not labels.all():
            continue
        strip = distorted(line.strip, round(min(wanted * STRETCH, width)), random)
        margin = width - strip.shape[1]
        before = random.integers(margin + 1) if random.random() < 0.3 else 0
        strip = np.pad(strip, [(0, 0), (before, margin - before)], constant_values=PAPER)
        waiting[width].append((strip, np.pad(labels, (0, width // FRAME_WIDTH - len(labels)))))
        if len(waiting[width]) == BATCH_WIDTH // width:
            strips, padded = zip(*waiting.pop(width), strict=True)
            yield Batch(np.stack(strips).reshape(-1, HEIGHT, width), np.stack(padded))


def endless(lines: Sequence[TrainingLine], random: Generator) -> Iterator[TrainingLine]:
    while True:
        yield from (lines[index] for index in random.permutation(len(lines)))
