import json
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from inkloop.core import files, geometry, iiif
from inkloop.core.errors import BadInput
from inkloop.core.layout import Layout, Line


@pytest.mark.parametrize(
    ("names", "pairs"),
    [
        ("1.JPG 1.txt 2.jpg.txt 2.jpg 3.gt.txt 3.tif", {"1.txt": "1.JPG", "2.jpg.txt": "2.jpg", "3.gt.txt": "3.tif"}),
        ("a/1.jpg a/page/1.xml b/1.jpg b/page/1.xml", {"a/page/1.xml": "a/1.jpg", "b/page/1.xml": "b/1.jpg"}),
        ("images/a/1.jpg images/b/1.jpg text/b/1.txt", {"text/b/1.txt": "images/b/1.jpg"}),
        ("scans/1.jpg 1.txt", {"1.txt": "scans/1.jpg"}),
        ("a/1.jpg b/2.jpg b/1.txt", {}),
        ("a/1.jpg b/1.jpg text/1.txt", {}),
        ("1.jpg 1.tif 1.txt", {}),
    ],
)
def test_a_transcription_goes_with_one_scan_or_none(names, pairs):
    assert files.transcribed_scans(names.split()) == pairs


def test_each_keeps_transcriptions_with_their_scans():
    names = ["1.jpg", "page/1.xml", "a.pdf", "a.txt", "b/1.jpg", "c.zip"]
    assert files.each(names) == {"": names[:2], "a.pdf": names[2:4], "b/": ["b/1.jpg"], "c.zip": ["c.zip"]}


@given(st.lists(st.sampled_from([90, 180, 270]), max_size=5), st.integers(0, 30), st.integers(0, 40))
def test_turns_that_add_up_to_a_circle_leave_a_line_where_it_was(turns, x, y):
    affine, size, lines = geometry.shift(0), (30, 40), Layout(lines=[Line(text="", polygon=[(x, y)])])
    for degrees in filter(None, [*turns, -sum(turns) % 360]):
        affine, size = geometry.after(affine, geometry.turn(degrees, *size)), size if degrees == 180 else size[::-1]
    assert geometry.moved(lines, affine, *size) == lines


KEYS = "id @id type @type items sequences canvases images resource body service label default profile @value"
JSON_LD = st.recursive(
    st.sampled_from([None, 1, "", "\0\ud800", "Choice", "SpecificResource", "ImageService3", "https://a.example/1"]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(KEYS.split()), inner, max_size=4),
)


@given(JSON_LD, JSON_LD)
def test_any_manifest_is_read_or_refused(anything, image):
    canvases = [anything, {"label": anything, "images": [{"resource": image}]}]
    for manifest in (anything, {"type": "Manifest", "label": anything, "items": canvases}):
        with suppress(BadInput):
            found = iiif.parse(json.dumps(manifest).encode())
            assert all(text.isprintable() for it in found.canvases for text in (found.title, it.label, *it.urls))
