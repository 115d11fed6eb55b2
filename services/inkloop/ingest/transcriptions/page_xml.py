"""PAGE XML, in any of its versions."""

import json
import re
from collections.abc import Iterable, Iterator

from lxml.etree import _Element

from inkloop.core.imported import ImportedPage
from inkloop.core.layout import Line
from inkloop.core.text.typed import storable
from inkloop.ingest.transcriptions import shapes


def pages(root: _Element) -> list[ImportedPage]:
    facts = _facts(root)
    label = storable(str(facts.get("Folio", "")))
    return [
        ImportedPage(
            lines=list(_page_lines(page)),
            size=shapes.size(page, "imageWidth", "imageHeight"),
            label=label,
            unverified=facts.get("Status", "verified") != "verified",
        )
        for page in root.iterfind("{*}Page")
    ]


def _facts(root: _Element) -> dict[str, object]:
    """What one of our own exports says of the page."""
    if root.findtext("{*}Metadata/{*}Creator") != "inkloop":
        return {}
    try:
        facts = json.loads(root.findtext("{*}Metadata/{*}Comments") or "")
    except (ValueError, RecursionError):
        return {}
    return facts if isinstance(facts, dict) else {}


def _page_lines(page: _Element) -> Iterator[Line]:
    """Regions in the reading order, each followed by those inside it that the order leaves out. Then the rest."""
    regions = {region.get("id"): region for region in page.iter() if _is_region(region)}
    order = dict.fromkeys(name for group in page.iterfind("{*}ReadingOrder") for name in _references(group))
    ordered = [regions[name] for name in order if name in regions]
    placed = set(ordered)

    def within(parent: _Element) -> Iterator[Line]:
        inner = [child for child in parent if _is_region(child)]
        yield from _own_lines(parent, may_be_summary=bool(inner))
        for region in sorted(inner, key=_cell_position):
            if region not in placed:
                yield from within(region)

    for region in (*ordered, page):
        yield from within(region)


def _is_region(element: _Element) -> bool:
    return str(element.tag).endswith(("Region", "TableCell"))


def _references(group: _Element) -> Iterator[str]:
    if name := group.get("regionRef"):
        yield name
    for member in _by_index(group):
        yield from _references(member)


def _cell_position(region: _Element) -> tuple[int, int]:
    """Transkribus has cells of its own, where the standard gives a region a role."""
    role = region.find("{*}Roles/{*}TableCellRole")
    if role is None:
        return int(region.get("row", "0")), int(region.get("col", "0"))
    return int(role.get("rowIndex", "0")), int(role.get("columnIndex", "0"))


def _by_index(elements: Iterable[_Element]) -> list[_Element]:
    """The file's order stands unless all have an index."""
    listed = [element for element in elements if not str(element.tag).endswith(("UserDefined", "Labels"))]
    indexes = [element.get("index") or _custom_index(element) for element in listed]
    if not all(indexes):
        return listed
    return [listed[place] for place in sorted(range(len(listed)), key=lambda place: int(indexes[place]))]


def _custom_index(element: _Element) -> str:
    found = re.search(r"readingOrder \{index:(\d+)", element.get("custom", ""))
    return found[1] if found else ""


def _own_lines(region: _Element, *, may_be_summary: bool) -> list[Line]:
    lines = [
        line
        for element in _by_index(region.iterfind("{*}TextLine"))
        for line in shapes.lines(_text(element), _outline(element))
    ]
    if any(line.text for line in lines) or may_be_summary or not (whole := _stated(region)).strip():
        return lines
    return shapes.lines(whole, [])


def _outline(line: _Element) -> shapes.Polygon:
    coords = line.find("{*}Coords")
    if coords is None or "unplaced {" in line.get("custom", ""):
        return []
    older = " ".join(f"{point.get('x')},{point.get('y')}" for point in coords.iterfind("{*}Point"))
    return shapes.polygon(coords.get("points", older))


def _text(line: _Element) -> str:
    words = (_stated(word) or "".join(map(_stated, word.iterfind("{*}Glyph"))) for word in line.iterfind("{*}Word"))
    return _stated(line) or " ".join(filter(None, words))


def _stated(element: _Element) -> str:
    """Of several texts, the one with the lowest index is the main one."""
    texts = element.iterfind("{*}TextEquiv")
    main = min(texts, key=lambda text: float(text.get("index", "inf")), default=None)
    return "" if main is None else main.findtext("{*}Unicode") or main.findtext("{*}PlainText") or ""
