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

from inkloop.export.edition import Edition
from inkloop.export.formats import FORMATS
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


def awkward_pages():
    words = [{"text": "sure"}, {"text": "a<b", "doubtful": True}, {"text": "[lost]", "doubtful": True}]
    return [
        page("=1+1 \x01\x0b\uffff & <b>\n\n\t[word?] [del: old\n[ins: new]] [illegible]", [box(9), [], box(40), []]),
        unverified("sure a<b [lost]", label='2 "r"', reading={"lines": [{"text": "sure a<b [lost]", "words": words}]}),
        unverified("", state="failed", image_hash="", width=0, height=0),
        page("flat\noutside", [[(5, 5), (50, 5), (90, 5)], box(-20, -5)]),
    ]


def written(format_name, pages, fields=None, catalogue=CATALOGUE):
    for number, it in enumerate(pages, 1):
        it.number = number
    document = Document(title="Letters \x02& <notes>", catalogue=catalogue, pages=len(pages))
    with TemporaryDirectory() as folder:
        FORMATS[format_name].write(Path(folder, "out"), Edition(document, iter(pages), lambda _: JPEG, fields))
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
