"""ALTO, versions 2 to 4."""

import re
from collections.abc import Iterator
from dataclasses import replace

from lxml.etree import _Element

from inkloop.core.exchange import custom, outlines
from inkloop.core.exchange.custom import Entry
from inkloop.core.exchange.spans import DELETED, Span
from inkloop.core.imported import ImportedPage
from inkloop.core.layout import DATE, PERSON, PLACE, Cell, Point, Region
from inkloop.ingest.transcriptions import shapes, tables
from inkloop.ingest.transcriptions.building import PageBuilder, Written

BOX = ("HPOS", "VPOS", "WIDTH", "HEIGHT")
BLOCKS = ("{*}TextBlock", "{*}Illustration", "{*}GraphicalElement")
MARGINS = ("{*}LeftMargin", "{*}RightMargin")
ENTITIES = {
    "per": PERSON,
    "pers": PERSON,
    "person": PERSON,
    "loc": PLACE,
    "location": PLACE,
    "place": PLACE,
    "date": DATE,
}


def pages(root: _Element) -> list[ImportedPage]:
    file = AltoFile(root)
    return [file.page(page) for page in root.iterfind("{*}Layout/{*}Page")]


class AltoFile:
    def __init__(self, root: _Element) -> None:
        self.ours = root.findtext("{*}Description//{*}softwareName") == "inkloop"
        self.in_pixels = (root.findtext("{*}Description/{*}MeasurementUnit") or "").strip().lower() in ("", "pixel")
        references = root.iterfind("{*}ReadingOrder//{*}ElementRef")
        order = dict.fromkeys(name for reference in references for name in reference.get("REF", "").split())
        self.order = {name: place for place, name in enumerate(order)}
        self.tags = {tag.get("ID", ""): tag for tag in root.iterfind("{*}Tags/*")}
        self.struck_styles = {
            style.get("ID")
            for style in root.iterfind("{*}Styles/{*}TextStyle")
            if "strikethrough" in style.get("FONTSTYLE", "")
        }
        # What ALTO has no words for, an export says as it would in PAGE.
        self.customs = {own.get("of"): own.text or "" for own in root.iterfind("{*}Tags/*/{*}XmlData/{*}custom")}
        self.last_entities: set[str] = set()

    def page(self, page: _Element) -> ImportedPage:
        """A length in another unit than pixels means something only as a share of the page's."""
        size = shapes.size(page, "WIDTH", "HEIGHT")
        builder = PageBuilder(size, (own.get("ID", "") for own in page.iter()), has_places=self.in_pixels or bool(size))
        for block in page.iter("{*}ComposedBlock"):
            if self.ours and block.get("TYPE") == "table":
                builder.table(self._written(block))
        places = {block: self._block(block, builder) for block in page.iter(*BLOCKS)}
        for line in self._text_lines(page):
            if (block := next(line.iterancestors())) not in places:
                places[block] = builder.region(Written(), has_text=True), None
            builder.line(self._line(line), *places[block])
        unverified = self.ours and page.get("PAGECLASS") != "verified"
        return builder.page(page.get("PRINTED_IMG_NR", ""), unverified=unverified)

    def _block(self, block: _Element, builder: PageBuilder) -> tuple[Region, Cell | None]:
        written = self._written(block)
        cell = custom.find(written.entries, "tableCell")
        if table := builder.tables.get(cell.get("table", "")):
            return table, builder.cell(table, written, tables.cell_at(cell))
        if not written.type_name and (name := str(block.tag).rpartition("}")[2]) != "TextBlock":
            written = replace(written, type_name=name)
        elif not written.type_name and list(block.iterancestors(*MARGINS)):
            written = replace(written, type_name="marginalia")
        has_text = any(string.get("CONTENT", "").strip() for string in block.iter("{*}String"))
        return builder.region(written, has_text=has_text), None

    def _text_lines(self, page: _Element) -> list[_Element]:
        """Those that a reading order names, by themselves or by their block, and then the rest."""
        named = {own.get("ID", ""): own for own in page.iter("{*}ComposedBlock", "{*}TextBlock", "{*}TextLine")}
        parents = [named[name] for name in sorted(filter(self.order.__contains__, named), key=self.order.__getitem__)]
        return list(dict.fromkeys(line for parent in (*parents, page) for line in parent.iter("{*}TextLine")))

    def _written(self, element: _Element) -> Written:
        name, polygon = element.get("ID", ""), _outline(element)
        entries = custom.parse(self.customs.get(name, ""))
        if self.ours and not self.customs and re.fullmatch(r"unplaced_\d+", name):  # as exports once said it
            name, entries = "", [Entry("unplaced", {"value": "true"})]
        types = (tag.get("LABEL", "") for tag in self._tags_of(element) if tag.get("TYPE") != "inkloop")
        return Written(name, next(types, ""), polygon, _baseline(element, polygon), entries)

    def _tags_of(self, element: _Element) -> Iterator[_Element]:
        return (self.tags[name] for name in element.get("TAGREFS", "").split() if name in self.tags)

    def _line(self, line: _Element) -> Written:
        """Many programs write no SP between words, so two strings always have a space between them."""
        parts: list[str] = []
        found: list[Span] = []
        last: dict[str, int] = {}  # where in `found` the spans of the last string are
        entities, length = set[str](), 0
        for part in line.iterchildren("{*}String", "{*}HYP"):
            content, is_string = part.get("CONTENT", ""), str(part.tag).endswith("String")
            gap = " " if parts and is_string else ""
            parts.append(gap + content if is_string else _hyphen(content))
            start, length = length + len(gap), length + len(parts[-1])
            own = self._spans(part, start, length) if is_string and line.get("ID") not in self.customs else {}
            for name, span in own.items():
                if name in last:
                    found[last[name]] = replace(found[last[name]], end=length)
                else:
                    last[name] = len(found)
                    found.append(replace(span, continued=not start and name in self.last_entities))
            last = {name: last[name] for name in own}
            entities = own.keys() - {DELETED} if is_string else entities
        self.last_entities = entities
        return replace(self._written(line), text="".join(parts), spans=found)

    def _spans(self, string: _Element, start: int, end: int) -> dict[str, Span]:
        """By the id of their tag. Some programs give an entity's kind as its TYPE, and others as its LABEL."""
        found = {}
        if "strikethrough" in string.get("STYLE", "") or self.struck_styles & set(string.get("STYLEREFS", "").split()):
            found[DELETED] = Span(DELETED, start, end)
        for tag in self._tags_of(string):
            kind, value = tag.get("TYPE", ""), tag.get("LABEL", "")
            if not kind:
                kind, value = value, tag.get("DESCRIPTION", "")
            found[tag.get("ID", "")] = Span(ENTITIES.get(kind.lower(), kind), start, end, value)
        return found


def _hyphen(content: str) -> str:
    """ABBYY gives its character's number."""
    return content if content and not content.isdigit() else "-"


def _outline(element: _Element) -> list[Point]:
    shape = element.find("{*}Shape/{*}Polygon")
    if shape is not None and len(set(outline := shapes.points(shape.get("POINTS", "")))) > 2:
        return outline
    corners = _box(element) or [corner for string in element.iterfind("{*}String") for corner in _box(string)]
    return outlines.rectangle(*outlines.bounds(corners)) if corners else []


def _box(element: _Element) -> list[Point]:
    if not all(written := [element.get(name, "") for name in BOX]):
        return []
    left, top, width, height = map(shapes.coordinate, written)
    return [(round(left), round(top)), (round(left + width), round(top + height))]


def _baseline(line: _Element, polygon: list[Point]) -> list[Point]:
    """Before version 4.2 it is only a height, which some programs measure from elsewhere than the page's top."""
    written = line.get("BASELINE", "").strip()
    if not written or re.search(r"[\s,]", written):
        return shapes.points(written)
    if not polygon:
        return []
    (left, top, right, bottom), height = outlines.bounds(polygon), round(shapes.coordinate(written))
    return [(left, height), (right, height)] if top <= height <= bottom else []
