"""ALTO 4.2, the first version with baselines as points.

Words have no places of their own, so a line is one string, cut only where its tags begin and end. Marks keep their
brackets. What ALTO has no words for, such as a cell's row, is said as in PAGE's `custom`, in one tag's XmlData.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from itertools import accumulate, groupby
from pathlib import Path

from inkloop.core.exchange import custom
from inkloop.core.exchange.custom import Entry
from inkloop.core.exchange.outlines import bounds
from inkloop.core.exchange.spans import DEEPEST, Span
from inkloop.core.layout import DATE, PERSON, PLACE, Point, new_ids
from inkloop.export import bundle
from inkloop.export.edition import Edition, page_facts, standing
from inkloop.export.markup import element, escaped, quoted
from inkloop.export.zones import UNPLACED, Zone, ZoneLine, Zones, cell_entry
from inkloop.v1.verify_pb2 import Page

NAMESPACE = "http://www.loc.gov/standards/alto/ns-v4#"


def write(path: Path, edition: Edition) -> None:
    bundle.write(path, edition, "alto", _describe)


def _describe(edition: Edition, page: Page) -> str:
    zones = Zones(page, marks_as_spans=False)
    writer, (width, height) = AltoWriter(zones), zones.size
    blocks = "".join(map(writer.block, zones))
    facts = {"Title": edition.document.title, **edition.facts, **page_facts(page)}
    notes = "".join(element("processingStepDescription", f"{name}: {value}") + "\n" for name, value in facts.items())
    label = f" PRINTED_IMG_NR={quoted(page.label)}" if page.label else ""
    return (
        f'<alto xmlns="{NAMESPACE}" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" '
        f'xsi:schemaLocation="{NAMESPACE} http://www.loc.gov/standards/alto/v4/alto-4-2.xsd">\n'
        "<Description><MeasurementUnit>pixel</MeasurementUnit>\n"
        f"<sourceImageInformation><fileName>{edition.image_name(page)}</fileName></sourceImageInformation>\n"
        f'<Processing ID="{zones.new_id("export")}">\n{notes}<processingSoftware><softwareName>inkloop</softwareName>'
        f"</processingSoftware></Processing></Description>\n{writer.tags_element()}"
        f'<Layout><Page ID="{zones.new_id("page")}" PHYSICAL_IMG_NR="{page.number}"{label} '
        f'PAGECLASS="{standing(page)}" WIDTH="{width}" HEIGHT="{height}">\n'
        f"<PrintSpace {_box([(0, 0), (width, height)])}>\n{blocks}</PrintSpace></Page></Layout>\n</alto>\n"
    )


class AltoWriter:
    """Gathers the tags that a page's blocks refer to."""

    def __init__(self, zones: Zones) -> None:
        self.tag_ids = new_ids("tag", zones.taken)
        self.tags: dict[str, str] = {}  # the id of each, by its element's name and attributes
        self.customs: list[str] = []

    def block(self, zone: Zone, *more: Entry) -> str:
        opening = f"{self._names(zone.id, zone.type_name, 'block', [*zone.entries, *more])} {_box(zone.polygon)}"
        if zone.cells is None:
            return f"<TextBlock {opening}>{_shape(zone.polygon)}\n{''.join(map(self._line, zone.lines))}</TextBlock>\n"
        cells = "".join(self.block(own, cell_entry(zone, cell)) for cell, own in zone.cells)
        return f'<ComposedBlock {opening} TYPE="table">{_shape(zone.polygon)}\n{cells}</ComposedBlock>\n'

    def tags_element(self) -> str:
        tags = [f'<{tag} ID="{name}"/>\n' for tag, name in self.tags.items()]
        if self.customs:
            data = f"<XmlData>\n{''.join(self.customs)}</XmlData>"
            tags.append(f'<OtherTag ID="{next(self.tag_ids)}" TYPE="inkloop" LABEL="custom">{data}</OtherTag>\n')
        return f"<Tags>\n{''.join(tags)}</Tags>\n" if tags else ""

    def _line(self, line: ZoneLine) -> str:
        place, box = line.place, _box(line.place.polygon)
        strings = [f"CONTENT={quoted(words)}{_references(tags)}" for words, tags in self._strings(*line.shown)]
        content = (
            "<SP/>".join(f"<String {own}/>" for own in strings) if strings[1:] else f"<String {strings[0]} {box}/>"
        )
        return (
            f"<TextLine {self._names(place.line.id, place.line.label, 'line', line.entries)} "
            f'BASELINE="{_points(place.baseline)}" {box}>{_shape(place.polygon)}{content}</TextLine>\n'
        )

    def _strings(self, text: str, spans: Sequence[Span]) -> list[tuple[str, list[str]]]:
        """Joined by spaces they are the text. Each has the ids of the tags that touch it."""
        if not spans:
            return [(text, [])]
        words, ids = text.split(" "), list(map(self._span_tag, spans))
        tags: list[list[str]] = [[] for _ in words]
        starts = [0, *accumulate(len(word) + 1 for word in words)]
        for span, name in zip(spans, ids, strict=True):
            for own in tags[bisect_right(starts, span.start + 1) - 1 : bisect_left(starts, span.end)]:
                own += [] if name in own or len(own) == DEEPEST else [name]
        runs = groupby(zip(words, tags, strict=True), lambda word: word[1])
        return [(" ".join(word for word, _ in run), own) for own, run in runs]

    def _span_tag(self, span: Span) -> str:
        name = "NamedEntityTag" if span.kind in (PERSON, PLACE, DATE) else "OtherTag"
        return self._tag(
            f"{name} LABEL={quoted(span.kind)}" + (f" DESCRIPTION={quoted(span.value)}" if span.value else "")
        )

    def _names(self, name: str, type_name: str, what: str, entries: Sequence[Entry]) -> str:
        """eScriptorium takes the first tag for the type."""
        tags = []
        if type_name:
            tags.append(
                self._tag(f"OtherTag LABEL={quoted(type_name)} DESCRIPTION={quoted(f'{what} type {type_name}')}")
            )
        if UNPLACED in entries:
            tags.append(self._tag('OtherTag TYPE="inkloop" LABEL="unplaced"'))
        if entries:
            self.customs.append(f'<custom xmlns="" of="{name}">{escaped(custom.written(entries))}</custom>\n')
        return f'ID="{name}"{_references(tags)}'

    def _tag(self, written: str) -> str:
        if written not in self.tags:
            self.tags[written] = next(self.tag_ids)
        return self.tags[written]


def _references(tags: Sequence[str]) -> str:
    return f' TAGREFS="{" ".join(tags)}"' if tags else ""


def _shape(polygon: Sequence[Point]) -> str:
    return f'<Shape><Polygon POINTS="{_points(polygon)}"/></Shape>'


def _box(points: Sequence[Point]) -> str:
    left, top, right, bottom = bounds(points)
    return f'HPOS="{left}" VPOS="{top}" WIDTH="{right - left}" HEIGHT="{bottom - top}"'


def _points(points: Sequence[Point]) -> str:
    return " ".join([f"{x} {y}" for x, y in points])
