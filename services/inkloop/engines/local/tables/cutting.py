"""Cuts pieces at the borders, between words where it can, and gathers the parts into the lines of cells."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import groupby, pairwise

import numpy as np

from inkloop.engines.local.arrays import Floats, Integers
from inkloop.engines.local.tables.cells import OUTSIDE, SAME_LINE, CellLine, Part, Table, part_of
from inkloop.engines.local.tables.ink import Ink, Piece
from inkloop.engines.local.tables.votes import Votes

INSIDE = 0.25  # of a piece: what sticks out of a table is still in its cell
# What it costs to give a symbol to a column that it lies outside of, for each height and at most; and to cut.
ASTRAY, MOST_ASTRAY, VOTE = 1.0, 1.2, 0.4
AT_A_SPACE, AT_A_CHANGE, IN_A_NUMBER, IN_A_WORD = 0.3, 1, 2, 7


def divided(ink: Ink, tables: Sequence[Table], votes: Votes | None) -> tuple[list[list[CellLine]], list[CellLine]]:
    """The lines of each table, and those outside them all."""
    parts: defaultdict[tuple[int, int], list[Part]] = defaultdict(list)
    for piece in ink.pieces:
        for cell, part in _cut(ink, piece, tables, votes):
            parts[cell].append(part)
    lines: list[list[CellLine]] = [[] for _ in tables]
    outside = []
    for (table, column), own in sorted(parts.items()):
        if column == OUTSIDE:
            outside += [CellLine([part], OUTSIDE) for part in own]
        else:
            lines[table] += _lines_of(own, column, ink.height)
    return lines, outside


def _lines_of(parts: Sequence[Part], column: int, height: float) -> list[CellLine]:
    """A part that gave no text is a line by itself."""
    lines: list[list[Part]] = []
    for part in sorted((part for part in parts if part.text), key=lambda part: part.fragment.left):
        level = [line for line in lines if abs(line[-1].down - part.down) < SAME_LINE * height]
        if before := [line for line in level if line[-1].fragment.right < part.fragment.left + height / 2]:
            min(before, key=lambda line: abs(line[-1].down - part.down)).append(part)
        else:
            lines.append([part])
    return [CellLine(own, column) for own in (*lines, *([part] for part in parts if not part.text))]


def _cut(ink: Ink, piece: Piece, tables: Sequence[Table], votes: Votes | None) -> list[tuple[tuple[int, int], Part]]:
    whole = part_of(ink, piece, 0, piece.frame_count)
    written = [at for at, symbol in enumerate(piece.text) if symbol != " "]
    frames = piece.frames[written] if written else np.array([piece.frame_count // 2])
    xs, ys = piece.points(frames + 0.5)
    around = [(index, table) for index, table in enumerate(tables) if table.top <= whole.down <= table.bottom]
    cells = [(index, column) for index, table in around for column in range(table.count)]
    lefts, rights = np.reshape([span for _, table in around for span in pairwise(table.at(ys.mean()))], (-1, 2)).T
    astray = np.maximum(lefts - xs[:, None], xs[:, None] - rights).clip(min=0) / ink.height
    if (astray == 0).any(axis=1).mean() < INSIDE:
        return [((0, OUTSIDE), whole)]
    nearest = astray.argmin(axis=1)
    if (nearest == nearest[0]).all():
        return [(cells[nearest[0]], whole)]

    costs = np.minimum(ASTRAY * astray + 0.3 * (astray > 0), MOST_ASTRAY)
    costs[:, np.setdiff1d(np.arange(len(cells)), nearest)] = np.inf
    if votes:
        costs -= VOTE * votes.on(piece.text)[written][:, [column for _, column in cells]]
    gaps = np.diff(xs) / piece.fragment.height
    chosen = _cheapest(
        costs, [_cost_of_cut(piece.text, *pair, gap) for pair, gap in zip(pairwise(written), gaps, strict=True)]
    )
    runs = [(cell, [at for at, _ in run]) for cell, run in groupby(enumerate(chosen), lambda entry: entry[1])]
    reach = max(round(0.6 * piece.fragment.height * piece.frame_count / piece.fragment.width), 2)
    seams = [0, *((frames[own[0] - 1] + frames[own[0]] + 1) // 2 for _, own in runs[1:]), piece.frame_count]
    return [
        (cells[cell], part_of(ink, piece, max(start, frames[own[0]] - reach), min(stop, frames[own[-1]] + reach + 1)))
        for (cell, own), (start, stop) in zip(runs, pairwise(seams), strict=True)
    ]


def _cost_of_cut(text: str, before: int, after: int, gap: float) -> float:
    """Between two symbols that are `gap` heights apart. Cells that touch are read as one word."""
    if after > before + 1 or gap > 1:
        return AT_A_SPACE * (1 - min(gap, 2))
    first, second = text[before], text[after]
    changes = first.isalpha() != second.isalpha() or (first.islower() and second.isupper()) or not first.isalnum()
    return AT_A_CHANGE if changes else IN_A_NUMBER if second.isdigit() else IN_A_WORD


def _cheapest(costs: Floats, cuts: Sequence[float]) -> list[int]:
    """A cell for each symbol. They follow one another from the left."""
    order = np.arange(costs.shape[1])
    totals, choices = costs[0], list[Integers]()
    for own, cut in zip(costs[1:], cuts, strict=True):
        steps = totals[:, None] + np.where(order[:, None] == order, 0, np.where(order[:, None] < order, cut, np.inf))
        choices.append(steps.argmin(axis=0))
        totals = steps.min(axis=0) + own
    chosen = [int(totals.argmin())]
    for choice in reversed(choices):
        chosen.append(int(choice[chosen[-1]]))
    return chosen[::-1]
