"""What a layout that a client sends must be like."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

from inkloop.core import limits
from inkloop.core.errors import BadInput, TooLarge
from inkloop.core.layout import Layout, Line, Point, RegionKind
from inkloop.core.text.typed import page_text, short, short_name

ID = re.compile(r"[A-Za-z_][A-Za-z0-9_.-]{0,99}")  # so that it can be an id in XML too


def check(layout: Layout) -> None:
    check_count(len(layout.lines), "lines")
    check_count(len(layout.regions), "regions")
    check_count(sum(len(line.tags) for line in layout.lines), "tags")
    for name, uses in Counter(filter(None, layout.ids)).items():
        if not ID.fullmatch(name):
            raise BadInput(f"The id {name[:40]!r} must be of letters, digits and `_.-`, and begin with a letter.")
        if uses > 1:
            raise BadInput(f"The id {name!r} is used twice. Give each line and region its own.")
    regions = {"", *(region.id for region in layout.regions)}
    for number, line in enumerate(layout.lines, 1):
        if line.region not in regions:
            raise BadInput(f"Line {number} is in the region {line.region[:40]!r}, which is not listed.")
        _check_line(line, number)
    for region in layout.regions:
        check_outline(region.polygon, f"The region {region.id!r}")
        short(region.label, "region's label")
        check_columns([column.name for column in region.columns])
    for region, lines in layout.by_region():
        if region.kind == RegionKind.TABLE:
            _check_table(lines)
    page_text("".join(line.text for line in layout.lines))
    page_text(layout.text)


def check_count(count: int, what: str) -> None:
    if count > limits.PAGE_ENTRIES:
        raise TooLarge(f"A page has at most {limits.PAGE_ENTRIES:,} {what}. Send just one page.")


def check_columns(names: Sequence[str]) -> None:
    if len(names) > limits.COLUMNS:
        raise TooLarge(f"A table has at most {limits.COLUMNS} columns.")
    for name, uses in Counter(names).items():
        if short_name(name, "column's name") and uses > 1:
            raise BadInput(f"Two columns are named {name[:60]!r}. Give each its own name.")


def check_outline(polygon: Sequence[Point], whose: str) -> None:
    if polygon and len(set(polygon)) < 3:
        raise BadInput(f"{whose} has an outline of fewer than three points. Give it more, or none.")


def _check_line(line: Line, number: int) -> None:
    if re.search(r"[\r\n]", line.text):
        raise BadInput(f"Line {number} holds a line break. Send it as two lines.")
    short(line.label, "line's label")
    for tag in line.tags:
        short_name(tag.kind, "tag's kind")
        if not 0 <= tag.start < tag.end <= len(line.text):
            raise BadInput(f"A tag of line {number} lies outside its text, which has {len(line.text)} code points.")
        if len(tag.value) > limits.NOTE_CHARACTERS:
            raise TooLarge(f"A tag of line {number} has over {limits.NOTE_CHARACTERS:,} characters. Shorten it.")


def _check_table(lines: Sequence[Line]) -> None:
    if any(line.row < 0 or not 0 <= line.column < limits.COLUMNS for line in lines):
        raise BadInput(f"A table's rows count from 0, and its columns from 0 to {limits.COLUMNS - 1}.")
    if any("\t" in line.text for line in lines):
        raise BadInput("A line in a table holds a tab. Send a line for each cell.")
    if any((line.row, line.column) > (following.row, following.column) for line, following in pairwise(lines)):
        raise BadInput("A table's lines must come by row, and then by column.")
