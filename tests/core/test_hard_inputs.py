"""Inputs of the kinds that fuzzing has found. In quadratic time, the long ones would run into the tests' time-out."""

import pytest

from inkloop.core import files
from inkloop.core.errors import BadInput
from inkloop.core.finishing import clean_up
from inkloop.core.presets import preset_file
from inkloop.core.presets.preset_steps import CleanUp
from inkloop.core.prompts import replies
from inkloop.core.text import lexicon, scoring, search
from inkloop.engines.ocr.mistral import written_lines
from inkloop.ingest import render, transcriptions
from inkloop.ingest.render.pdf.watched_file import WatchedFile
from tests.core.parsers import ALTO, PAGE

MERGES = "a0: &a0 {b: 1}\n" + "".join(f"a{it + 1}: &a{it + 1} {{<<: [*a{it}, *a{it}]}}\n" for it in range(40))


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        pytest.param(MERGES, "aliases", id="merges"),
        ("name: !!bool x", "a tag"),
        ("name: !!int ''", "a tag"),
        ('name: "\\UFFFFFFFF"', "an escape"),
        ("%YAML 1.3\n---\nname: a", "version"),
        ("name: a\nrecord_schema: {pattern: 'a{99999999999999999999}'}", "line 2: record_schema: a pattern"),
    ],
)
def test_a_preset_is_refused_with_its_reason(text, reason):
    with pytest.raises(BadInput, match=reason):
        preset_file.parse(text)


def test_only_what_a_database_can_hold_comes_out():
    reply = replies.json_object('{"records": [{"a\\ud800\\u0000": 1.5}]}')
    assert replies.records_in(reply, {}) == [{"a": 1.5}]
    with pytest.raises(ValueError, match="1e999 is not JSON"):
        replies.json_object('{"a": 1e999}')
    assert transcriptions.parse(PAGE.replace("1r", "1\\ud800\\u0000r").encode())[0].label == "1r"


def test_a_long_run_of_accents():
    text = "e" + "\u0301\u0316" * 250_000
    assert (search.fold.__wrapped__(text), lexicon.normal(text)[0], scoring.normalise(text)[0]) == ("e", "é", "é")


def test_many_pages_under_one_reading_order():
    many = ALTO.replace("<Layout>", "<Layout>" + "<Page/>" * 10_000).replace("b l", "b " * 500_000)
    assert transcriptions.parse(many.encode())[-1].text == "An-"


def test_pictures_that_never_close():
    assert written_lines("![" * 300_000 + "\n" + "![](" * 300_000) == ["![" * 300_000, "![](" * 300_000]


def test_a_compound_is_looked_up_as_a_whole_word():
    text = "a well-known man, well-\nknown, and one re-entered, re-\nenter"
    assert clean_up.cleaned(text, CleanUp()) == "a well-known man, well-known, and one re-entered, reenter"


def test_only_the_nearest_folders_may_differ():
    assert files.transcribed_scans(["a/b/c/d/1.jpg", "x/b/c/d/1.txt"]) == {"x/b/c/d/1.txt": "a/b/c/d/1.jpg"}
    assert files.transcribed_scans(["a/b/c/d/e/1.jpg", "x/b/c/d/e/1.txt"]) == {}


def test_many_images_of_one_length(tmp_path):
    start = b" " * 2000 + b"\n1 0 obj <<>> stream\n"
    (tmp_path / "file").write_bytes((start + b"data") * 5000)
    with WatchedFile(tmp_path / "file") as file:
        for _ in range(5000):
            file.seek(file.tell() + len(start))
            file.readinto(bytearray(4))
            assert file.dictionaries_of(b"data") == [b"<<>> stream\n"]


@pytest.mark.parametrize("length", [2**62, 2**64 - 1])
def test_a_box_longer_than_any_file(tmp_path, length):
    start = b"\0\0\0\x0cjP  \r\n\x87\n\0\0\0\1jp2h"
    (tmp_path / "file").write_bytes(start + length.to_bytes(8))
    with pytest.raises(BadInput, match="damaged"):
        render.render_page(str(tmp_path / "file"), "jpeg2000", 0, 6)
