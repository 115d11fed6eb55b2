"""PAGE XML, in any of its versions, and with what Transkribus adds to it."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import replace

from lxml.etree import _Element

from inkloop.core.exchange import custom, transkribus_tags
from inkloop.core.exchange.spans import DELETED, Span
from inkloop.core.imported import ImportedPage
from inkloop.core.layout import Cell, Point, Region
from inkloop.core.text.typed import storable
from inkloop.ingest.transcriptions import shapes, tables
from inkloop.ingest.transcriptions.building import PageBuilder, Written

UNFINISHED = ("NEW", "IN_PROGRESS")  # of Transkribus's states
UNTYPED = ("TextRegion", "TableCell", "Page")  # any other element's name tells what is in it


def pages(root: _Element) -> list[ImportedPage]:
    facts = _facts(root)
    unverified = facts.get("Status", "verified") != "verified"
    for metadata in root.iterfind("{*}Metadata/{*}TranskribusMetadata[@status]"):  # which is the later word
        unverified = metadata.get("status", "").strip().upper() in UNFINISHED
    label = storable(str(facts.get("Folio", "")))
    return [_built(page).page(label, unverified=unverified) for page in root.iterfind("{*}Page")]


def _facts(root: _Element) -> dict[str, object]:
    """What one of our own exports says of the page."""
    if root.findtext("{*}Metadata/{*}Creator") != "inkloop":
        return {}
    try:
        facts = json.loads(root.findtext("{*}Metadata/{*}Comments") or "")
    except (ValueError, RecursionError):
        return {}
    return facts if isinstance(facts, dict) else {}


def _built(page: _Element) -> PageBuilder:
    builder = PageBuilder(shapes.size(page, "imageWidth", "imageHeight"), (own.get("id", "") for own in page.iter()))
    regions = list(_in_reading_order(page))
    found = {region: builder.table(_written(region)) for region in regions if _is_table(region)}
    for element in regions:
        lines, written = _lines(element), _written(element)
        table, place = _cell(element, written, found, builder)
        if table and place:
            region, cell = table, builder.cell(table, written, place)
        elif lines or not (element is page or element in found):
            has_text = any(line.text.strip() for line in lines)
            type_name = written.type_name or ("" if _name(element) in UNTYPED else _name(element))
            region, cell = builder.region(replace(written, type_name=type_name), has_text=has_text), None
        for line in lines:
            builder.line(line, region, cell)
    return builder


def _in_reading_order(page: _Element) -> Iterator[_Element]:
    """Regions in the reading order, each followed by those inside it that the order leaves out. Then the rest."""
    regions = {region.get("id"): region for region in page.iter() if _is_region(region)}
    order = dict.fromkeys(name for group in page.iterfind("{*}ReadingOrder") for name in _references(group))
    ordered = [regions[name] for name in order if name in regions]
    placed = set(ordered)

    def within(parent: _Element) -> Iterator[_Element]:
        yield parent
        for region in _by_index(filter(_is_region, parent)):
            if region not in placed:
                yield from within(region)

    # Transkribus leaves tables out of the reading order, and gives their place only in `custom`.
    outermost = [*ordered, *(region for region in filter(_is_region, page) if region not in placed)]
    if any(_name(region) == "TableRegion" for region in outermost[len(ordered) :]):
        outermost = _by_index(outermost)
    else:
        outermost[len(ordered) :] = _by_index(outermost[len(ordered) :])
    for region in outermost:
        yield from within(region)
    yield page


def _name(element: _Element) -> str:
    return str(element.tag).rpartition("}")[2]


def _is_region(element: _Element) -> bool:
    return str(element.tag).endswith(("Region", "TableCell"))


def _is_table(element: _Element) -> bool:
    """One whose lines are in no cells cannot be put into rows."""
    has_cells = any(element.find(path) is not None for path in ("{*}TableCell", "*/{*}Roles/{*}TableCellRole"))
    return _name(element) == "TableRegion" and (has_cells or element.find(".//{*}TextLine") is None)


def _cell(
    element: _Element, written: Written, found: dict[_Element, Region], builder: PageBuilder
) -> tuple[Region | None, Cell | None]:
    """Transkribus has cells of its own, the standard gives a region a role, and an export says so in `custom`."""
    if own := custom.find(written.entries, "tableCell"):
        return builder.tables.get(own.get("table", "")), tables.cell_at(own)
    role = element if _name(element) == "TableCell" else element.find("{*}Roles/{*}TableCellRole")
    parent = element.getparent()
    if role is None or parent is None:
        return None, None
    return found.get(parent), tables.cell_at({str(key): str(value) for key, value in role.items()})


def _references(group: _Element) -> Iterator[str]:
    if name := group.get("regionRef"):
        yield name
    for member in _by_index(group):
        yield from _references(member)


def _by_index(elements: Iterable[_Element]) -> list[_Element]:
    """The file's order stands unless all that may hold text have an index."""
    listed = [element for element in elements if _name(element) not in ("UserDefined", "Labels")]
    indexes = {element: element.get("index") or _custom_index(element) for element in listed}
    if not all(index or _name(element) == "SeparatorRegion" for element, index in indexes.items()):
        return listed
    return sorted(listed, key=lambda element: int(indexes[element] or 0))


def _custom_index(element: _Element) -> str:
    return custom.find(custom.parse(element.get("custom", "")), "readingOrder").get("index", "")


def _written(element: _Element) -> Written:
    entries = custom.parse(element.get("custom", ""))
    is_typed = _name(element).endswith("Region")  # a page's and a line's `type` mean something else
    return Written(
        id=element.get("id", ""),
        type_name=custom.find(entries, "structure").get("type") or (element.get("type", "") if is_typed else ""),
        polygon=_points(element.find("{*}Coords")),
        baseline=_points(element.find("{*}Baseline")),
        entries=entries,
    )


def _points(element: _Element | None) -> list[Point]:
    if element is None:
        return []
    older = " ".join(f"{point.get('x')},{point.get('y')}" for point in element.iterfind("{*}Point"))
    return shapes.points(element.get("points", older))


def _lines(region: _Element) -> list[Written]:
    lines = list(map(_line, _by_index(region.iterfind("{*}TextLine"))))
    may_be_summary = any(map(_is_region, region))
    if any(line.text for line in lines) or may_be_summary or not (whole := _stated(region)).strip():
        return lines
    return [Written(text=whole)]


def _line(element: _Element) -> Written:
    """Transkribus repeats a line's tags on its words, so those count only where the line has none."""
    written = _written(element)
    words = {
        word: _stated(word) or "".join(map(_stated, word.iterfind("{*}Glyph"))) for word in element.iterfind("{*}Word")
    }
    text = _stated(element) or " ".join(filter(None, words.values()))
    found = [Span(DELETED, 0, len(text))] if _is_struck(element) else []
    end = 0
    for word, own in words.items() if all("offset" not in entry.properties for entry in written.entries) else ():
        if (start := text.find(own, end)) < 0:
            break
        end = start + len(own)
        found += [Span(DELETED, start, end)] if _is_struck(word) else []
        for span in transkribus_tags.spans_of(own, custom.parse(word.get("custom", ""))):
            found.append(replace(span, start=start + span.start, end=start + span.end))
    return replace(written, text=text, spans=found)


def _is_struck(element: _Element) -> bool:
    return any(style.get("strikethrough") in ("true", "1") for style in element.iterfind("{*}TextStyle"))


def _stated(element: _Element) -> str:
    """Of several texts, the one with the lowest index is the main one."""
    texts = element.iterfind("{*}TextEquiv")
    main = min(texts, key=lambda text: float(text.get("index", "inf")), default=None)
    return "" if main is None else main.findtext("{*}Unicode") or main.findtext("{*}PlainText") or ""
