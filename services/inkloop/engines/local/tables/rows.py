"""Lays a verified page's rows over the bands of its ink."""

from collections.abc import Sequence

import numpy as np
from rapidfuzz.distance import Levenshtein
from rapidfuzz.process import cdist

from inkloop.engines.local.tables.cells import Band
from inkloop.engines.local.tables.entries import MOST_BANDS, Entry

SKIPPED, SKIPPED_BAND = 0.5, 1  # what writing that no row has costs, for each symbol and each band


def aligned(tables: Sequence[Sequence[Band]], rows: Sequence[Sequence[str]]) -> tuple[float, list[dict[int, Entry]]]:
    """Gives each row, in order, the run of bands whose columns read most like its cells. First comes the cost."""
    bands = [band for own in tables for band in own]
    table_of = [index for index, own in enumerate(tables) for _ in own]
    if not bands:
        return sum(len(cell) for row in rows for cell in row), [{} for _ in tables]
    texts = [[band.text_in(column) for band in bands] for column in range(len(rows[0]))]
    sizes = np.array([sum(len(own[at]) for own in texts) for at in range(len(bands))])
    longest, sums = 2 * max(sum(map(len, row)) for row in rows) + 20, np.r_[0, sizes.cumsum()]
    spans = [
        (start, end)
        for start in range(len(bands))
        for end in range(start + 1, min(start + MOST_BANDS, len(bands)) + 1)
        if table_of[start] == table_of[end - 1] and (end == start + 1 or sums[end] - sums[start] <= longest)
    ]
    costs = np.zeros((len(spans), len(rows)))
    for column, own in enumerate(texts):
        read = [" ".join(filter(None, own[start:end])) for start, end in spans]
        distinct = {text: index for index, text in enumerate(dict.fromkeys(read))}
        distances = cdist(list(distinct), [row[column] for row in rows], scorer=Levenshtein.distance)
        costs += distances[[distinct[text] for text in read]]

    starts, ends = np.array(spans).T
    skipping = np.r_[0, (SKIPPED * sizes + SKIPPED_BAND).cumsum()]
    totals, history = skipping, []
    for index, row in enumerate(rows):
        taking = totals[starts] + costs[:, index]
        best = totals + sum(map(len, row)) + 1  # if the row is nowhere
        np.minimum.at(best, ends, taking)
        history.append((best, taking))
        totals = np.minimum.accumulate(best - skipping) + skipping

    found: list[dict[int, Entry]] = [{} for _ in tables]
    at = len(bands)
    for index, (best, taking) in reversed(list(enumerate(history))):
        at = int((best - skipping)[: at + 1].argmin())
        if len(taken := np.flatnonzero((ends == at) & (taking == best[at]))):
            start, table = int(starts[taken[0]]), table_of[at - 1]
            found[table][index] = start - table_of.index(table), at - table_of.index(table)
            at = start
    return float(totals[-1]), [dict(sorted(own.items())) for own in found]
