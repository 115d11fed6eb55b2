"""Reads a register's page into tables, each cell with its own column's model of the language."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from inkloop.core.layout import Column, Line, Region, RegionKind, new_ids, unnamed_column
from inkloop.core.reading import Transcript
from inkloop.engines.local.arrays import Floats
from inkloop.engines.local.decoding import evidence
from inkloop.engines.local.decoding.decode import Reader, read_row
from inkloop.engines.local.features import Features
from inkloop.engines.local.hand import Hand
from inkloop.engines.local.language.language_model import Language
from inkloop.engines.local.layout import reading_order
from inkloop.engines.local.tables import cells, structure
from inkloop.engines.local.tables.cells import Band, CellLine
from inkloop.engines.local.tables.ink import Ink
from inkloop.engines.local.tables.ruling import Ruling
from inkloop.engines.local.tables.structure import Filled

USUALLY = 0.7  # of the entries
INSISTING = 0.02  # times the blank's probability, where a line gave no text in a column that usually has some
SURE_MARK = 0.4  # the confidence from which a mark that the detector passed over is taken for writing


def read_register(
    page: Features, ruling: Ruling, hand: Hand, names: Sequence[str], drawn: Sequence[Region]
) -> Transcript:
    """Within the `drawn` tables if there are any, and otherwise with the columns that are named, or that are found."""
    reader = Reader.of(page, hand)
    ink = Ink.read(ruling, reader.symbols, reader.logits)
    form, votes, languages = hand.columns(tuple(names))
    if drawn:
        tables = [cells.drawn(ink, region) for region in drawn]
        fit = all(table.count == len(form.values) for table in tables)
        found = structure.within(ink, tables, form, votes if fit else None, names)
    else:
        found = structure.find(ink, form, votes, names)

    page_lines = PageLines(reader, ink, new_ids("region", {region.id for region in drawn}))
    for index, filled in enumerate(found.tables):
        if drawn:
            region = drawn[index].model_copy(update={"kind": RegionKind.TABLE, "cells": []})
        else:
            region = _region(ink, filled, names or list(map(unnamed_column, range(filled.table.count))))
        own = languages if len(languages) == filled.table.count else [reader.language] * filled.table.count
        page_lines.add_table(filled, region, own, keep=bool(drawn))
    outside = [line for band in cells.bands_of(found.outside, ink.height) for line in cells.uncut(ink, band)]
    page_lines.add_notes(outside)
    return evidence.judged(page, page_lines.lines, page_lines.regions, readable=reader.is_informed)


class PageLines:
    """Gathers a page's lines and regions, in reading order."""

    def __init__(self, reader: Reader, ink: Ink, ids: Iterator[str]) -> None:
        self.reader, self.ink, self.ids = reader, ink, ids
        self.lines: list[Line] = []
        self.regions: list[Region] = []

    def add_table(self, filled: Filled, region: Region, languages: Sequence[Language], *, keep: bool) -> None:
        region.id = region.id or next(self.ids)
        headings, row = list(filled.headings), 0
        uses = Counter(
            column for entry in filled.entries for column in {line.column for band in entry for line in band.lines}
        )
        usually_filled = {column for column, count in uses.items() if count >= USUALLY * len(filled.entries)}
        for entry in filled.entries:
            above = [band for band in headings if band.down < entry[0].down]
            headings = headings[len(above) :]
            self._add_headings(above)
            own_lines = [line for band in entry for line in band.lines]
            wanted = usually_filled - {line.column for line in own_lines}
            unread = cells.unread_in(entry, filled.lines, self.ink.height)
            own_lines += {line.column: line for line in unread if line.column in wanted and not line.is_mark}.values()
            in_order = sorted(own_lines, key=lambda line: line.column)
            read = [(own, self._read(own, languages[own.column])) for own in in_order]
            written = {own.column for own, line in read if line.words and not own.is_mark}
            kept = [(own, line) for own, line in read if _is_writing(own, line, own.column in written)]
            for own, line in kept:
                line.region, line.row, line.column = region.id, row, own.column
                self.lines.append(line)
            row += bool(kept)
        self._add_headings(headings)
        if row or keep:
            self.regions.append(region)

    def add_notes(self, outside: Sequence[CellLine]) -> None:
        page = self.reader.page
        slanting = [self.reader.row(index) for index in range(len(self.ink.pieces), len(page.frames))]
        self._add(RegionKind.MARGIN, [*(self._read(line, self.reader.language) for line in outside), *slanting])

    def _add_headings(self, bands: Sequence[Band]) -> None:
        lines = [line for band in bands for line in cells.uncut(self.ink, band)]
        self._add(RegionKind.HEADING, [self._read(line, self.reader.language) for line in lines])

    def _add(self, kind: RegionKind, lines: list[Line]) -> None:
        if lines := [line for line in lines if line.words and not evidence.is_stain(line, is_pale=False)]:
            self.regions.append(Region(id=next(self.ids), kind=kind))
            self.lines += [line.model_copy(update={"region": self.regions[-1].id}) for line in lines]

    def _read(self, own: CellLine, language: Language) -> Line:
        """Its parts are read as one, with a space between them."""
        page, ruling, how = self.reader.page, self.ink.ruling, self.reader.beam
        space = np.eye(1, len(how.symbols) + 1, how.symbols.find(" ") + 1)
        frames: list[Floats] = []
        xs, strokes, baseline = [], [], []
        for part in own.parts:
            index, fragment = part.piece.index, part.fragment
            inside = page.strokes[index][(part.start <= page.strokes[index]) & (page.strokes[index] < part.stop)]
            strokes.append(inside - part.start + sum(map(len, frames)))
            frames += [self.reader.probabilities(index)[part.start : part.stop], space]
            xs.append(part.piece.points(np.arange(part.start, part.stop + 1) + 0.5)[0])
            baseline.append(
                np.column_stack([fragment.xs, np.interp(fragment.xs, *ruling.on_page(page.baselines[index]).T)])
            )
        points = np.vstack(baseline)
        points[:, 0] = np.maximum.accumulate(points[:, 0])
        shares = ((np.concatenate(xs)[:-1] - points[0, 0]) / max(np.ptp(points[:, 0]), 1)).clip(0, 1)
        probabilities = np.vstack(frames[:-1])
        if not own.text:
            probabilities[:, 0] *= INSISTING
        line = read_row(probabilities, replace(how, guide=language.after), {}, np.concatenate(strokes), shares)
        for word in () if own.text else line.words:
            word.confidence, word.doubtful = min(word.confidence or 0, SURE_MARK), True
        line.text = line.text.replace("\t", " ")
        line.polygon = ruling.in_master(reading_order.outline([part.fragment for part in own.parts]))
        line.baseline = ruling.in_master(points)
        return line


def _is_writing(own: CellLine, line: Line, has_company: bool) -> bool:
    """A doubtful figure is better than an empty cell, but what the detector passed over may be only a speck."""
    if not (line.words and own.is_mark):
        return bool(line.words)
    return evidence.confidence([line]) > SURE_MARK and (not has_company or any(map(str.isalnum, line.text)))


def _region(ink: Ink, filled: Filled, names: Sequence[str]) -> Region:
    downs = [line.down for entry in filled.entries for band in entry for line in band.lines] or [0]
    ends = np.array([min(downs) - 0.6 * ink.height, max(downs) + 0.6 * ink.height])
    borders = [ink.axes.points(np.full(2, across), ends) for across in filled.table.at(ink.axes.middle)]
    tops, bottoms = np.swapaxes(borders, 0, 1)
    return Region(
        kind=RegionKind.TABLE,
        polygon=ink.ruling.in_master(np.vstack([tops, bottoms[::-1]])),
        columns=[
            Column(name=name, border=ink.ruling.in_master(own)) for name, own in zip(names, borders, strict=False)
        ],
    )
