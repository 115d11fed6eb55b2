"""Registers: whether a document's pages are tables, and with which columns."""

from collections.abc import Collection, Mapping, Sequence

from inkloop.core import limits
from inkloop.core.errors import BadInput
from inkloop.core.layout import Column, Layout, RegionKind, unnamed_column
from inkloop.core.presets.preset import Preset
from inkloop.core.records import Record


def columns_of(preset: Preset, own: Sequence[str]) -> Sequence[str] | None:
    """`own` are the document's. None for prose, and empty where the columns are to be found."""
    return own or preset.columns or (() if preset.table else None)


def renames(old: Sequence[str], new: Sequence[str], verified: Collection[str]) -> dict[str, str]:
    """A column in another's place is taken for the same one, unless verified pages have more or fewer of them."""
    if not old:
        count = max((index + 1 for index in range(limits.COLUMNS) if unnamed_column(index) in verified), default=0)
        old = [unnamed_column(index) for index in range(count)]
    if len(old) != len(new):
        return {}
    return {name: now for name, now in zip(old, new, strict=True) if name not in new and now not in old}


def text_with_rows(layout: Layout, records: Sequence[Record], columns: Sequence[str]) -> str:
    """The page's text, with these records in the place of its tables' rows."""
    names = [column.name for table in layout.tables[:1] for column in table.columns] or list(columns)
    if unknown := {name for record in records for name in record} - set(names):
        raise BadInput(f"The table has no column {min(unknown)[:60]!r}. It has: {', '.join(names)}.")
    rows = ["\t".join(" ".join(str(record.get(name, "")).split()) for name in names) for record in records]
    lines: list[str] = []
    for region, own in layout.text_lines():
        if region.kind == RegionKind.TABLE:
            lines, rows = [*lines, *rows], []
        else:
            lines.append(own[0].text)
    return "\n".join([*lines, *rows])


def with_names(layout: Layout, renames: Mapping[str, str]) -> Layout:
    """A column keeps its old name rather than take another's."""
    if not (renames and layout.tables):
        return layout
    regions = [region.model_copy(deep=True) for region in layout.regions]
    for table in (region for region in regions if region.kind == RegionKind.TABLE):
        count = 1 + max((line.column for line in layout.lines if line.region == table.id), default=-1)
        table.columns += [Column(name=unnamed_column(index)) for index in range(len(table.columns), count)]
        for column in table.columns:
            if (name := renames.get(column.name)) and all(other.name != name for other in table.columns):
                column.name = name
    return Layout(lines=layout.lines, regions=regions)
