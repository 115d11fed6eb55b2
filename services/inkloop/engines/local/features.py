"""All that the networks see in a page. It is stored, so that reading the page again is only a decode."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import cv2
import numpy as np

from inkloop.engines.local import arrays
from inkloop.engines.local.arrays import Floats, Integers, Pixels
from inkloop.engines.local.layout import baselines, strips
from inkloop.engines.local.page import PlacedRow, Upright
from inkloop.engines.local.recognition import scripts
from inkloop.engines.local.recognition.glance import Writing
from inkloop.engines.local.recognition.graph import FRAME_WIDTH, HEIGHT
from inkloop.engines.local.recognition.last_layer import LastLayer
from inkloop.engines.local.recognition.recogniser import HANDWRITING, PRINT, Recogniser, built_in
from inkloop.engines.local.tables.ruling import Ruling

HIGH_STRIP = 48  # for poor print. It takes over twice the time.
BANDS = {PRINT: 1.0, HANDWRITING: 0.9}  # a hand's long loops make the detector's band tall, and its letters small
CLOSER = {PRINT: 1.2, HANDWRITING: 1.3}  # how much wider a close look's strips are
SECOND_OPINION = 0.35  # the share that the recogniser for print has, where both read handwriting
FULL_PAGE = 350  # line heights of writing; less than that takes little time even at full precision
LEVELS = 15  # steps on either side of zero; finer ones make larger blobs and hardly better text
LOOK_SIZE = 384  # the values at a frame's end, which come from below a recogniser's neck


@dataclass(frozen=True)
class SeenRow:
    strip: Pixels  # grey
    starts: Sequence[float]  # of its fragments, in the strip's pixels
    frames: Floats
    xs: Floats  # of each frame's middle, in the row's view


@dataclass(frozen=True)
class Features:
    recogniser: str  # a hand corrects each apart
    layer: LastLayer
    polygons: list[Integers]  # for each row, in reading order
    baselines: list[Integers]  # likewise
    blocks: Integers  # likewise: a number that the rows of one region share
    in_margin: Integers  # likewise: 1 or 0
    frames: list[Floats]  # likewise
    shares: list[Floats]  # likewise: how far along the baseline each frame lies
    strokes: list[Integers]  # likewise: the frames in which a stroke of ink begins
    contrasts: Floats  # likewise: how much darker its ink is than its paper
    lengths: Floats  # likewise: how many times as long as high its writing is
    right_to_left: Integers  # the rows' order, if the script runs that way
    tabs: Integers  # for each border between cells: the row, the frame, and how many columns further the next cell is
    symbols: str  # those that are worth scoring on this page
    shows_through: bool
    writing: Writing
    ruling: Ruling | None = None  # of a register
    drawn: int = 0  # so many of the last rows were cut out by a person's outlines; see `with_drawn`

    @classmethod
    def from_page(cls, page: Upright, trained: Recogniser | None = None, *, closely: bool = False) -> Self:
        """`trained` takes the place of the built-in recogniser of its kind.

        Looking `closely` takes over twice as long. It gains little by itself, but a hand learns far more from it.
        """
        writing, height, stretch = page.writing, HEIGHT, page.writing.stretch
        recogniser = trained if trained and trained.kind == writing.kind else built_in(writing.kind)
        if not recogniser.weights and not writing.is_plain:
            height, stretch = HIGH_STRIP, 1
        elif closely:
            stretch *= CLOSER[recogniser.kind]
        rows = page.rows_to_read
        cut = [placed.strip(height, stretch, BANDS[recogniser.kind]) for placed in rows]
        quick = sum(strip.shape[1] for strip, _ in cut) > FULL_PAGE * height
        seen = []
        for placed, (strip, starts) in zip(rows, cut, strict=True):
            frames = recogniser.frames(strip, quick=quick)
            xs = strips.frame_places(placed.row, starts, strip.shape[1], len(frames))
            seen.append(SeenRow(strip, starts, frames, xs))
        name, layer = f"trained {recogniser.kind}" if recogniser is trained else recogniser.kind, recogniser.layer
        if recogniser.kind == HANDWRITING and (closely or writing.wants_both):
            seen, name = list(map(_with_second_opinion, rows, seen)), f"{name} and print"
            layer = layer.blended(built_in(PRINT).layer, 0 if recogniser is trained else SECOND_OPINION)
        return cls.from_rows(page, seen, name, layer)

    @classmethod
    def from_rows(cls, page: Upright, seen: Sequence[SeenRow], recogniser: str, layer: LastLayer) -> Self:
        tabs, strokes = [], []
        for index, (placed, row) in enumerate(zip(page.rows, seen, strict=True)):
            frames_per_pixel = len(row.frames) / row.strip.shape[1]
            strokes.append((strips.strokes(row.strip) * frames_per_pixel).astype(np.int32))
            steps = np.diff(placed.columns, prepend=0)
            if steps[1:].any():
                starts = zip(row.starts, steps, strict=True)
                tabs += [(index, int(x * frames_per_pixel), step) for x, step in starts if step > 0]
        frames = [row.frames for row in seen]
        level = [baselines.baseline(placed.grey, placed.row) for placed in page.rows]
        return cls(
            recogniser,
            layer,
            polygons=[placed.polygon for placed in page.rows],
            baselines=[placed.view.in_master(points) for placed, points in zip(page.rows, level, strict=True)],
            blocks=np.array([placed.block for placed in page.rows], np.int32),
            in_margin=np.array([placed.is_margin for placed in page.rows], np.int32),
            frames=frames,
            shares=[baselines.shares_along(points, row.xs) for points, row in zip(level, seen, strict=True)],
            strokes=strokes,
            contrasts=np.array([strips.contrast(row.strip) for row in seen], np.float32),
            lengths=np.array([placed.length for placed in page.rows], np.float32),
            right_to_left=page.right_to_left,
            tabs=np.array(tabs, np.int32).reshape(-1, 3),
            symbols=scripts.plausible_symbols(layer, frames),
            shows_through=page.shows_through,
            writing=page.writing,
            ruling=page.ruling,
        )

    def with_drawn(self, lines: "Features") -> Self:
        """For learning, which needs no more of those rows than this."""
        return replace(
            self,
            recogniser=lines.recogniser,  # the same, unless the page has no rows of its own
            layer=lines.layer,
            polygons=self.polygons + lines.polygons,
            frames=self.frames + lines.frames,
            symbols="".join(sorted({*self.symbols, *lines.symbols})),
            drawn=len(lines.frames),
        )

    def look(self) -> tuple[Floats, Floats]:
        """The mean and the deviation of what the recogniser sees, which tell writers apart."""
        seen = np.vstack(self.frames)[:, -LOOK_SIZE:]
        return seen.mean(axis=0), seen.std(axis=0) + 1e-3

    def to_bytes(self) -> bytes:
        frames = np.vstack(self.frames) if self.frames else np.empty((0, 0), np.float32)
        # A few wild values, as a blot can give, must not coarsen all the others.
        sizes = np.sort(np.abs(frames[::3]).T.copy(), axis=1)
        largest = sizes[:, int(sizes.shape[1] * 0.998)] if len(frames) else 0
        steps = np.maximum(largest, 1e-6, dtype=np.float32) / LEVELS
        levels = (frames / steps).round().clip(-127, 127).astype(np.int8)
        return arrays.pack(
            recogniser=arrays.from_text(self.recogniser),  # first, for `recogniser_of`
            # With its last layer, a page is decoded without its recogniser. The published one is too large for that.
            **({} if self.recogniser == PRINT else self.layer.to_arrays()),
            points=np.vstack([np.empty((0, 2), np.int32), *self.polygons]),
            point_counts=_lengths(self.polygons),
            baselines=np.vstack([np.empty((0, 2), np.int32), *self.baselines]),
            baseline_counts=_lengths(self.baselines),
            blocks=self.blocks,
            in_margin=self.in_margin,
            shares=np.concatenate([np.empty(0, np.float32), *self.shares]),
            writing=arrays.from_text(json.dumps(self.writing)),
            levels=np.ascontiguousarray(levels.T),  # by channel, which compresses better
            steps=steps,
            frame_counts=_lengths(self.frames),
            strokes=np.concatenate([np.empty(0, np.int32), *self.strokes]),
            stroke_counts=_lengths(self.strokes),
            contrasts=self.contrasts,
            lengths=self.lengths,
            right_to_left=self.right_to_left,
            tabs=self.tabs,
            symbols=arrays.from_text(self.symbols),
            shows_through=np.array(self.shows_through),
            **(self.ruling.to_arrays() if self.ruling else {}),
        )

    @staticmethod
    def recogniser_of(blob: bytes) -> str:
        return arrays.to_text(arrays.first_array(blob))

    @classmethod
    def from_bytes(cls, blob: bytes) -> Self:
        stored = arrays.unpack(blob)
        frames = np.ascontiguousarray(stored["levels"].T) * stored["steps"]
        recogniser = arrays.to_text(stored["recogniser"])
        return cls(
            recogniser,
            layer=built_in(PRINT).layer if recogniser == PRINT else LastLayer.from_arrays(stored),
            polygons=np.split(stored["points"], stored["point_counts"].cumsum())[:-1],
            baselines=np.split(stored["baselines"], stored["baseline_counts"].cumsum())[:-1],
            blocks=stored["blocks"],
            in_margin=stored["in_margin"],
            shares=np.split(stored["shares"], stored["frame_counts"].cumsum())[:-1],
            writing=Writing(*json.loads(arrays.to_text(stored["writing"]))),
            frames=np.split(frames, stored["frame_counts"].cumsum())[:-1],
            strokes=np.split(stored["strokes"], stored["stroke_counts"].cumsum())[:-1],
            contrasts=stored["contrasts"],
            lengths=stored["lengths"],
            right_to_left=stored["right_to_left"],
            tabs=stored["tabs"],
            symbols=arrays.to_text(stored["symbols"]),
            shows_through=bool(stored["shows_through"]),
            ruling=Ruling.from_arrays(stored),
        )


def _with_second_opinion(placed: PlacedRow, row: SeenRow) -> SeenRow:
    """The strip for print gets the same width, so that both recognisers' frames lie at the same places."""
    strip = cv2.resize(
        placed.strip(HIGH_STRIP, 1)[0], (len(row.frames) * FRAME_WIDTH, HIGH_STRIP), interpolation=cv2.INTER_AREA
    )
    neck, backbone = np.hsplit(built_in(PRINT).frames(strip), [len(built_in(PRINT).layer.weights)])
    return replace(row, frames=np.hstack([neck, row.frames, backbone]))


def _lengths(rows: Sequence[Pixels]) -> Integers:
    return np.array([len(row) for row in rows], np.int32)
