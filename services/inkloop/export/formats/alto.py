"""ALTO 4.2, the first version with baselines as points. Words have no places of their own, so a line is one string."""

from collections.abc import Sequence
from pathlib import Path

from inkloop.export import bundle, layout
from inkloop.export.edition import Edition, page_facts, standing
from inkloop.export.markup import element, quoted
from inkloop.v1.verify_pb2 import Page

NAMESPACE = "http://www.loc.gov/standards/alto/ns-v4#"


def write(path: Path, edition: Edition) -> None:
    bundle.write(path, edition, "alto", _describe)


def _describe(edition: Edition, page: Page, image_name: str) -> str:
    width, height = layout.size_of(page)
    facts = {"Title": edition.document.title, **edition.facts, **page_facts(page)}
    notes = "".join(element("processingStepDescription", f"{name}: {value}") + "\n" for name, value in facts.items())
    label = f" PRINTED_IMG_NR={quoted(page.label)}" if page.label else ""
    return (
        f'<alto xmlns="{NAMESPACE}" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" '
        f'xsi:schemaLocation="{NAMESPACE} http://www.loc.gov/standards/alto/v4/alto-4-2.xsd">\n'
        "<Description><MeasurementUnit>pixel</MeasurementUnit>\n"
        f"<sourceImageInformation><fileName>{image_name}</fileName></sourceImageInformation>\n"
        f'<Processing ID="export">\n{notes}<processingSoftware><softwareName>inkloop</softwareName>'
        "</processingSoftware></Processing></Description>\n"
        f'<Layout><Page ID="page" PHYSICAL_IMG_NR="{page.number}"{label} PAGECLASS="{standing(page)}" '
        f'WIDTH="{width}" HEIGHT="{height}">\n<PrintSpace {_box([(0, 0), (width, height)])}>\n'
        f"{_block(layout.placed_lines(page))}</PrintSpace></Page></Layout>\n</alto>\n"
    )


def _block(lines: Sequence[layout.PlacedLine]) -> str:
    if not lines:
        return ""
    box = _box([point for line in lines for point in line.polygon])
    content = "".join(_line(number, line) for number, line in enumerate(lines, 1))
    return f'<TextBlock ID="text" {box}>\n{content}</TextBlock>\n'


def _line(number: int, line: layout.PlacedLine) -> str:
    name, box = "unplaced" if line.made_up else "line", _box(line.polygon)
    return (
        f'<TextLine ID="{name}_{number}" BASELINE="{_points(layout.baseline(line))}" {box}>'
        f'<Shape><Polygon POINTS="{_points(line.polygon)}"/></Shape>'
        f"<String CONTENT={quoted(line.text)} {box}/></TextLine>\n"
    )


def _box(points: Sequence[layout.Point]) -> str:
    left, top, right, bottom = layout.bounds(points)
    return f'HPOS="{left}" VPOS="{top}" WIDTH="{right - left}" HEIGHT="{bottom - top}"'


def _points(points: Sequence[layout.Point]) -> str:
    return " ".join([f"{x} {y}" for x, y in points])
