"""Makes a page of what a PAGE or ALTO file says, so that it meets the checks on a layout that a client sends."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace

from inkloop.core import layout_checks, limits
from inkloop.core.exchange import custom, outlines, region_types, spans, transkribus_tags
from inkloop.core.exchange.custom import Entry
from inkloop.core.exchange.spans import Span
from inkloop.core.imported import ImportedPage
from inkloop.core.layout import Cell, Line, Point, Region, RegionKind, new_ids
from inkloop.core.text.typed import page_text
from inkloop.ingest.transcriptions import shapes, tables


@dataclass(frozen=True)
class Written:
    """A line or a region, as its file has it."""

    id: str = ""
    type_name: str = ""
    polygon: list[Point] = field(default_factory=list)
    baseline: list[Point] = field(default_factory=list)
    entries: Sequence[Entry] = ()
    text: str = ""
    spans: Sequence[Span] = ()  # those that are not among the entries


class PageBuilder:
    """Takes lines in reading order."""

    def __init__(self, size: shapes.Size | None, ids_in_file: Iterable[str], *, has_places: bool = True) -> None:
        self.size, self.has_places = size, has_places
        self.lines: list[Line] = []
        self.regions: list[Region] = []
        self.tables: dict[str, Region] = {}  # by their ids in the file
        self.used_ids = {""}
        self.region_ids = new_ids("region", set(map(_valid_id, ids_in_file)))
        self.running_on: set[str] = set()  # the kinds of tag at the end of the last line

    def region(self, written: Written, *, has_text: bool) -> Region:
        kind, label = region_types.read_as(written.type_name, has_text=has_text)
        if (own := custom.find(written.entries, "inkloop")).get("kind") in region_types.TYPES:
            kind, label = RegionKind(own["kind"]), own.get("label", "")
        name = self._id(written) or next(self.region_ids)
        region = Region(id=name, kind=kind, label=label[: limits.NAME_CHARACTERS], polygon=self._outline(written))
        self.regions.append(region)
        return region

    def table(self, written: Written) -> Region:
        table = self.tables[written.id] = self.region(written, has_text=True)
        table.kind, table.label = RegionKind.TABLE, written.type_name[: limits.NAME_CHARACTERS]
        table.columns = tables.named_columns(custom.find(written.entries, "columns"))
        return table

    def cell(self, table: Region, written: Written, place: Cell) -> Cell:
        cell = place.model_copy(update={"polygon": self._outline(written)})
        if cell.polygon or (cell.row_span, cell.column_span) != (1, 1):
            table.cells.append(cell)
        return cell

    def line(self, written: Written, region: Region, cell: Cell | None = None) -> None:
        text, entries = written.text, written.entries
        if ignored := custom.find(entries, "ignored"):
            text, entries = text or ignored.get("text", ""), [*entries, *custom.parse(ignored.get("tags", ""))]
        layout_checks.check_count(len(entries) + len(written.spans), "tags")
        page_text(text)
        found = [*transkribus_tags.spans_of(text, entries, self.running_on), *written.spans]
        self.running_on = {span.kind for span in found if span.runs_on}
        parts = _parts(text.replace("\t", " ") if cell else text, found)
        is_whole = len(parts) == 1  # an outline round several lines is the outline of none of them
        for part in parts:
            line = Line(id=self._id(written), text=part.text, region=region.id)
            if part.spans:
                layout_checks.check_count(len(part.spans), "tags")
                plain, own = spans.with_gaps(*part)
                line.text, line.tags = spans.marked(plain, [_on_a_word(plain, span) for span in own])
            line.label = written.type_name[: limits.NAME_CHARACTERS]
            if is_whole:
                line.polygon, line.baseline = self._outline(written), self._place(written, "baseline", 2)
            if cell:
                line.row, line.column = cell.row, cell.column
            self.lines.append(line)
        layout_checks.check_count(len(self.lines), "lines")

    def page(self, label: str, *, unverified: bool) -> ImportedPage:
        lines = tables.in_order(self.lines, self.tables.values())
        in_region = defaultdict(list)
        for line in lines:
            in_region[line.region].append(line)
        for table in self.tables.values():
            table.columns = table.columns or tables.drawn_columns(table, in_region[table.id])
        self._outline_baselines()
        page = ImportedPage(lines=lines, regions=self.regions, size=self.size, label=label, unverified=unverified)
        page = page.tidied()
        layout_checks.check(page)
        return page

    def _outline_baselines(self) -> None:
        """A line that has only its baseline to itself gets a strip along that."""
        uses = Counter(tuple(line.polygon) for line in self.lines)
        bare = [line for line in self.lines if line.baseline and (not line.polygon or uses[tuple(line.polygon)] > 1)]
        for line in bare:
            line.polygon = []
        thickness = shapes.usual_thickness(self.lines, self.size) if bare else 0
        for line in bare:
            line.polygon = shapes.on_page(outlines.around(line.baseline, thickness), self.size, 3)

    def _id(self, written: Written) -> str:
        name = _valid_id(written.id)
        if name in self.used_ids:
            return ""
        self.used_ids.add(name)
        return name

    def _outline(self, written: Written) -> list[Point]:
        return self._place(written, "outline", 3)

    def _place(self, written: Written, which: str, fewest: int) -> list[Point]:
        """What an export made up is no place, unless someone has moved it since."""
        points = written.polygon if which == "outline" else written.baseline
        estimated = custom.find(written.entries, "estimated")
        if estimated:
            is_made_up = estimated.get(which) == custom.numbers(points)
        else:
            is_made_up = bool(custom.find(written.entries, "unplaced"))
        return shapes.on_page(points, self.size, fewest) if self.has_places and not is_made_up else []


def _valid_id(name: str) -> str:
    name = re.sub(r"[^A-Za-z0-9_.-]", "_", name)
    return re.sub(r"^(?=[0-9.-])", "_", name)[:100]


def _parts(text: str, found: Sequence[Span]) -> list[spans.Spanned]:
    """A text may hold line breaks. Those at its ends are the file's own."""
    layout_checks.check_count(text.count("\n") * (len(found) + 1), "lines")
    parts = spans.by_line(re.sub(r"\r(?!\n)", "\n", text), found)
    parts = [_without_return(part) if part.text.endswith("\r") else part for part in parts]
    kept = [index for index, part in enumerate(parts) if part.text or part.spans] or [0]
    return parts[kept[0] : kept[-1] + 1]


def _without_return(part: spans.Spanned) -> spans.Spanned:
    last = len(part.text) - 1
    own = [replace(span, start=min(span.start, last), end=min(span.end, last)) for span in part.spans]
    return spans.Spanned(part.text[:last], own)


def _on_a_word(text: str, span: Span) -> Span:
    """A tag of no length, as a comment often is, goes to the nearest word before it."""
    if span.kind in spans.BRACKETS:
        return span
    span = replace(span, kind=span.kind.strip()[: limits.NAME_CHARACTERS] or "tag")
    if span.start < span.end:
        return span
    at = max(len(text[: span.start + 1].rstrip()) - 1, len(text) - len(text.lstrip()))
    end = text.find(" ", at)
    return replace(span, start=text.rfind(" ", 0, at) + 1, end=len(text) if end < 0 else end)
