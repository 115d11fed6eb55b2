"""The lines that cut_lines.py cut, with their sets' transcription conventions made alike."""

import re
from pathlib import Path

import numpy as np

from inkloop.engines.local import arrays
from inkloop.engines.local.deep.batches import TrainingLine
from inkloop.engines.local.deep.distort import SPARE
from inkloop.engines.local.layout.strips import stretch_for
from inkloop.engines.local.recognition.graph import HEIGHT
from training.sources import Source

ALIKE = str.maketrans("’¬ſẜβ–—", "'-ssß--")
EDITORIAL = re.compile(r"[][<>{}⟦⟧⎀‸|~_]")  # marks for insertions, deletions and gaps, which are not on the page


def pages_of(source: Source, folder: Path) -> list[list[TrainingLine]]:
    stored = arrays.unpack((folder / source.folder).read_bytes())
    strips = np.split(stored["pixels"], stored["widths"].cumsum()[:-1], axis=1)
    texts = arrays.to_text(stored["texts"]).translate(ALIKE).split("\n")
    pages = []
    for on_page in np.split(np.arange(len(texts)), stored["page_lengths"].cumsum()):
        rows = [row for row in on_page if not EDITORIAL.search(texts[row])]
        if rows:
            widths = stored["widths"][rows] * HEIGHT * SPARE / len(strips[0])
            widths *= stretch_for(widths.sum(), sum(len(texts[row]) for row in rows))
            pages.append(
                [TrainingLine(strips[row], width, texts[row]) for row, width in zip(rows, widths, strict=True)]
            )
    return pages
