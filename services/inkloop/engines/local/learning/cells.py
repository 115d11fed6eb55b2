"""Gives the parts of a register's pieces their verified text, cell by cell."""

from dataclasses import replace

from inkloop.core.layout import Layout
from inkloop.engines.local.features import Features
from inkloop.engines.local.hand import Correction, scores
from inkloop.engines.local.learning import align, places
from inkloop.engines.local.learning.align import Matches
from inkloop.engines.local.tables import verified
from inkloop.engines.local.tables.cells import Part
from inkloop.engines.local.tables.ink import Ink
from inkloop.engines.local.tables.lesson import Lesson
from inkloop.engines.local.tables.verified import Verified

Span = tuple[int, int, int]  # a row of the features, and the frames at which a part of it starts and stops


def lesson_of(page: Features, layout: Layout, correction: Correction | None) -> Lesson | None:
    """None unless it is a register's page with rows."""
    if not (page.ruling and page.ruling.pieces and (rows := Verified.of(layout))):
        return None
    is_legible = correction is not None or not page.layer.lacks_script_of(layout.text)
    ink, ignored = Ink.read(page.ruling, *scores(page, correction)), places.ignored_rows(page, layout)
    ink = replace(
        ink, pieces=[piece.reading("", piece.frames) if piece.index in ignored else piece for piece in ink.pieces]
    )
    return Lesson.on(verified.with_lines(ink, places.taught_lines(layout), rows.drawn, is_legible=is_legible), rows)


def match(page: Features, layout: Layout, lesson: Lesson) -> list[tuple[Span, str]]:
    """A speck in an empty cell is given no text, so that it is learned as one."""
    found = [(parts[at], text) for parts, cell in lesson.cells() for at, text in _in_cell(parts, cell)]
    others = lesson.others()
    found += [(others[at], text) for at, text in align.by_text([part.text for part in others], lesson.verified.others)]
    # Lines that a person drew where no piece lies were cut out by themselves.
    first_drawn = len(page.frames) - page.drawn
    by_outline = {tuple(line.polygon): line for line in places.taught_lines(layout)}
    drawn = [
        ((row, 0, len(page.frames[row])), verified.as_seen(line.text))
        for row in range(first_drawn, len(page.frames))
        if (line := by_outline.get(tuple(map(tuple, page.polygons[row].tolist()))))
    ]
    left_out = places.ignored_rows(page, layout) | places.rows_under(
        page, [polygon.tolist() for polygon in page.polygons[first_drawn:]]
    )
    own = [
        ((part.piece.index, part.start, part.stop), text) for part, text in found if part.piece.index not in left_out
    ]
    return own + drawn


def _in_cell(parts: list[Part], text: str) -> Matches:
    specks = [(at, "") for at, part in enumerate(parts) if part.piece.is_mark]
    if not text:
        return specks
    read = [at for at, part in enumerate(parts) if part.text] or range(len(parts))
    if len(read) == 1:  # then its place is evidence enough, as it must be for a figure or a ditto
        part = parts[read[0]]
        room = max(len(part.text), (part.stop - part.start) / 4)
        found = [(read[0], text)] if align.could_be(part.text, text) and len(text) <= 1.6 * room + 2 else []
    else:
        found = [(read[at], line) for at, line in align.reflowed([parts[at].text for at in read], text)]
    if " ".join(line for _, line in found) != text:
        return found
    return found + [speck for speck in specks if speck[0] not in dict(found)]
