import csv
import io
import json
import time

import pytest
from sqlalchemy import update

from inkloop.core.errors import BadInput, NotFound
from inkloop.core.layout import Layout
from inkloop.documents.sweep import sweep
from inkloop.ingest.transcriptions import parse
from inkloop.store.tables import Task
from tests import scans
from tests.api import eventually
from tests.formats.editions import page_of, rich_layout, unzipped, written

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
    first = exported["pages"][0]
    assert (first["reading"]["engine"], first["reading"]["preset_hash"]) == (
        document.get().engine,
        exported["preset_hash"],
    )
    assert [line["text"] for line in first["lines"]] == FORMULA.split("\n")


def test_csv_keeps_a_formula_as_text(document):
    rows = list(csv.DictReader(io.StringIO(document.export("csv").decode("utf-8-sig"))))
    assert [(row["verified"], row["text"]) for row in rows[:2]] == [("yes", f"'{FORMULA}"), ("no", "page 2")]


def test_a_page_export_imports_again_unchanged(api):
    lines = {"Dear Sir": (10, 10, 100, 20), "Yours": (10, 60, 50, 20)}
    first = api.add({"a.jpg": scans.encoded(1), "a.xml": scans.alto(lines), "b.jpg": scans.encoded(2)})
    first.call("PauseDocument")
    first.confirm(1, " Dear\tSirs\n\nYours")
    first.call("UpdatePage", 1, label="1r")
    second = api.add({"export.zip": first.export("page")}, transcriptions="verified")

    def essence(document):
        pages = json.loads(document.export("json"))["pages"]
        return [[it[name] for name in ("text", "label", "verified", "image_hash")] for it in pages], pages[0]["lines"]

    assert essence(second) == essence(first)
    assert [line["polygon"][:1] for line in essence(second)[1]] == [[[10, 10]], [], [[10, 60]]]


@pytest.mark.parametrize("deployment", ["small"], indirect=True)
def test_a_table_with_tags_goes_in_is_confirmed_unchanged_and_comes_out(api):
    layout = rich_layout()
    document = api.add({"export.zip": written("transkribus", [page_of(layout, verified=False)])})
    document.call("PauseDocument")
    shown = document.call("GetPage", 1)
    assert (shown.text, shown.verified) == (layout.text, False)
    document.call("ConfirmPage", 1, layout={"lines": shown.lines, "regions": shown.regions})

    rows = csv.DictReader(io.StringIO(document.export("csv").decode("utf-8-sig")))
    assert [(row["name"], row["died"], row["records_verified"]) for row in rows] == [
        ("Both | of them", "1790", "yes"),
        ("Peter", "", "yes"),
    ]
    assert "| Peter |  |  |" in document.export("md").decode()
    (exported,) = json.loads(document.export("json"))["pages"]
    assert Layout.model_validate(exported) == layout
    (back,) = parse(unzipped(document.export("alto"))["alto/0001.xml"])
    assert (back.lines, back.regions, back.unverified) == (layout.lines, layout.regions, False)


@pytest.mark.parametrize("deployment", ["small"], indirect=True)
def test_a_registers_columns_name_what_is_imported(api):
    cells = '<TableCell row="0" col="1"><TextLine><TextEquiv><Unicode>id.</Unicode></TextEquiv></TextLine></TableCell>'
    files = {"1.jpg": scans.encoded(1), "1.tsv": b"date\tparty\r\n3 May\tAnn\r\n", "2.jpg": scans.encoded(2)}
    files["2.xml"] = f"<PcGts><Page><TableRegion>{cells}</TableRegion></Page></PcGts>".encode()
    document = api.add({"cover.jpg": scans.encoded(None)}, preset="register")
    document.call("SetColumns", names=["date", "party"])
    document.add(files)
    rows = csv.DictReader(io.StringIO(document.export("csv").decode("utf-8-sig")))
    assert [(row["date"], row["party"], row["derived.party"]) for row in rows if row["record"]] == [
        ("3 May", "Ann", "Ann"),
        ("", "id.", "Ann"),
    ]


def test_a_preset_with_records_gives_a_row_for_each(api):
    document = api.add(1, preset="ledger")
    document.call("PauseDocument")
    document.confirm(1, "Salt\nTea", records=[{"description": "Salt"}, {"description": "Tea", "debit": "2s"}])
    rows = csv.DictReader(io.StringIO(document.export("csv").decode("utf-8-sig")))
    assert [(row["description"], row["debit"]) for row in rows] == [("Salt", ""), ("Tea", "2s")]


def test_an_unknown_format_names_the_known_ones(document):
    with pytest.raises(BadInput, match="txt, json, csv"):
        document.export("wav")


def test_an_export_expires(document, deployment, workspace):
    export = document.call("CreateExport", format="txt", request_id="r")
    assert document.call("CreateExport", format="txt", request_id="r").id == export.id
    document.settle()
    deployment.execute(update(Task).filter_by(document_id=document.id, kind="expire").values(due_at=0))
    deployment.run(sweep(deployment.store, time.time()))  # which finds the tasks that are soon due
    eventually(lambda: not deployment.blob_keys(f"{workspace}/{document.id}/exports/"))
    with pytest.raises(NotFound, match="expired"):
        document.call("GetExport", export_id=export.id)


@pytest.mark.parametrize("deployment", ["large"], indirect=True)
def test_a_download_from_the_store_is_named_after_the_document(api):
    document = api.add(1, title='Åbo "1"\r\n')
    export_id = document.call("CreateExport", format="tei").id
    url = eventually(lambda: document.call("GetExport", export_id=export_id).url)
    assert api.http("GET", url).headers["content-disposition"].endswith("''%C3%85bo%20%221%22%20%20.xml")
