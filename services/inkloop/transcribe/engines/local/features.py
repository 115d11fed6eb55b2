"""All that the networks see in a page. It is stored, so that reading the page again is only a decode."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from inkloop.transcribe.engines.local import arrays, layout, models, page
from inkloop.transcribe.engines.local.arrays import Floats, Integers, Pixels
from inkloop.transcribe.engines.local.glance import contrast
from inkloop.transcribe.engines.local.strips import cut_strip

PLAUSIBLE = 3.0  # in logits: how far behind a frame's best a symbol may be, and still count as seen on the page
FULL_PAGE = 350  # line heights of writing; less than that takes little time even at full precision
LEVELS = 15  # steps on either side of zero; finer ones make larger blobs and hardly better text


@dataclass(frozen=True)
class Features:
    polygons: list[Integers]  # for each row, in reading order
    frames: list[Floats]  # likewise
    contrasts: Floats  # likewise: how much darker its ink is than its paper
    tabs: Integers  # for each border between cells: the row, the frame, and how many columns further the next cell is
    symbols: str  # the few of the recogniser's 18,000 that are worth scoring on this page
    shows_through: bool

    @classmethod
    def from_image(cls, image: Pixels, *, is_table: bool = False) -> Self:
        upright = page.find_rows(image, is_table=is_table)
        height = models.LOW_STRIP if upright.glance.is_plain else models.HIGH_STRIP
        strips: list[Pixels] = []
        polygons, tabs = [], []
        for block in upright.blocks:
            for row in block.rows:
                strip, starts = cut_strip(upright.image, row, height, upright.glance.squeeze)
                steps = np.diff(block.columns_of(row), prepend=0)
                if steps[1:].any():
                    tabs += [
                        (len(strips), x // models.FRAME_WIDTH, it)
                        for x, it in zip(starts, steps, strict=True)
                        if it > 0
                    ]
                polygons.append(upright.in_master(layout.outline(row)))
                strips.append(strip)
        quick = sum(strip.shape[1] for strip in strips) > FULL_PAGE * height
        frames, contrasts = [models.strip_frames(strip, quick=quick) for strip in strips], list(map(contrast, strips))
        symbols = "".join(sorted({" "} | _plausible_symbols(frames)))
        borders = np.array(tabs, np.int32).reshape(-1, 3)
        return cls(polygons, frames, np.array(contrasts, np.float32), borders, symbols, upright.shows_through)

    def look(self) -> tuple[Floats, Floats]:
        """The mean and the deviation of what the recogniser sees, which tell writers apart."""
        seen = np.vstack([np.zeros((1, models.FRAME_SIZE), np.float32), *self.frames])[:, models.NECK_SIZE :]
        return seen.mean(axis=0), seen.std(axis=0) + 1e-3

    def to_bytes(self) -> bytes:
        frames = np.vstack([np.empty((0, models.FRAME_SIZE), np.float32), *self.frames])
        steps = np.abs(frames).max(axis=0, initial=1e-6) / LEVELS
        return arrays.pack(
            points=np.vstack([np.empty((0, 2), np.int32), *self.polygons]),
            point_counts=np.array([len(polygon) for polygon in self.polygons], np.int32),
            levels=np.ascontiguousarray((frames / steps).round().T, np.int8),  # by channel, which compresses better
            steps=steps,
            frame_counts=np.array([len(row) for row in self.frames], np.int32),
            contrasts=self.contrasts,
            tabs=self.tabs,
            symbols=arrays.from_text(self.symbols),
            shows_through=np.array(self.shows_through),
        )

    @classmethod
    def from_bytes(cls, blob: bytes) -> Self:
        stored = arrays.unpack(blob)
        frames = np.ascontiguousarray(stored["levels"].T) * stored["steps"]
        return cls(
            polygons=np.split(stored["points"], stored["point_counts"].cumsum())[:-1],
            frames=np.split(frames, stored["frame_counts"].cumsum())[:-1],
            contrasts=stored["contrasts"],
            tabs=stored["tabs"],
            symbols=arrays.to_text(stored["symbols"]),
            shows_through=bool(stored["shows_through"]),
        )


def _plausible_symbols(rows: list[Floats]) -> set[str]:
    """Ideographs are most of the work, so a row is scored for them only if its two oddest frames show one."""
    layer, seen = models.last_layer(), set()
    for frames in rows:
        neck = frames[:, : models.NECK_SIZE]
        columns, logits = layer.alphabetic, neck @ layer.alphabetic_weights + layer.bias[layer.alphabetic]
        oddest = neck[np.argsort(logits.max(axis=1))[:2]]
        if not np.isin((oddest @ layer.weights + layer.bias).argmax(axis=1), layer.alphabetic).all():
            columns, logits = np.arange(len(layer.symbols)), neck @ layer.weights + layer.bias
        seen |= set(columns[(logits > logits.max(axis=1, keepdims=True) - PLAUSIBLE).any(axis=0)].tolist())
    return {layer.symbols[column] for column in seen}
