"""A transcription that comes into a register, whose columns have names."""

from collections.abc import Sequence
from itertools import count

from inkloop.core import tables
from inkloop.core.layout import Layout, Line, unnamed_column

HEADER_WITHIN = 5  # lines, since a title may stand above it


def in_columns(layout: Layout, columns: Sequence[str]) -> Layout:
    """A table's columns take the names from the left. So do a plain text's, unless a header names them."""
    if layout.regions:
        return tables.with_names(layout, {unnamed_column(index): name for index, name in enumerate(columns)})
    texts = [line.text for line in layout.lines]
    for index, text in enumerate(texts[:HEADER_WITHIN]):
        if places := _named_places(text, columns):
            above = [title.rstrip("\t") for title in texts[:index]]
            rows = [_in_order(row, places) for row in texts[index + 1 :]]
            return Layout(lines=[Line(text=own) for own in (*above, *rows)]) if rows else layout
    return layout


def _named_places(header: str, columns: Sequence[str]) -> list[int]:
    """Each cell's column, if most cells name one. Another stays where it is if that is free, or else goes last."""
    known = {name.casefold(): place for place, name in enumerate(columns)}
    named = [known.pop(cell.strip().casefold(), None) for cell in header.rstrip().split("\t")]
    if len(columns) - len(known) <= max(len(named) / 2, 1):
        return []
    free, further = set(known.values()), count(len(columns))
    return [place if place is not None else own if own in free else next(further) for own, place in enumerate(named)]


def _in_order(row: str, places: Sequence[int]) -> str:
    if "\t" not in row:
        return row
    cells = row.split("\t")
    by_place = dict(zip(places, cells, strict=False))
    ordered = [*(by_place.get(place, "") for place in range(max(places) + 1)), *cells[len(places) :]]
    return "\t".join(ordered)
