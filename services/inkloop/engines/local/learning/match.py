"""Gives each row its verified text: by the lines' places where they have them, and otherwise by what the row reads."""

import re

from inkloop.core.layout import Layout, Line, text_of
from inkloop.core.text.normal_forms import normalised
from inkloop.engines.local.decoding.decode import best_path
from inkloop.engines.local.features import Features
from inkloop.engines.local.hand import Correction, scores
from inkloop.engines.local.language import direction
from inkloop.engines.local.learning import align, cells, places
from inkloop.engines.local.learning.align import Matches
from inkloop.engines.local.learning.cells import Span


def lines_of(text: str) -> list[str]:
    """A tab stays, so that the borders of cells are learned too."""
    lines = normalised("NFC", text).splitlines()
    lines = [re.sub(r"\s+", lambda gap: "\t" if "\t" in gap[0] else " ", line.strip()) for line in lines]
    return [line for line in lines if line]


def match(page: Features, layout: Layout, correction: Correction | None) -> list[tuple[Span, str]]:
    """`layout` is as it is written, and `page` includes the lines that were cut out for it."""
    if lesson := cells.lesson_of(page, layout, correction):
        return cells.match(page, layout, lesson)
    return [((row, 0, len(page.frames[row])), text) for row, text in _whole_rows(page, layout, correction)]


def _whole_rows(page: Features, layout: Layout, correction: Correction | None) -> Matches:
    is_new_script = page.layer.lacks_script_of(layout.text)
    symbols, logits = scores(page, correction)
    readings = [best_path(row, symbols) for row in logits]
    lines, own_rows = places.taught_lines(layout), len(page.frames) - page.drawn
    placed: dict[int, Line] = {}
    for line, row in zip(lines, places.rows_of(page, lines), strict=True):
        if row is not None and (is_new_script or align.could_be(readings[row], _as_seen(line))):
            placed[row] = line
    ignored = places.ignored_rows(page, layout)
    covered = places.rows_under(page, [line.polygon for row, line in placed.items() if row >= own_rows])
    order = page.right_to_left.tolist() if direction.is_right_to_left(layout.text) else range(own_rows)

    def trusting(known: dict[int, Line]) -> Matches:
        rows = [row for row in order if row not in known and row not in ignored and row not in covered]
        texts = _texts_without(layout, list(known.values()))
        if correction is None and is_new_script:
            found = align.by_width([len(page.frames[row]) for row in rows], texts)
        else:
            found = align.by_text([readings[row] for row in rows], texts)
        by_place = [(row, _as_seen(line)) for row, line in known.items() if row not in ignored]
        return sorted([*by_place, *((rows[place], text) for place, text in found)])

    matches, cut_out = trusting(placed), {row: line for row, line in placed.items() if row >= own_rows}
    if is_new_script or len(cut_out) == len(placed):
        return matches
    # Plain text got its places by a guess, which is wrong if its line breaks are not the page's.
    return align.unless_clearly_worse(readings, matches, trusting(cut_out))


def _as_seen(line: Line) -> str:
    return direction.as_seen(" ".join(lines_of(line.text)))


def _texts_without(layout: Layout, placed: list[Line]) -> list[str]:
    taken = set(map(id, placed))
    left = ((region, [line for line in lines if id(line) not in taken]) for region, lines in layout.text_lines())
    return lines_of("\n".join(text_of(region, lines) for region, lines in left if lines))
