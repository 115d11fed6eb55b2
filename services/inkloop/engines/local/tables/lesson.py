"""Finds a verified page's cells in its ink by their text, whatever its reading had made of the rows and columns."""

from collections.abc import Container, Sequence
from dataclasses import dataclass, field

import numpy as np

from inkloop.core.layout import Region
from inkloop.engines.local.tables import borders, cells, cutting, entries, headings, structure
from inkloop.engines.local.tables.cells import Band, CellLine, Part, Table
from inkloop.engines.local.tables.entries import Entry, Evidence
from inkloop.engines.local.tables.form import Form, Shape
from inkloop.engines.local.tables.headings import Frame
from inkloop.engines.local.tables.ink import Ink
from inkloop.engines.local.tables.profile import Profile
from inkloop.engines.local.tables.rows import SKIPPED, aligned
from inkloop.engines.local.tables.verified import Verified
from inkloop.engines.local.tables.votes import Votes

SLIGHT = 0.15  # of the usual trust in channels
MOST_MISSING = 0.3  # of the rows; a page with more teaches no shape
SHAPES, HEADINGS = 4, 4  # so many of the latest pages are kept for those
MOST_VALUES = 20_000  # characters for a column


@dataclass(frozen=True)
class FoundTable:
    table: Table
    shape: Shape
    lines: list[CellLine]
    bands: list[Band]  # of the lines that gave any text
    entries: dict[int, Entry]  # by the number of the verified row

    @property
    def skipped(self) -> list[Band]:
        taken = {at for start, end in self.entries.values() for at in range(start, end)}
        return [band for at, band in enumerate(self.bands) if at not in taken]


@dataclass(frozen=True)
class Lesson:
    ink: Ink
    verified: Verified
    tables: list[FoundTable]
    outside: list[CellLine]

    @classmethod
    def on(cls, ink: Ink, verified: Verified) -> "Lesson":
        """Headings mislead, with words over columns of figures, so it is done again without them."""
        votes = Votes(verified.values)
        first = _found(ink, verified, votes, ())
        skipped = {part.piece.index for table in first.tables for band in table.skipped for part in band.parts}
        has_rows = any(table.entries for table in first.tables)
        return _found(ink, verified, votes, skipped) if skipped and has_rows else first

    def cells(self) -> list[tuple[list[Part], str]]:
        """The parts in each cell that has any, in reading order, and its verified text."""
        found = []
        for table in self.tables:
            unread = [line for line in table.lines if not line.text]
            for row, (start, end) in table.entries.items():
                own = cells.unread_in(table.bands[start:end], unread, self.ink.height)
                unread = [line for line in unread if line not in own]
                lines = [*(line for band in table.bands[start:end] for line in band.lines), *own]
                lines.sort(key=lambda line: line.down)
                for column, text in enumerate(self.verified.rows[row]):
                    if parts := [part for line in lines if line.column == column for part in line.parts]:
                        found.append((parts, text))
        return found

    def others(self) -> list[Part]:
        """What is in no entry. A heading is not cut at the borders."""
        skipped = [line for table in self.tables for band in table.skipped for line in cells.uncut(self.ink, band)]
        return [part for line in (*skipped, *self.outside) for part in line.parts]


