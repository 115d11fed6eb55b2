"""Finds places for lines that have none, as on a new scan. All else about them stays as it is."""

from collections.abc import Iterator

from inkloop.core.layout import Layout, Line
from inkloop.core.text import placing
from inkloop.core.text.partners import partners


def placed_again(known: Layout, read: Layout) -> Layout:
    """`known`, with the outlines of the lines of `read` that plainly are its own."""
    copy = known.model_copy(deep=True)
    for line, other in (_by_rows if known.tables and read.tables else _by_lines)(copy, read):
        line.polygon, line.baseline = other.polygon, other.baseline
    return copy


def _by_lines(known: Layout, read: Layout) -> Iterator[tuple[Line, Line]]:
    ours, theirs = ([line for line in layout.lines if line.text] for layout in (known, read))
    widths = list(map(placing.width_of, theirs))
    for own, other in partners([line.text for line in ours], [line.text for line in theirs], widths).items():
        yield ours[own], theirs[other]


def _by_rows(known: Layout, read: Layout) -> Iterator[tuple[Line, Line]]:
    """A cell such as "idem" is told from the others only by its row."""
    placed = placing.place_text(known.text, read)
    for (_, row), (_, others) in zip(known.text_lines(), placed.text_lines(), strict=False):
        unused = {(other.column, other.text): other for other in reversed(others)}
        for line in row:
            if other := unused.pop((line.column, line.text), None):
                yield line, other
