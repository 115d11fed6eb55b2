"""A register and ReadTable, on a server with the real engine."""

import csv
import io

import pytest

from inkloop.config import Config
from inkloop.core.errors import BadInput, Conflict, TooLarge
from inkloop.launch import local
from inkloop.launch.background import in_background
from tests import deployments
from tests.api import Api, eventually
from tests.local_engine.typeset import column, draw, jpeg

FIRST = "3,Mary Holt,Midgley;7,John Barker,Warley;8,Ann Dyson,Elland;9,Jane Lumb,Ovenden"
SECOND = "2,Ellen Firth,Warley;4,Robert Haigh,Elland;5,Ann Ogden,Midgley;6,John Holt,Warley"
ROWS = [[tuple(row.split(",")) for row in page.split(";")] for page in (FIRST, SECOND)]


def points(*corners):
    return [{"x": x, "y": y} for x, y in corners]


TABLE = {
    "polygon": points((20, 20), (520, 20), (520, 220), (20, 220)),
    "columns": [{"name": "who"}, {"name": "where", "border": points((320, 20), (320, 220))}],
}


def scan(rows):
    cells = [cell for x, own in zip((40, 120, 350), zip(*rows, strict=True), strict=True) for cell in column(own, x)]
    return jpeg(draw(cells, (540, 260)))


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("register")


@pytest.fixture(scope="module")
def document(folder):
    with in_background(local.running(folder, Config(**deployments.settings(local_slots=1)), 0)) as running:
        yield Api(running).start({"1.jpg": scan(ROWS[0]), "2.jpg": scan(ROWS[1])}, preset="register")


def entries(document, *columns):
    eventually(lambda: not document.get().busy, 120)
    document.text(2)
    rows = csv.DictReader(io.StringIO(document.export("csv").decode("utf-8-sig")))
    return [tuple(row[name] for name in columns) for row in rows if row["number"] == "2"]


def test_columns_are_found_named_drawn_taught_and_untaught_with_one_look_at_each_page(document, folder):
    assert entries(document, "column 1", "column 2", "column 3") == ROWS[1]
    seen = {file: file.stat().st_mtime_ns for file in folder.glob("**/features/*")}
    document.call("SetColumns", names=["day", "name", "abode"])
    assert entries(document, "day", "name", "abode") == ROWS[1]
    read = document.call("ReadTable", 1, tables=[TABLE])
    assert [(line.row, line.column, line.text) for line in read.lines[2:4]] == [
        (1, 0, "7 John Barker"),
        (1, 1, "Warley"),
    ]
    assert {file: file.stat().st_mtime_ns for file in folder.glob("**/features/*")} == seen

    def shifted(rows):
        return [("", f"{day} {name}", abode) for day, name, abode in rows]

    document.confirm(1, "\n".join(map("\t".join, shifted(ROWS[0]))))
    assert entries(document, "day", "name", "abode") == shifted(ROWS[1])
    document.call("UndoPage", 1)
    assert entries(document, "day", "name", "abode") == ROWS[1]


@pytest.mark.parametrize(
    ("fields", "error", "cause"),
    [
        ({"tables": []}, BadInput, "no table"),
        ({"tables": [TABLE] * 21}, TooLarge, "at most 20"),
        ({"tables": [TABLE | {"polygon": []}]}, BadInput, "no place"),
        ({"tables": [TABLE | {"columns": []}]}, BadInput, "no columns"),
        ({"tables": [TABLE | {"columns": [{"name": "a"}, {"name": "b"}]}]}, BadInput, "no border for column 2"),
        ({"tables": [TABLE | {"columns": [TABLE["columns"][1]] * 2}]}, BadInput, "Two columns"),
        ({"tables": [TABLE], "image_hash": "0" * 64}, Conflict, "another image"),
    ],
)
def test_bad_tables_are_refused_with_the_cause(document, fields, error, cause):
    eventually(lambda: not document.get().busy, 120)
    with pytest.raises(error, match=cause):
        document.call("ReadTable", 1, **fields)
