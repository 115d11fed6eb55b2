"""PAGE XML of 2013, which is Transkribus's own version and one of eScriptorium's."""

import json
from collections.abc import Sequence
from datetime import UTC, datetime
from pathlib import Path

from inkloop.export import bundle, layout
from inkloop.export.edition import Edition, page_facts
from inkloop.export.markup import escaped
from inkloop.v1.verify_pb2 import Page

NAMESPACE = "http://schema.primaresearch.org/PAGE/gts/pagecontent/2013-07-15"


def write(path: Path, edition: Edition) -> None:
    bundle.write(path, edition, "page", _describe)


def _describe(edition: Edition, page: Page, image_name: str) -> str:
    now, (width, height) = datetime.now(UTC).isoformat(timespec="seconds"), layout.size_of(page)
    facts = json.dumps({"Title": edition.document.title, **edition.facts, **page_facts(page)}, ensure_ascii=False)
    return (
        f'<PcGts xmlns="{NAMESPACE}" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" '
        f'xsi:schemaLocation="{NAMESPACE} {NAMESPACE}/pagecontent.xsd">\n'
        f"<Metadata><Creator>inkloop</Creator><Created>{now}</Created><LastChange>{now}</LastChange>\n"
        f"<Comments>{escaped(facts)}</Comments></Metadata>\n"
        f'<Page imageFilename="{image_name}" imageWidth="{width}" imageHeight="{height}">\n'
        f"{_region(layout.placed_lines(page))}</Page>\n</PcGts>\n"
    )


def _region(lines: Sequence[layout.PlacedLine]) -> str:
    if not lines:
        return ""
    outline = layout.rectangle(*layout.bounds([point for line in lines for point in line.polygon]))
    return (
        '<ReadingOrder><OrderedGroup id="order"><RegionRefIndexed index="0" regionRef="text"/></OrderedGroup>'
        '</ReadingOrder>\n<TextRegion id="text" custom="readingOrder {index:0;}">'
        f'<Coords points="{_points(outline)}"/>\n'
        + "".join(_line(index, line) for index, line in enumerate(lines))
        + "</TextRegion>\n"
    )


def _line(index: int, line: layout.PlacedLine) -> str:
    custom = f"readingOrder {{index:{index};}}" + (" unplaced {value:true;}" if line.made_up else "")
    return (
        f'<TextLine id="line_{index + 1}" custom="{custom}"><Coords points="{_points(line.polygon)}"/>'
        f'<Baseline points="{_points(layout.baseline(line))}"/>'
        f"<TextEquiv><Unicode>{escaped(line.text)}</Unicode></TextEquiv></TextLine>\n"
    )


def _points(points: Sequence[layout.Point]) -> str:
    return " ".join([f"{x},{y}" for x, y in points])
