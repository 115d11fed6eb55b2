"""The CPU work of one training. It has a child process to itself, which keeps the lines and the compiled network."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from inkloop.core.layout import Layout
from inkloop.engines.local import drawn_lines, register_page
from inkloop.engines.local.deep.batches import BATCH_WIDTH, TrainingLine, batches, endless
from inkloop.engines.local.deep.distort import SPARE
from inkloop.engines.local.features import BANDS, CLOSER, Features
from inkloop.engines.local.hand import load_hand
from inkloop.engines.local.learning import places
from inkloop.engines.local.learning.match import match
from inkloop.engines.local.recognition.graph import HEIGHT
from inkloop.engines.local.recognition.recogniser import HANDWRITING, Recogniser, built_in

RATE = 2e-3  # times a tensor's deviation; it falls evenly to zero
WIDTHS = (256, 512, 768, 1024, 1536, 2048)
MOST_PASSES = 12  # over the lines; a few pages gain nothing from more
MOST_SYMBOLS = 2000


@dataclass
class Trainer:
    lines: defaultdict[str, list[TrainingLine]] = field(default_factory=lambda: defaultdict(list))  # by kind
    slices: Iterator[bytes] = field(init=False)


_trainer = Trainer()


def add_page(image: bytes, is_table: bool, text: str | Layout, hand: bytes) -> None:
    """Keeps the rows whose text is found, with the help of a hand that was fitted to quick features."""
    try:
        upright = register_page.find_rows(image, is_table=is_table)
    except ValueError:  # a damaged image costs only its own lines
        return
    features, layout = Features.from_page(upright), places.as_written(text)
    rows, writing = upright.rows_to_read, upright.writing
    if missed := places.missed(features, layout):
        drawn = drawn_lines.find_rows(image, missed, features)
        features, rows, writing = (
            features.with_drawn(Features.from_page(drawn)),
            rows + drawn.rows_to_read,
            drawn.writing,
        )
    kind, stretch = writing.kind, writing.stretch * CLOSER[writing.kind]
    correction = load_hand(hand).corrections.get(features.recogniser)
    for (index, start, stop), line in match(features, layout, correction):
        if not line:
            continue
        strip, _ = rows[index].strip(round(HEIGHT * SPARE), stretch / SPARE, BANDS[kind] * SPARE)
        per_frame = strip.shape[1] / len(features.frames[index])
        strip = strip[:, round(start * per_frame) : round(stop * per_frame)]
        # A table's borders come from the page's layout, and gaps are left out of a strip.
        _trainer.lines[kind].append(TrainingLine(strip, strip.shape[1], " ".join(line.split())))


def begin(most_steps: int, done: int, checkpoint: bytes | None, slice_steps: int) -> int:
    """Trains the recogniser that reads most of the lines. Gives the steps that it will take in all."""
    resumed = Recogniser.from_bytes(checkpoint) if checkpoint else None
    kind = (
        resumed.kind
        if resumed
        else max(_trainer.lines, key=lambda line: len(_trainer.lines[line]), default=HANDWRITING)
    )
    start = resumed or _with_symbols_of(built_in(kind), _trainer.lines[kind])
    lines = [line for line in _trainer.lines[kind] if _fits(line, start)]
    steps = min(most_steps, round(MOST_PASSES * sum(line.width for line in lines) / BATCH_WIDTH))
    _trainer.slices = _slices(start, lines, done, steps, slice_steps)
    return steps


def train_slice() -> bytes:
    """The recogniser after some more steps."""
    return next(_trainer.slices)


def _slices(start: Recogniser, lines: list[TrainingLine], done: int, steps: int, slice_steps: int) -> Iterator[bytes]:
    from inkloop.engines.local.deep.descent import Descent  # JAX takes memory, so it loads once the lines are found

    random, descent = np.random.default_rng(done), Descent(start)
    stream = batches(endless(lines, random), descent.symbols, WIDTHS, random)
    for first in range(done, steps, slice_steps):
        for step in range(first, min(first + slice_steps, steps)):
            descent.step(next(stream), RATE * (1 - step / steps))
        yield descent.recogniser.to_bytes()


def _with_symbols_of(recogniser: Recogniser, lines: list[TrainingLine]) -> Recogniser:
    """It keeps the letters that the lines lack, since later pages may have them."""
    written = Counter(symbol for line in lines for symbol in line.text).most_common(MOST_SYMBOLS)
    symbols = "".join(sorted({*built_in(HANDWRITING).layer.symbols, *dict(written)}))
    return Recogniser(recogniser.kind, recogniser.layer.for_symbols(symbols), recogniser.weights)


def _fits(line: TrainingLine, recogniser: Recogniser) -> bool:
    """Batches are drawn from these without end, so each must be able to get into one."""
    return line.least_width <= WIDTHS[-1] and all(symbol in recogniser.layer.columns for symbol in line.text)