@dataclass(frozen=True)
class Taught:
    """All that a form needs of a lesson."""

    verified: Verified
    shapes: list[Shape] = field(default_factory=list)
    tables: list[tuple[Evidence, list[Entry]]] = field(default_factory=list)
    headings: list[str] = field(default_factory=list)
    first_rows: list[str] = field(default_factory=list)
    depths: list[float] = field(default_factory=list)

    @classmethod
    def by(cls, lesson: Lesson) -> "Taught":
        taught = cls(lesson.verified)
        missing = len(lesson.verified.rows) - sum(len(own.entries) for own in lesson.tables)
        if missing > MOST_MISSING * len(lesson.verified.rows):
            return taught
        taught.headings.extend(lesson.verified.others)
        for found in (found for found in lesson.tables if found.entries):
            frame, spans = Frame.of(lesson.ink, found.table), list(found.entries.values())
            body = [band for start, end in spans for band in found.bands[start:end]]
            ends = np.cumsum([end - start for start, end in spans]).tolist()
            evidence = structure.evidence(lesson.ink, body, found.table, frame)
            taught.shapes.append(found.shape)
            taught.tables.append((evidence, list(zip([0, *ends], ends, strict=False))))
            # Where a row was not found, what was skipped among the entries may be that row.
            skipped = found.skipped if missing == 0 else found.bands[: spans[0][0]]
            taught.headings.extend(text for band in skipped for text in headings.wordings(band))
            taught.first_rows.extend(text for band in body[:6] for text in headings.wordings(band))
            taught.depths.append(float(frame.depths(found.bands, lesson.ink.height)[spans[0][0]]))
        return taught


def form_of(pages: Sequence[Taught]) -> Form:
    """The latest page comes last, and says which columns there are."""
    if not pages:
        return Form()
    names = pages[-1].verified.names
    values: list[list[str]] = [[] for _ in names]
    for page in reversed(pages):
        own_names = names if len(page.verified.names) == len(names) else page.verified.names
        for name, own in zip(own_names, page.verified.values, strict=True):
            if name in names and sum(map(len, column := values[names.index(name)])) < MOST_VALUES:
                column += own
    latest = [page for page in reversed(pages) if page.shapes]
    alike = [page for page in latest if len(page.verified.names) == len(names)]
    depths = [depth for page in latest[:HEADINGS] for depth in page.depths]
    return Form(
        names=names,
        values=values,
        pages=[page.shapes for page in alike[:SHAPES]],
        weights=entries.learn([table for page in alike for table in page.tables]),
        headings=list(dict.fromkeys(text for page in latest for text in page.headings)),
        first_rows=list(dict.fromkeys(text for page in latest[:HEADINGS] for text in page.first_rows)),
        header_depth=float(np.percentile(depths, 30)) if depths else None,
    )


def _found(ink: Ink, verified: Verified, votes: Votes, skipped: Container[int]) -> Lesson:
    """Borders that were drawn, or else ruled, hold unless the text plainly fits others better."""
    lengths = [sum(map(len, own)) for own in verified.values]
    drawn = [across for region in verified.drawn for across in _drawn_borders(ink, region)]
    profile = Profile(ink, skipped)
    sums = profile.votes(votes)
    tried: dict[tuple[float, ...], tuple[float, Lesson]] = {}
    for given, trust in ((drawn, 1), ([], 1), ([], SLIGHT)):
        found = borders.by_text(profile, sums, lengths, given, trust)
        cuts = tuple(profile.symbols[profile.nearest(across)] for own in found for across in own)
        if cuts not in tried:
            tables = [cells.straight(ink, own) for own in found]
            lines, outside = cutting.divided(ink, tables, votes)
            bands = [cells.bands_of([line for line in own if line.text], ink.height) for own in lines]
            cost, spans = aligned(bands, verified.rows)
            cost += SKIPPED * sum(len(line.text) for line in outside) + len(tried) * (1 + 0.02 * cost)
            shapes = [borders.shape_of(profile, own) for own in found]
            own_tables = list(map(FoundTable, tables, shapes, lines, bands, spans))
            tried[cuts] = cost, Lesson(ink, verified, own_tables, outside)
    return min(tried.values(), key=lambda attempt: attempt[0])[1]


def _drawn_borders(ink: Ink, region: Region) -> list[float]:
    table = cells.drawn(ink, region)
    y = float(ink.ruling.on_page(region.polygon)[:, 1].mean())
    xs = table.at(y)
    return [float(across) for across in ink.axes.across(xs, np.full(len(xs), y))]
