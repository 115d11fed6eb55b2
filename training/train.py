"""Trains the handwriting recogniser, and goes on from its checkpoint if there is one.

Usage: python -m training.train LINES FONTS CHECKPOINT

The last checkpoint is the file that the wheel ships.
"""

import sys
import time
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import numpy as np
from numpy.random import Generator

from inkloop.engines.local.deep.batches import TrainingLine, batches, endless
from inkloop.engines.local.deep.descent import Descent
from inkloop.engines.local.recognition.recogniser import HANDWRITING, PRINT, Recogniser, built_in
from training import real_lines
from training.rendered_lines import Typesetter
from training.sources import SOURCES
from training.spliced_lines import Splicer
from training.table_rows import table_row

STEPS = 11_500
RATE = 3e-3  # times a tensor's deviation
FALLING = 0.7  # the last share of the steps, over which the rate falls to zero
SPLICING_FROM = 2000  # by this step the recogniser finds the letters of a known text
WIDTHS = (192, 384, 512, 768, 1024, 1536)
RENDERED, SPLICED = 0.2, 0.22  # shares of the lines; until splicing begins, a third are rendered
IN_TABLES = 0.14  # of the real lines
CHECKPOINT_STEPS = 100
COMMON = 12  # times that a symbol must occur in the public sets
LETTERS = "àáâãäåæçèéêëìíîïñòóôõöøùúûüýÿąćčďęěłńňőœřśšťůűźżž"
SIGNS = "ſß£§°«»"

Pages = list[list[TrainingLine]]


def alphabet_of(sets: list[Pages]) -> str:
    counts = Counter(symbol for pages in sets for page in pages for line in page for symbol in line.text)
    common = {symbol for symbol, count in counts.items() if count >= COMMON and symbol.isprintable()}
    return "".join(sorted({*map(chr, range(32, 127)), *LETTERS, *LETTERS.upper(), *SIGNS, *common}))


def mixed(
    sets: list[Pages], typesetter: Typesetter, splicer: Splicer | None, random: Generator
) -> Iterator[TrainingLine]:
    lines = [[line for page in pages for line in page] for pages in sets]
    streams = [endless(of_set, random) for of_set in lines]
    shares = np.array([source.share for source in SOURCES]) / [
        np.mean([len(line.text) for line in its]) for its in lines
    ]
    while True:
        luck = random.random()
        if luck < (RENDERED if splicer else 1 / 3):
            yield typesetter.line(random)
        elif splicer and luck < RENDERED + SPLICED:
            yield splicer.line(random)
        else:
            chosen = random.choice(len(sets), p=shares / shares.sum())
            page = sets[chosen][random.integers(len(sets[chosen]))]
            yield table_row(page, random) if len(page) > 1 and random.random() < IN_TABLES else next(streams[chosen])


def main() -> None:
    lines, fonts, checkpoint = map(Path, sys.argv[1:])
    sets, typesetter = [real_lines.pages_of(source, lines) for source in SOURCES], Typesetter(fonts)
    to_splice = [page for source, pages in zip(SOURCES, sets, strict=True) if source.is_spliced for page in pages]
    counter = checkpoint.with_suffix(".steps")
    if checkpoint.exists():
        done, descent = int(counter.read_text()), Descent(Recogniser.from_bytes(checkpoint.read_bytes()))
    else:
        done, descent = 0, Descent(Recogniser(HANDWRITING, built_in(PRINT).layer.for_symbols(alphabet_of(sets)), {}))

    random, losses = np.random.default_rng(done), []
    for end in (SPLICING_FROM, STEPS):
        splicer = Splicer(to_splice, descent.recogniser) if done >= SPLICING_FROM else None
        stream = batches(mixed(sets, typesetter, splicer, random), descent.symbols, WIDTHS, random)
        for batch in islice(stream, max(end - done, 0)):
            losses.append(descent.step(batch, RATE * min((STEPS - done) / (FALLING * STEPS), 1)))
            done += 1
            if done % CHECKPOINT_STEPS == 0:
                checkpoint.with_suffix(".part").write_bytes(descent.recogniser.to_bytes())
                checkpoint.with_suffix(".part").replace(checkpoint)
                counter.write_text(str(done))
                loss = np.mean(losses[-CHECKPOINT_STEPS:])
                print(
                    f"{time.strftime('%X')} step {done}: loss {loss:.3f}, {time.process_time():.0f} CPU-s", flush=True
                )


if __name__ == "__main__":
    main()
