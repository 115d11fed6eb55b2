"""PAGE XML of 2013, which is Transkribus's own version and one of eScriptorium's.

That version has no cells. So `page` writes each as a region after its table, which is valid and which eScriptorium
reads, and `transkribus` writes the TableCell that Transkribus added to the schema.
"""

import json
from collections.abc import Sequence
from dataclasses import replace
from datetime import UTC, datetime
from functools import partial
from pathlib import Path

from inkloop.core.exchange import custom, outlines
from inkloop.core.exchange.custom import Entry
from inkloop.core.exchange.region_types import PICTURES
from inkloop.core.layout import Cell, Point
from inkloop.export import bundle
from inkloop.export.edition import Edition, page_facts
from inkloop.export.markup import escaped, quoted
from inkloop.export.zones import Zone, ZoneLine, Zones, cell_entry
from inkloop.v1.verify_pb2 import Page

NAMESPACE = "http://schema.primaresearch.org/PAGE/gts/pagecontent/2013-07-15"
TEXT_TYPES = {
    *("paragraph", "heading", "caption", "header", "footer", "page-number", "drop-capital", "credit", "floating"),
    *("signature-mark", "catch-word", "marginalia", "footnote", "footnote-continued", "endnote", "TOC-entry", "other"),
}
PICTURE_REGIONS = {f"{name}Region" for name in PICTURES}


def write(path: Path, edition: Edition) -> None:
    bundle.write(path, edition, "page", partial(_describe, PageWriter(for_transkribus=False)))


def write_for_transkribus(path: Path, edition: Edition) -> None:
    bundle.write(path, edition, "page", partial(_describe, PageWriter(for_transkribus=True)))


def _describe(writer: "PageWriter", edition: Edition, page: Page) -> str:
    now, zones = datetime.now(UTC).isoformat(timespec="seconds"), Zones(page, marks_as_spans=True)
    width, height = zones.size
    facts = json.dumps({"Title": edition.document.title, **edition.facts, **page_facts(page)}, ensure_ascii=False)
    return (
        f'<PcGts xmlns="{NAMESPACE}" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" '
        f'xsi:schemaLocation="{NAMESPACE} {NAMESPACE}/pagecontent.xsd">\n'
        f"<Metadata><Creator>inkloop</Creator><Created>{now}</Created><LastChange>{now}</LastChange>\n"
        f"<Comments>{escaped(facts)}</Comments></Metadata>\n"
        f'<Page imageFilename="{edition.image_name(page)}" imageWidth="{width}" imageHeight="{height}">\n'
        f"{writer.regions(zones)}</Page>\n</PcGts>\n"
    )


class PageWriter:
    def __init__(self, *, for_transkribus: bool) -> None:
        self.for_transkribus = for_transkribus

    def regions(self, zones: Zones) -> str:
        listed: list[Zone] = []
        for zone in zones:
            listed.append(zone)
            for cell, own in () if self.for_transkribus else zone.cells or ():
                listed.append(replace(own, entries=[*own.entries, cell_entry(zone, cell)]))
        if not listed:
            return ""
        order = "".join(
            f'<RegionRefIndexed index="{index}" regionRef="{zone.id}"/>' for index, zone in enumerate(listed)
        )
        return (
            f'<ReadingOrder><OrderedGroup id="{zones.new_id("order")}">{order}</OrderedGroup></ReadingOrder>\n'
            + "".join(self._region(index, zone) for index, zone in enumerate(listed))
        )

    def _region(self, index: int, zone: Zone) -> str:
        name, attributes, content = "TextRegion", "", self._lines(zone.lines)
        if zone.cells is not None:
            rows = max((cell.row + cell.row_span for cell, _ in zone.cells), default=0)
            columns = max((cell.column + cell.column_span for cell, _ in zone.cells), default=0)
            name, attributes = "TableRegion", f' rows="{min(rows, 2**31 - 1)}" columns="{columns}"'
            content = "".join(self._cell(*own) for own in zone.cells) if self.for_transkribus else ""
        elif zone.type_name in PICTURE_REGIONS and not zone.lines:
            name = zone.type_name
        elif zone.type_name in TEXT_TYPES:
            attributes = f' type="{zone.type_name}"'
        notes = self._custom(index, zone.entries, "" if zone.type_name == name in PICTURE_REGIONS else zone.type_name)
        return f'<{name} id="{zone.id}"{attributes} {notes}>{_coords(zone.polygon)}\n{content}</{name}>\n'

    def _cell(self, cell: Cell, zone: Zone) -> str:
        """Transkribus goes round a cell from its top left, downwards first."""
        polygon = [*zone.polygon] if outlines.area(zone.polygon) <= 0 else [*reversed(zone.polygon)]
        first = outlines.corners(polygon)[0]
        polygon = polygon[first:] + polygon[:first]
        entries = [
            Entry(name, {"outline": custom.numbers(polygon)} if name == "estimated" else own)
            for name, own in zone.entries
        ]
        notes = f" custom={quoted(custom.written(entries))}" if entries else ""
        return (
            f'<TableCell id="{zone.id}" row="{cell.row}" col="{cell.column}" rowSpan="{cell.row_span}" '
            f'colSpan="{cell.column_span}"{notes}>{_coords(polygon)}\n{self._lines(zone.lines)}'
            f"<CornerPts>{' '.join(map(str, sorted(outlines.corners(polygon))))}</CornerPts></TableCell>\n"
        )

    def _lines(self, lines: Sequence[ZoneLine]) -> str:
        return "".join(
            f'<TextLine id="{own.place.line.id}" {self._custom(index, own.entries, own.place.line.label)}>'
            f'{_coords(own.place.polygon)}<Baseline points="{_points(own.place.baseline)}"/>'
            f"<TextEquiv><Unicode>{escaped(own.shown.text)}</Unicode></TextEquiv></TextLine>\n"
            for index, own in enumerate(lines)
        )

    def _custom(self, index: int, entries: Sequence[Entry], type_name: str) -> str:
        parts = custom.written(entries), custom.structure(type_name, strict=self.for_transkribus)
        return "custom=" + quoted(" ".join([f"readingOrder {{index:{index};}}", *filter(None, parts)]))


def _coords(polygon: Sequence[Point]) -> str:
    return f'<Coords points="{_points(polygon)}"/>'


def _points(points: Sequence[Point]) -> str:
    return " ".join([f"{x},{y}" for x, y in points])
