"""A quick look at a few lines, which tells print from handwriting, and whether a page is upside down or mirrored."""

from dataclasses import dataclass
from itertools import groupby

import numpy as np
from scipy.special import softmax

from inkloop.transcribe.engines.local import models
from inkloop.transcribe.engines.local.arrays import Pixels
from inkloop.transcribe.engines.local.detect import Fragment
from inkloop.transcribe.engines.local.strips import cut_strip

LINES, WIDTH = 3, 10  # the second in heights
PLAIN = 0.9  # writing that is read this surely needs no larger strips, and no second look
CLEARLY = 0.05  # how much more surely it must read the other way round
PALE = 0.4
FRAMES_PER_SYMBOL, NARROWEST = 2.1, 0.7


@dataclass(frozen=True)
class Glance:
    strips: list[Pixels]
    certainty: float  # the mean probability of the symbols read, which is low too when hardly any is
    text: str

    @classmethod
    def at(cls, image: Pixels, fragments: list[Fragment], *, closely: bool = False) -> "Glance":
        lines, width, height = (
            (2 * LINES, 2 * WIDTH, models.HIGH_STRIP) if closely else (LINES, WIDTH, models.LOW_STRIP)
        )
        longest = sorted(fragments, key=lambda it: -it.width)[:lines]
        return cls.of([cut_strip(image, [fragment], height)[0][:, : width * height] for fragment in longest])

    @classmethod
    def of(cls, strips: list[Pixels]) -> "Glance":
        layer, peaks, texts = models.last_layer(), [], []
        for strip in strips:
            logits = models.strip_frames(strip, quick=True)[:, : models.NECK_SIZE] @ layer.weights + layer.bias
            best = logits.argmax(axis=1)
            peaks += softmax(logits[best > 0], axis=1).max(axis=1, initial=0).tolist()
            texts.append("".join(layer.symbols[column] for column, _ in groupby(best.tolist())))
        return cls(
            strips, sum(peaks) / max(len(peaks), sum(it.shape[1] / it.shape[0] for it in strips), 1), " ".join(texts)
        )

    @property
    def is_plain(self) -> bool:
        return self.certainty >= PLAIN

    @property
    def squeeze(self) -> float:
        """How much narrower wide type, such as a typewriter's, can be made. Time goes with the width."""
        frames = sum(it.shape[1] for it in self.strips) / models.FRAME_WIDTH
        return min(max(FRAMES_PER_SYMBOL * len(self.text) / frames, NARROWEST), 1) if self.is_plain else 1

    def turned(self) -> "Glance":
        return self.of([it[::-1, ::-1] for it in self.strips])

    def shows_through(self) -> bool:
        """Writing on the other side of the leaf is pale, and reads better in a mirror."""
        if self.is_plain or not self.strips or max(map(contrast, self.strips)) > PALE:
            return False
        return self.of([it[:, ::-1] for it in self.strips]).certainty > self.certainty + 3 * CLEARLY


def contrast(strip: Pixels) -> float:
    ink, paper = np.percentile(strip[::2, ::2, 1], [2, 60])
    return float(1 - ink / max(paper, 1))
