"""ALTO, versions 2 to 4."""

from lxml.etree import _Element

from inkloop.core.imported import ImportedPage
from inkloop.ingest.transcriptions import shapes

BOX = ("HPOS", "VPOS", "WIDTH", "HEIGHT")


def pages(root: _Element) -> list[ImportedPage]:
    ours = root.findtext("{*}Description//{*}softwareName") == "inkloop"
    order = [
        name
        for reference in root.iterfind("{*}ReadingOrder//{*}ElementRef")
        for name in reference.get("REF", "").split()
    ]
    places = {name: place for place, name in enumerate(dict.fromkeys(order))}
    return [
        ImportedPage(
            lines=[
                line
                for element in _text_lines(page, places)
                for line in shapes.lines(_text(element), _outline(element, ours=ours))
            ],
            size=shapes.size(page, "WIDTH", "HEIGHT"),
            label=page.get("PRINTED_IMG_NR", ""),
            unverified=ours and page.get("PAGECLASS") != "verified",
        )
        for page in root.iterfind("{*}Layout/{*}Page")
    ]


def _text_lines(page: _Element, places: dict[str, int]) -> list[_Element]:
    """Those that a reading order names, by themselves or by their block, and then the rest."""
    named = {element.get("ID", ""): element for element in page.iter("{*}ComposedBlock", "{*}TextBlock", "{*}TextLine")}
    parents = [named[name] for name in sorted(filter(places.__contains__, named), key=places.__getitem__)]
    return list(dict.fromkeys(line for parent in (*parents, page) for line in parent.iter("{*}TextLine")))


def _text(line: _Element) -> str:
    """Many programs write no SP between words, so two strings always have a space between them."""
    text, gap = "", ""
    for part in line.iterchildren("{*}String", "{*}HYP"):
        content = part.get("CONTENT", "")
        text += gap + content if str(part.tag).endswith("String") else _hyphen(content)
        gap = " "
    return text


def _hyphen(content: str) -> str:
    """ABBYY gives its character's number."""
    return content if content and not content.isdigit() else "-"


def _outline(line: _Element, *, ours: bool) -> shapes.Polygon:
    if ours and line.get("ID", "").startswith("unplaced"):
        return []
    shape = line.find("{*}Shape/{*}Polygon")
    if shape is not None and (outline := shapes.polygon(shape.get("POINTS", ""))):
        return outline
    boxes = [box] if (box := _box(line)) else list(filter(None, map(_box, line.iterfind("{*}String"))))
    if not boxes:
        return []
    left, top = min(box[0] for box in boxes), min(box[1] for box in boxes)
    right, bottom = max(box[0] + box[2] for box in boxes), max(box[1] + box[3] for box in boxes)
    return shapes.polygon(f"{left},{top} {right},{top} {right},{bottom} {left},{bottom}")


def _box(element: _Element) -> list[float]:
    written = [element.get(name, "") for name in BOX]
    return [shapes.coordinate(number) for number in written] if all(written) else []
