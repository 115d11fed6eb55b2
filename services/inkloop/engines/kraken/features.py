"""A page's features as a kraken model sees them. Only child processes import this, and with it torch."""

from functools import lru_cache

import numpy as np

from inkloop.engines.kraken import lines
from inkloop.engines.kraken.model import Model
from inkloop.engines.local import page
from inkloop.engines.local.features import Features, SeenRow
from inkloop.engines.local.layout import strips
from inkloop.engines.local.recognition.graph import HEIGHT


def extract(image: bytes, is_table: bool, file: str, name: str) -> bytes:
    model, upright = _loaded(file, name), page.find_rows(page.decoded(image), is_table=is_table)
    seen = []
    for placed, line in zip(upright.rows, lines.cut(upright.rows, model), strict=True):
        # Unlike inkloop's own strips, kraken's line keeps the gaps between the row's fragments.
        strip, _ = strips.cut_strip(placed.grey, [lines.whole(placed.row)], HEIGHT)
        ends = placed.row[0].left, placed.row[-1].right
        starts = np.interp([fragment.left for fragment in placed.row], ends, (0, strip.shape[1]))
        seen.append(SeenRow(strip, starts.tolist(), model.frames(line)))
    return Features.from_rows(upright, seen, name, model.layer).to_bytes()


@lru_cache(maxsize=1)
def _loaded(file: str, _name: str) -> Model:
    return Model(file)
