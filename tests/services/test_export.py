import csv
import io
import json

import pytest
from sqlalchemy import update

from inkloop.core.errors import BadInput, NotFound
from inkloop.store.tables import Task
from tests import scans
from tests.api import eventually

FORMULA = '=HYPERLINK("x"), ſ\nsecond line'


@pytest.fixture
def document(api):
    document = api.add({"a.pdf": scans.pdf(3), "b.jpg": scans.encoded(None)}, catalogue={"shelfmark": "MS 1"})
    document.call("PauseDocument")  # so that the other pages are not read again
    document.confirm(1, FORMULA)
    document.call("SkipPage", 2)
    return document


def test_txt_says_which_pages_are_verified(document):
    assert document.export("txt").decode() == (
        f"[Page 1: verified]\n{FORMULA}\n\n[Page 2: skipped, not verified]\npage 2\n\n"
        "[Page 3: not verified]\npage 3\n\n[Page 4: blank, not verified]\n\n"
    )


def test_json_has_the_pages_and_who_verified_them(document):
    exported = json.loads(document.export("JSON"))
    assert (exported["title"], exported["catalogue"]["shelfmark"]) == ("Test", "MS 1")
    assert [(page["number"], page["state"], page["verified_by"], page["text"]) for page in exported["pages"]] == [
        (1, "corrected", "admin", FORMULA),
        (2, "skipped", "", "page 2"),
        (3, "queued", "", "page 3"),
        (4, "blank", "", ""),
    ]


def test_csv_keeps_a_formula_as_text(document):
    rows = list(csv.DictReader(io.StringIO(document.export("csv").decode("utf-8-sig"))))
    assert [(row["verified"], row["text"]) for row in rows[:2]] == [("yes", f"'{FORMULA}"), ("no", "page 2")]


def test_an_unknown_format_names_the_known_ones(document):
    with pytest.raises(BadInput, match="txt, json, csv"):
        document.export("wav")


def test_an_export_expires(document, deployment, workspace):
    export = document.call("CreateExport", format="txt", request_id="r")
    assert document.call("CreateExport", format="txt", request_id="r").id == export.id
    document.settle()
    deployment.execute(update(Task).filter_by(document_id=document.id, kind="expire").values(due_at=0))
    eventually(lambda: not deployment.blob_keys(f"{workspace}/{document.id}/exports/"))
    with pytest.raises(NotFound, match="expired"):
        document.call("GetExport", export_id=export.id)
