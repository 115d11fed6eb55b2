"""TEI P5, with a surface and a division for each page."""

import shutil
from collections.abc import Iterator, Sequence
from pathlib import Path
from tempfile import TemporaryFile

from inkloop.core.layout import Layout, Line, Point, Region, RegionKind
from inkloop.export.edition import Edition, page_facts, page_layout
from inkloop.export.formats.tei import header
from inkloop.export.formats.tei.inline import Inline, zone_id
from inkloop.export.grid import grid_of
from inkloop.export.markup import DECLARATION, escaped, quoted
from inkloop.export.places import has_baseline, has_outline, on_image
from inkloop.v1.verify_pb2 import Page


def write(path: Path, edition: Edition) -> None:
    """Each page adds to three parts of the file, so the later two wait on disk."""
    with (
        path.open("wb") as file,
        TemporaryFile(dir=path.parent) as surfaces,
        TemporaryFile(dir=path.parent) as divisions,
    ):
        file.write(f'{DECLARATION}<TEI xmlns="http://www.tei-c.org/ns/1.0">\n<teiHeader>\n'.encode())
        file.write(header.description(edition).encode())
        has_letters = False
        for page in edition.pages:
            layout = page_layout(page)
            if letters := header.letters(page, edition):
                file.write((letters if has_letters else f"<profileDesc>\n{letters}").encode())
                has_letters = True
            surfaces.write(_surface(edition, page, layout).encode())
            divisions.write(_division(page, layout).encode())
        file.write(b"</profileDesc>\n</teiHeader>\n" if has_letters else b"</teiHeader>\n")
        for part, start, end in (
            (surfaces, "<facsimile>", "</facsimile>"),
            (divisions, "<text><body>", "</body></text>"),
        ):
            if part.tell():
                part.seek(0)
                file.write(f"{start}\n".encode())
                shutil.copyfileobj(part, file)
                file.write(f"{end}\n".encode())
        file.write(b"</TEI>\n")


def _surface(edition: Edition, page: Page, layout: Layout) -> str:
    """Only what has a place has a zone."""
    if not page.image_hash:
        return ""
    lines = {region.id: "".join(_line_zone(page, line) for line in own) for region, own in layout.by_region()}
    zones = "".join(_region_zone(page, region, lines.get(region.id, "")) for region in layout.regions)
    return (
        f'<surface xml:id="surface-{page.number}" ulx="0" uly="0" lrx="{page.width}" lry="{page.height}">\n'
        f'<graphic url="{edition.image_name(page)}" width="{page.width}px" height="{page.height}px"/>\n'
        f"{zones}</surface>\n"
    )


def _region_zone(page: Page, region: Region, lines: str) -> str:
    if has_outline(region.polygon) or (lines and region.kind == RegionKind.IGNORED):
        return _zone(page, region, region.kind, f"\n{lines}")
    return lines


def _line_zone(page: Page, line: Line) -> str:
    baseline = f'<path type="baseline" points="{_numbers(line.baseline)}"/>' if has_baseline(line) else ""
    return _zone(page, line, "line", baseline) if has_outline(line.polygon) else ""


def _zone(page: Page, own: Region | Line, kind: str, content: str) -> str:
    points = f' points="{_numbers(own.polygon)}"' if has_outline(own.polygon) else ""
    return f'<zone xml:id="{zone_id(page, own.id)}" type="{kind}"{_label(own.label)}{points}>{content}</zone>\n'


def _label(label: str) -> str:
    return f" n={quoted(label)}" if label else ""


def _numbers(points: Sequence[Point]) -> str:
    return " ".join([f"{x},{y}" for x, y in on_image(points)])


def _division(page: Page, layout: Layout) -> str:
    notes = "".join(
        f'<note type="{name.lower().replace(" ", "-")}">{escaped(value)}</note>\n'
        for name, value in page_facts(page).items()
        if name != "Folio"
    )
    surface = f' facs="#surface-{page.number}"' if page.image_hash else ""
    return (
        f'<div type="page" subtype="{"verified" if page.verified else "unverified"}" n="{page.number}">\n'
        f'<pb xml:id="page-{page.number}" n={quoted(page.label or str(page.number))}{surface}/>\n'
        f"{notes}{''.join(_blocks(page, layout))}</div>\n"
    )


def _blocks(page: Page, layout: Layout) -> Iterator[str]:
    """A `head` can only open a division, so each heading has one that runs to the next."""
    inline, closing = Inline(page), ""
    for region, lines in layout.by_region():
        zone = f' facs="#{zone_id(page, region.id)}"' if page.image_hash and has_outline(region.polygon) else ""
        if region.kind == RegionKind.TABLE:
            yield _table(region, lines, zone, inline)
        elif region.kind == RegionKind.HEADING:
            yield f'{closing}<div><head{zone} xml:space="preserve">{inline.of(lines)}</head>\n'
            closing = "</div>\n"
        elif region.kind == RegionKind.MARGIN:
            yield f'<note place="margin"{zone} xml:space="preserve">{inline.of(lines)}</note>\n'
        elif region.kind == RegionKind.TEXT:
            yield f'<ab{zone} xml:space="preserve">{inline.of(lines)}</ab>\n'
    yield closing


def _table(table: Region, lines: Sequence[Line], zone: str, inline: Inline) -> str:
    """The columns' names are not the page's text, so they stand in attributes."""
    grid, rows = grid_of(table, lines), []
    for row in grid.rows:
        cells = []
        for slot in (slot for slot in row if slot.is_first):
            attributes = _label(grid.names[slot.column] if grid.names else "")
            attributes += f' rows="{slot.rows}"' if slot.rows > 1 else ""
            attributes += f' cols="{slot.cell.column_span}"' if slot.cell.column_span > 1 else ""
            cells.append(f"<cell{attributes}>{inline.of(slot.lines)}</cell>")
        rows.append(f"<row>{''.join(cells)}</row>\n")
    return f'<table{zone} rows="{len(rows)}" cols="{grid.width}" xml:space="preserve">\n{"".join(rows)}</table>\n'
