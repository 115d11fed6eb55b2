"""A page's tables with their headings and entries, as far as its ink and what has been learned show them."""

from collections.abc import Sequence
from dataclasses import dataclass

from inkloop.engines.local.tables import borders, cells, cutting, entries, headings
from inkloop.engines.local.tables.cells import Band, CellLine, Table
from inkloop.engines.local.tables.entries import Evidence
from inkloop.engines.local.tables.form import Form
from inkloop.engines.local.tables.headings import Frame
from inkloop.engines.local.tables.ink import Ink
from inkloop.engines.local.tables.profile import Profile
from inkloop.engines.local.tables.votes import Votes


@dataclass(frozen=True)
class Filled:
    table: Table
    headings: list[Band]
    entries: list[list[Band]]
    lines: list[CellLine]  # those that gave no text too


@dataclass(frozen=True)
class Structure:
    tables: list[Filled]
    outside: list[CellLine]


def find(ink: Ink, form: Form, votes: Votes | None, names: Sequence[str]) -> Structure:
    def fitted(found: borders.Borders) -> Structure:
        return within(ink, [cells.straight(ink, own) for own in found], form, votes, names)

    profile = Profile(ink)
    if not (form.pages and votes):
        return fitted(borders.unaided(profile, len(names)))
    # Headings mislead, with words over columns of figures, but are known only once there are columns.
    first = fitted(borders.like(profile, form.pages, profile.votes(votes)))
    bands = [band for filled in first.tables for band in filled.headings]
    profile = Profile(ink, {part.piece.index for band in bands for part in band.parts})
    return fitted(borders.like(profile, form.pages, profile.votes(votes))) if bands and profile.body else first


def within(ink: Ink, tables: Sequence[Table], form: Form, votes: Votes | None, names: Sequence[str]) -> Structure:
    lines, outside = cutting.divided(ink, tables, votes)
    filled = []
    for table, own in zip(tables, lines, strict=True):
        frame = Frame.of(ink, table)
        bands = cells.bands_of([line for line in own if line.text], ink.height)
        is_heading = headings.find(ink, bands, frame, form, names) if bands else []
        body = [band for band, flag in zip(bands, is_heading, strict=True) if not flag]
        found = entries.find(evidence(ink, body, table, frame), form.weights) if body else []
        filled.append(
            Filled(table, [band for band in bands if band not in body], [body[start:end] for start, end in found], own)
        )
    return Structure(filled, outside)


def evidence(ink: Ink, body: Sequence[Band], table: Table, frame: Frame) -> Evidence:
    return Evidence.of(body, table.count, frame.ruled_above(body), ink.height)
