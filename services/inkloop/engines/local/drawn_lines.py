"""Lines that a person drew or reshaped, as rows that a recogniser can be given."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache

import numpy as np

from inkloop.core.layout import Line
from inkloop.engines.local.features import Features
from inkloop.engines.local.layout import drawn
from inkloop.engines.local.layout.strips import cut_strip
from inkloop.engines.local.layout.view import View
from inkloop.engines.local.page import PlacedRow, Upright, decoded
from inkloop.engines.local.recognition.glance import STRETCH, WIDTH, Glance
from inkloop.engines.local.recognition.graph import HEIGHT
from inkloop.engines.local.recognition.recogniser import HANDWRITING, built_in

LIKE_THE_PAGE = 0.3  # a line is the way up that the page's rows are, unless the other way leaves this much less doubt


def find_rows(image: bytes, lines: Sequence[Line], page: Features | None) -> Upright:
    """One for each line. Without the features of a page that has writing, the lines choose their recogniser."""
    upright, writing = 0.0, None
    if page and page.frames:
        upright, writing = drawn.direction(page.baselines[int(page.lengths.argmax())].tolist()), page.writing
    rows = [_placed(_view(image), line, upright, writing.kind if writing else HANDWRITING) for line in lines]
    if writing is None:
        longest = max(rows, key=lambda placed: placed.length)
        writing = Glance.at(longest.grey, longest.row).writing
    return Upright(rows, np.arange(len(rows), dtype=np.int32), writing, shows_through=False)


@lru_cache(maxsize=1)
def _view(image: bytes) -> View:
    """A person draws several lines on one page, and decoding it takes as long as reading one."""
    return View.of(decoded(image))


def _placed(page: View, line: Line, upright: float, kind: str) -> PlacedRow:
    outline = np.array(line.polygon, np.int32) if line.polygon else None
    placed = PlacedRow(*drawn.find(page, line, upright), [], outline=outline)
    if line.polygon and len(set(line.baseline)) > 1:  # then its baseline says which way is up
        return placed
    view, row = drawn.on_its_head(placed.view, placed.row)
    strip = cut_strip(placed.grey, placed.row, HEIGHT, STRETCH[kind])[0][:, : WIDTH * HEIGHT]
    glance = Glance.of(built_in(kind), [strip])
    across, down = placed.view.to_master[:2, 0]
    lead = LIKE_THE_PAGE / 2 * np.cos(np.arctan2(down, across) - upright)
    is_upright = (1 - glance.certainty) * (1 - lead) <= (1 - glance.changed(np.flip).certainty) * (1 + lead)
    return placed if is_upright else replace(placed, view=view, row=row)
