"""Finds what is to be read on a register's page. It knows nothing of columns, so changing them costs no new look."""

from dataclasses import replace

import numpy as np

from inkloop.engines.local import notes, page
from inkloop.engines.local.arrays import Pixels
from inkloop.engines.local.layout.view import View
from inkloop.engines.local.page import PlacedRow, Upright
from inkloop.engines.local.recognition.glance import Glance
from inkloop.engines.local.tables.pieces import pieces_of
from inkloop.engines.local.tables.rules import Rules, usual_height
from inkloop.engines.local.tables.ruling import Ruling

HEADER = 0.3  # of the written height, which printed headings may fill


def find_rows(image: bytes, *, is_table: bool) -> Upright:
    """Of a register's page, or of any other."""
    return (_find_pieces if is_table else page.find_rows)(page.decoded(image))


def _find_pieces(image: Pixels) -> Upright:
    view, found, fragments, glance, shows_through = page.turned_upright(image)
    size = view.grey.shape[1], view.grey.shape[0]
    # What runs straight up is a column of short cells more often than a note.
    leaning = [stick for stick in found.sticks if abs(stick.angle) < notes.UPRIGHT]
    slanting = notes.slanting(view, replace(found, sticks=leaning))
    fragments = [fragment for fragment in fragments if not any(note.covers(fragment) for note in slanting)]
    ruling, rows = Ruling([], [], np.empty((0, 5)), np.empty((0, 4)), 1, size, view.to_master), []
    if fragments:
        rules = Rules.on(view.grey, fragments)
        pieces, is_mark = pieces_of(fragments, rules)
        ruling = Ruling(pieces, is_mark, rules.upright, rules.level, usual_height(fragments), size, view.to_master)
        unruled = View(rules.erased(view.image), view.to_master, view.master_size)
        rows = [PlacedRow(unruled, [piece], []) for piece in pieces]
        # The longest lines are often the printed ones, which must not choose the recogniser for the entries.
        ys = [float(fragment.ys[0]) for fragment in fragments]
        body = [piece for piece in pieces[: is_mark.count(False)] if piece.ys[0] > min(ys) + HEADER * np.ptp(ys)]
        glance = Glance.at(unruled.grey, body) if body else glance
    for block, note in enumerate(slanting, start=1):
        rows += [PlacedRow(note.view, row, [], block, is_margin=True) for row in note.rows]
    return Upright(rows, np.arange(len(rows), dtype=np.int32), glance.writing, shows_through, ruling)
