"""What survives when PAGE and ALTO files are imported and exported again.

Usage: python -m benchmarks.round_trips FOLDER...

Each XML file is exported in its own format, with no server. Both files are then read here, without inkloop's parsers,
and each thing counts only if it is the same in both.
"""

import re
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import ZipFile

from lxml import etree

from inkloop.export.edition import Edition
from inkloop.export.formats import FORMATS
from inkloop.ingest.transcriptions import parse
from inkloop.rpc.layouts import layout_message
from inkloop.v1.ingest_pb2 import Document
from inkloop.v1.verify_pb2 import Page

Thing = tuple[object, ...]  # what kind of thing it is comes first


def exported(content: bytes, format_name: str) -> bytes:
    (imported,) = parse(content)
    layout, (width, height) = layout_message(imported), map(int, imported.size or (0, 0))
    page = Page(number=1, text=imported.text, lines=layout.lines, regions=layout.regions, image_hash="none")
    page.width, page.height = width, height
    with TemporaryDirectory() as folder:
        FORMATS[format_name].write(file := Path(folder, "export"), Edition(Document(), [page], lambda _: None))
        with ZipFile(file) as bundle:
            return bundle.read(bundle.namelist()[0])


def numbers(element: etree._Element | None, name: str) -> tuple[int, ...]:
    written = "" if element is None else element.get(name, "")
    return tuple(max(round(float(number)), 0) for number in re.findall(r"[^\s,]+", written))


def in_page(root: etree._Element) -> Iterator[Thing]:
    for own in root.iter("{*}TextRegion", "{*}TableRegion", "{*}TextLine", "{*}TableCell"):
        name, custom, outline = own.get("id"), own.get("custom", ""), numbers(own.find("{*}Coords"), "points")
        kind = etree.QName(own).localname
        if typed := re.search(r"structure \{type:(.*?);", custom):
            yield "types", name, typed[1]
        if kind == "TableCell":
            corners = frozenset(zip(outline[::2], outline[1::2], strict=True))
            place = [own.get(key, "1") for key in ("row", "col", "rowSpan", "colSpan")]
            yield "cells", *place, corners, frozenset(line.get("id") for line in own.iterfind("{*}TextLine"))
        elif kind != "TextLine":
            yield from [("regions", name, outline)] if any(outline) else []
        else:
            text = own.findtext("{*}TextEquiv/{*}Unicode") or ""
            yield "lines", name, outline, text
            if baseline := numbers(own.find("{*}Baseline"), "points"):
                yield "baselines", name, baseline
            yield from (("tags", name, *tag) for tag in tags(custom, text))


def tags(custom: str, text: str) -> Iterator[Thing]:
    """Each with its words and what it says of them, but for styles that are not set."""
    for name, start, length, rest in re.findall(r"(\S+) \{offset:(\d+); length:(\d+);([^}]*)\}", custom):
        said = {own.strip().removesuffix(":true") for own in rest.split(";")} - {"", "continued"}
        words = text[int(start) : int(start) + int(length)].strip()
        yield name, words, frozenset(own for own in said if not re.fullmatch(r"inkloop.*|fontSize:0.0|kerning:0", own))


def in_alto(root: etree._Element) -> Iterator[Thing]:
    labels = {tag.get("ID"): tag.get("LABEL") for tag in root.iterfind("{*}Tags/*")}
    for own in root.iter("{*}TextBlock", "{*}TextLine"):
        name, outline = own.get("ID"), numbers(own.find("{*}Shape/{*}Polygon"), "POINTS")
        if label := labels.get(own.get("TAGREFS", "").partition(" ")[0]):
            yield "types", name, label
        if etree.QName(own).localname == "TextLine":
            yield "lines", name, outline, " ".join(string.get("CONTENT", "") for string in own.iterfind("{*}String"))
            yield "baselines", name, numbers(own, "BASELINE")
        elif outline:
            yield "regions", name, outline


def count(file: Path) -> tuple[Counter[Thing], Counter[Thing]]:
    """What it has, and what of that is lost."""
    root = etree.fromstring(content := file.read_bytes())
    things, format_name = (in_alto, "alto") if etree.QName(root).localname == "alto" else (in_page, "transkribus")
    before = Counter(things(root))
    return before, before - Counter(things(etree.fromstring(exported(content, format_name))))


if __name__ == "__main__":
    for folder in map(Path, sys.argv[1:]):
        had, lost = Counter[object](), Counter[object]()
        for before, missing in map(count, files := sorted(folder.rglob("*.xml"))):
            had.update(thing[0] for thing in before.elements())
            lost.update(thing[0] for thing in missing.elements())
        kept = (f"{kind} {had[kind] - lost[kind]:,} of {had[kind]:,}" for kind in sorted(had, key=str))
        print(f"{folder.name}, {len(files)} files: {'; '.join(kept)}", flush=True)
