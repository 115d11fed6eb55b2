"""Editions made in memory, and what the formats write of them."""

import io
import os
import shutil
import subprocess
import zipfile
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
from hypothesis import settings
from hypothesis import strategies as st

from inkloop.core.layout import Cell, Column, Layout, Line, Region, Tag
from inkloop.export.edition import Edition
from inkloop.export.formats import FORMATS
from inkloop.rpc.layouts import layout_message
from inkloop.v1.ingest_pb2 import Document
from inkloop.v1.verify_pb2 import Page
from tests import scans

JPEG = scans.encoded(1)
CATALOGUE = {"shelfmark": "MS <1>", "repository": "Town & County", "dates": "1848", "rights": "CC0"}
QUICK = settings(max_examples=60, derandomize=True, deadline=None, database=None)

_tricky = st.sampled_from([*" \t\n\\<>&\"'*_`#-+=[]|~.1)!", "]]>", "[Page 2: verified]", "&amp;", "\u2028", "𐌰"])
_letters = st.characters(exclude_categories=["Cc", "Cs", "Cn"])
texts = st.lists(_tricky | _letters, max_size=30).map(lambda parts: "".join(parts).rstrip("\n"))


def box(top, left=10, right=110):
    return [(left, top), (right, top), (right, top + 12), (left, top + 12)]


def page(text, polygons=(), **fields):
    outlines = [[{"x": x, "y": y} for x, y in polygon] for polygon in polygons]
    lines = [{"text": line, "polygon": outline} for line, outline in zip(text.split("\n"), outlines, strict=False)]
    usual = {"state": "corrected", "verified": True, "verified_by": "admin", "source": "scan.jpg", "image_hash": "a"}
    return Page(**{**usual, "width": 120, "height": 160, "text": text, "lines": lines, **fields})


def unverified(text, polygons=(), **fields):
    return page(text, polygons, **{"state": "transcribed", "verified": False, "verified_by": "", **fields})


def page_of(layout, **fields):
    """With its table's rows as its records, as the server gives it."""
    own = layout_message(layout)
    made = page(layout.text, lines=own.lines, regions=own.regions, **fields)
    if layout.tables:
        made.records.extend(layout.table_records)
        made.records_verified = made.verified
    return made


def tag(kind, start, end, value="", **fields):
    return Tag(kind=kind, start=start, end=end, value=value, **fields)


def rich_layout():
    """Every kind of region, tags that cross marks, each other and lines, and a table with empty and spanning cells."""
    baseline = [(10, 19), (60, 21), (110, 19)]
    crossing = [tag("person", 3, 17, "Smith, Ann"), tag("place", 14, 25), tag("note", 0, 2, "a; {b}: <c>")]
    lines = [
        Line(id="h", region="head", text="Anno 1742", tags=[tag("date", 5, 9, "1742")], label="HeadingLine:rubric"),
        Line(
            id="a", region="text", text="to Ann [del: Smith of] York", tags=crossing, polygon=box(10), baseline=baseline
        ),
        Line(id="b", region="text", text="𐌰 Mr Jo-", tags=[tag("abbreviation", 2, 4, "Mister"), tag("person", 5, 8)]),
        Line(id="c", region="text", text="nes [lost]", tags=[tag("person", 0, 3, continued=True)], polygon=box(40)),
        Line(id="m", region="margin", text="paid", polygon=box(55, 0, 9)),
        Line(id="s", region="stamp", text="ARCHIVES", polygon=box(70)),
        Line(id="t1", region="table", text="Both | of", row=0, column=0, polygon=box(90, 10, 40)),
        Line(id="t2", region="table", text="them", row=0, column=0, polygon=box(103, 10, 40)),
        Line(id="t3", region="table", text="1790", row=0, column=2, polygon=box(90, 80, 110)),
        Line(id="t4", region="table", text="Peter", row=1, column=0),
    ]
    cells = [
        Cell(row=0, column=0, column_span=2, polygon=[(5, 85), (5, 118), (75, 118), (75, 85)]),
        Cell(row=0, column=2, row_span=2),
    ]
    columns = [Column(name="name", border=[(5, 85), (5, 140)]), Column(name="born"), Column(name="died")]
    regions = [
        Region(id="head", kind="heading"),
        Region(id="text", label="MainZone:column", polygon=[(5, 5), (115, 5), (115, 54), (5, 54)]),
        Region(id="margin", kind="margin"),
        Region(id="stamp", kind="ignored", polygon=box(69, 9, 111)),
        Region(id="table", kind="table", columns=columns, cells=cells),
        Region(id="picture", kind="ignored", label="GraphicRegion", polygon=box(145)),
    ]
    return Layout(lines=lines, regions=regions)


def awkward_pages():
    words = [{"text": "sure"}, {"text": "a<b", "doubtful": True}, {"text": "[lost]", "doubtful": True}]
    return [
        page("=1+1 \x01\x0b\uffff & <b>\n\n\t[word?] [del: old\n[ins: new]] [illegible]", [box(9), [], box(40), []]),
        unverified("sure a<b [lost]", label='2 "r"', reading={"lines": [{"text": "sure a<b [lost]", "words": words}]}),
        unverified("", state="failed", image_hash="", width=0, height=0),
        page("flat\noutside", [[(5, 5), (50, 5), (90, 5)], box(-20, -5)]),
    ]


def written(format_name, pages, fields=None, catalogue=CATALOGUE, derived_fields=()):
    for number, it in enumerate(pages, 1):
        it.number = it.number or number
    document = Document(title="Letters \x02& <notes>", catalogue=catalogue, pages=len(pages))
    with TemporaryDirectory() as folder:
        edition = Edition(document, iter(pages), lambda _: JPEG, fields, derived_fields=derived_fields)
        FORMATS[format_name].write(Path(folder, "out"), edition)
        return Path(folder, "out").read_bytes()


def unzipped(content):
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def schemas():
    return Path(os.environ.get("INKLOOP_TEST_SCHEMAS") or pytest.skip("INKLOOP_TEST_SCHEMAS names no folder"))


def run(program, *words):
    found = shutil.which(program) or pytest.skip(f"{program} is not installed")
    result = subprocess.run([found, *map(str, words)], capture_output=True, encoding="utf-8")
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout
