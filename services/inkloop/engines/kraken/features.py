"""A page's features as a kraken model sees them. Only child processes import this, and with it torch."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from inkloop.core.layout import Line
from inkloop.engines.kraken import lines
from inkloop.engines.kraken.model import Model
from inkloop.engines.local import drawn_lines, page, register_page
from inkloop.engines.local.features import Features, SeenRow
from inkloop.engines.local.layout import reading_order, strips
from inkloop.engines.local.recognition.graph import HEIGHT


def extract(image: bytes, is_table: bool, file: str, name: str) -> bytes:
    return _features(register_page.find_rows(image, is_table=is_table), file, name)


def extract_lines(image: bytes, drawn: Sequence[Line], of_page: bytes, file: str, name: str) -> bytes:
    return _features(drawn_lines.find_rows(image, drawn, Features.from_bytes(of_page)), file, name)


def _features(upright: page.Upright, file: str, name: str) -> bytes:
    model, seen = _loaded(file, name), []
    for placed, line in zip(upright.rows, lines.cut(upright.rows, model), strict=True):
        # Unlike inkloop's own strips, kraken's line keeps the gaps between the row's fragments.
        strip, _ = strips.cut_strip(placed.grey, [reading_order.whole(placed.row)], HEIGHT)
        ends = placed.row[0].left, placed.row[-1].right
        starts = np.interp([fragment.left for fragment in placed.row], ends, (0, strip.shape[1]))
        frames = model.frames(line)
        xs = np.interp((np.arange(len(frames)) + 0.5) / len(frames), (0, 1), ends)
        seen.append(SeenRow(strip, starts.tolist(), frames, xs))
    return Features.from_rows(upright, seen, name, model.layer).to_bytes()


@lru_cache(maxsize=1)
def _loaded(file: str, _name: str) -> Model:
    return Model(file)
