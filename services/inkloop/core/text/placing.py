"""Makes plain text into lines in places, by what is already known of the page: a reading, or an earlier revision."""

import math
import re
from collections.abc import Sequence
from itertools import accumulate, islice, pairwise

from rapidfuzz.distance import Levenshtein

from inkloop.core.layout import Column, Layout, Line, Region, RegionKind, Word, cell_text, cells_of, new_ids, text_of
from inkloop.core.text.partners import ALIKE, partners

NOTHING = Layout(lines=[])
MOST_CUT = 2000  # characters of a cell; cutting it into its lines takes their square


def place_text(text: str, known: Layout, columns: Sequence[str] | None = None, *, tables: bool = True) -> Layout:
    return place([Line(text=line) for line in text.split("\n")], known, columns, tables=tables)


def place(typed: Sequence[Line], known: Layout, columns: Sequence[str] | None = None, *, tables: bool = True) -> Layout:
    """Its text is that of `typed`. Lines with tabs become rows where the page has a table, or there are `columns`."""
    known = known.tidied()
    placed = list(known.text_lines())
    found = partners(
        [line.text for line in typed],
        [text_of(region, lines) for region, lines in placed],
        [width_of(lines[0]) if len(lines) == 1 else 0 for _, lines in placed],
    )
    table = _table_for(known, columns) if tables else None
    # With no tab at all, a text says nothing of columns.
    has_rows = table is not None and (len(table.columns) == 1 or any("\t" in line.text for line in typed))
    lines: list[Line] = []
    last, row, rows_moved = Region(), -1, False
    for index, line in enumerate(typed):
        region, partner = placed[found[index]] if index in found else (None, [])
        if table and has_rows and _is_row(line, region, last, table):
            table = region if region and region.kind == RegionKind.TABLE else table
            known_row = partner[0].row if partner else -1
            row = max(known_row, row + 1 if last.id == table.id else 0)
            rows_moved |= row != known_row
            lines += _row(line, partner, table, row)
            last = table
        else:
            last = next((own for own in (region, last) if own and own.kind != RegionKind.TABLE), Region())
            own_line = _in_place_of(partner[0], line) if len(partner) == 1 else line
            lines.append(own_line.model_copy(update={"region": last.id, "row": 0, "column": 0}))

    _carry_tags(known, lines)
    ignored = [line for region, own in known.by_region() if region.kind == RegionKind.IGNORED for line in own]
    regions = [*known.regions, *([table] if table and not known.tables else [])]
    regions = [region for region in regions if has_rows or region.kind != RegionKind.TABLE]
    if rows_moved:
        regions = [region.model_copy(update={"cells": []}) for region in regions]
    return Layout(lines=[*lines, *ignored], regions=regions).tidied()


def _table_for(known: Layout, columns: Sequence[str] | None) -> Region | None:
    if known.tables or columns is None:
        return next(iter(known.tables), None)
    return Region(
        id=next(new_ids("table", known.ids)), kind=RegionKind.TABLE, columns=[Column(name=name) for name in columns]
    )


def _is_row(line: Line, its_region: Region | None, last: Region, table: Region) -> bool:
    """A line with no tab and no partner is a row only among rows, as when an editor has dropped its last tabs."""
    if (
        table.columns
        and line.text.casefold().split() == " ".join(column.name for column in table.columns).casefold().split()
    ):
        return False  # a spreadsheet's header
    if its_region:
        return its_region.kind == RegionKind.TABLE or ("\t" in line.text and its_region.kind == RegionKind.TEXT)
    return "\t" in line.text or bool(line.text and (last.kind == RegionKind.TABLE or len(table.columns) == 1))


def _row(line: Line, partner: Sequence[Line], table: Region, row: int) -> list[Line]:
    texts, known = line.text.split("\t"), cells_of(partner) if partner else []
    found = partners(texts, list(map(cell_text, known)))
    for column, cell in enumerate(known[: len(texts)]):
        if column not in found and column not in found.values() and len(cell) == 1 and len(known) > 1:
            found[column] = column  # the same row and column is evidence enough
    lines, words = [], iter(line.words)
    for column, text in enumerate(texts):
        if text or column == len(texts) - 1:
            cell = known[found[column]] if text and column in found else []
            for piece, known_line in _cut_like(text, [own for own in cell if own.text]):
                own = Line(text=piece, words=list(islice(words, len(piece.split()))))
                own = _in_place_of(known_line, own) if known_line else own
                lines.append(own.model_copy(update={"region": table.id, "row": row, "column": column}))
    return lines


def _cut_like(text: str, cell: Sequence[Line]) -> list[tuple[str, Line | None]]:
    """A cell's text, cut at the spaces where its known lines end."""
    if len(cell) < 2 or text == cell_text(cell):
        return [(line.text if len(cell) > 1 else text, line) for line in cell] or [(text, None)]
    spaces = [space.start() for space in re.finditer(r"(?<=\S) (?=\S)", text)]
    if spaces and len(text) + len(cell_text(cell)) <= MOST_CUT:
        ends = [end - 1 for end in accumulate(len(line.text) + 1 for line in cell[:-1])]
        cuts = [min(spaces, key=lambda space: abs(space - end)) for end in _mapped(ends, cell_text(cell), text)]
        pieces = [text[start + 1 : end] for start, end in pairwise([-1, *cuts, len(text)])]
        if all(pieces):
            return [
                (piece, line if Levenshtein.normalized_similarity(piece, line.text) >= ALIKE else None)
                for piece, line in zip(pieces, cell, strict=True)
            ]
    return [(text, None)]


def _in_place_of(known: Line, line: Line) -> Line:
    """Where the other reader saw another word, that becomes an alternative."""
    words: list[Word] = [word.model_copy() for word in line.words]
    theirs = known.text.split()
    for change in Levenshtein.editops([word.text for word in words], theirs):
        if change.tag == "replace":
            words[change.src_pos].alternatives = [theirs[change.dest_pos]]
    return known.model_copy(update={"text": line.text, "words": words, "tags": []})


def _carry_tags(known: Layout, lines: list[Line]) -> None:
    """A tag follows its line. If that is gone, it goes to the same words on a new one."""
    by_id = {line.id: line for line in lines}
    new_lines = [line for line in lines if not line.id]
    for old in (line for _, own in known.text_lines() for line in own):
        for tag in old.tags:
            words = old.text[tag.start : tag.end]
            if line := by_id.get(old.id):
                start, end = _mapped([tag.start, tag.end], old.text, line.text)
            elif line := next((line for line in new_lines if words in line.text), None):
                start, end = line.text.index(words), line.text.index(words) + len(words)
            if line and Levenshtein.normalized_similarity(words, line.text[start:end]) >= ALIKE:
                line.tags = [*line.tags, tag.model_copy(update={"start": start, "end": end})]


def _mapped(offsets: Sequence[int], old: str, new: str) -> list[int]:
    blocks = [block for block in Levenshtein.opcodes(old, new) if block.tag != "insert"]

    def in_new(offset: int) -> int:
        block = next((block for block in blocks if offset < block.src_end), None)
        if block is None:
            return blocks[-1].dest_end if blocks else 0
        return min(block.dest_start + offset - block.src_start, block.dest_end)

    return list(map(in_new, offsets))


def width_of(line: Line) -> float:
    if line.baseline:
        return sum(math.dist(*ends) for ends in pairwise(line.baseline))
    return max((x for x, _ in line.polygon), default=0) - min((x for x, _ in line.polygon), default=0)
