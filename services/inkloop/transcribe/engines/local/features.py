"""All that the networks see in a page. It is stored, so that reading the page again is only a decode."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import softmax

from inkloop.transcribe.engines.local import arrays, layout, models
from inkloop.transcribe.engines.local.arrays import Floats, Integers, Pixels
from inkloop.transcribe.engines.local.strips import cut_strip

PLAUSIBLE = 0.05  # the probability at which the recogniser has seen a symbol on the page
LEVELS = 15  # steps on either side of zero; finer ones make larger blobs and hardly better text


@dataclass(frozen=True)
class Features:
    polygons: list[Integers]  # for each row, in reading order
    frames: list[Floats]  # likewise
    symbols: str  # the few of the recogniser's 18,000 that are worth scoring on this page

    @classmethod
    def from_image(cls, image: Pixels) -> Self:
        rows = layout.find_rows(image)
        corner = (image.shape[1] - 1, image.shape[0] - 1)
        polygons: list[Integers] = [layout.outline(row).clip(0, corner).round().astype(np.int32) for row in rows]
        frames = [models.strip_frames(cut_strip(image, row)) for row in rows]
        return cls(polygons, frames, "".join(sorted({" "}.union(*map(_plausible_symbols, frames)))))

    def to_bytes(self) -> bytes:
        frames = np.vstack([np.empty((0, models.FRAME_SIZE), np.float32), *self.frames])
        steps = np.abs(frames).max(axis=0, initial=1e-6) / LEVELS
        return arrays.pack(
            points=np.vstack([np.empty((0, 2), np.int32), *self.polygons]),
            point_counts=np.array([len(polygon) for polygon in self.polygons], np.int32),
            levels=np.ascontiguousarray((frames / steps).round().T, np.int8),  # by channel, which compresses better
            steps=steps,
            frame_counts=np.array([len(row) for row in self.frames], np.int32),
            symbols=arrays.from_text(self.symbols),
        )

    @classmethod
    def from_bytes(cls, blob: bytes) -> Self:
        stored = arrays.unpack(blob)
        frames = np.ascontiguousarray(stored["levels"].T) * stored["steps"]
        return cls(
            polygons=np.split(stored["points"], stored["point_counts"].cumsum())[:-1],
            frames=np.split(frames, stored["frame_counts"].cumsum())[:-1],
            symbols=arrays.to_text(stored["symbols"]),
        )


def _plausible_symbols(frames: Floats) -> set[str]:
    layer = models.last_layer()
    probabilities = softmax(frames[:, : models.NECK_SIZE] @ layer.weights + layer.bias, axis=1)
    return {layer.symbols[column] for column in np.flatnonzero(probabilities.max(axis=0) > PLAUSIBLE)}
