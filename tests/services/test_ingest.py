import hashlib
import subprocess
import time

import pytest
from sqlalchemy import select, update

from inkloop.core import limits
from inkloop.core.errors import BadInput, NotFound, TooLarge, WrongState
from inkloop.store.tables import Document, Page, PresetVersion, Reading, Revision, Task
from tests import scans
from tests.api import Api, eventually


def test_files_become_pages_in_natural_order(api):
    files = {
        "10.jpg": scans.encoded(10),
        "2.png": scans.encoded(2, "PNG"),
        "3.pdf": scans.pdf(2),
        "1.txt": scans.encoded(1),
    }
    document = api.add(files)
    assert [page.source for page in document.pages()] == ["1.txt", "2.png", "3.pdf", "3.pdf", "10.jpg"]
    assert (document.get().state, document.get().expected_pages) == ("ready", 5)


def test_a_page_has_its_image_thumbnail_and_hash(api):
    page = api.add(1).call("GetPage", 1)
    image = api.http("GET", page.image_url)
    assert image.headers["content-type"] == "image/jpeg"
    assert hashlib.sha256(image.content).hexdigest() == page.reading.image_hash
    assert api.http("GET", page.thumbnail_url).content.startswith(b"\xff\xd8")
    assert [(point.x, point.y) for point in page.reading.lines[0].polygon] == [(0, 0), (9, 0), (9, 9)]


def test_page_one_is_read_while_the_rest_is_split(api, rest_of_split):
    document = api.start(3)
    assert document.text(1) == "page 1"
    assert document.get().state == "ingesting"


def test_a_bad_file_costs_only_its_own_page(api):
    files = {"1.jpg": scans.encoded(1), "2.jpg": scans.encoded(2)[:-600], "3.pdf": scans.pdf(3)[:300], "4.png": b""}
    document = api.add(files | {"5.jpg": scans.encoded(5)})
    assert document.states() == ["transcribed", "failed", "failed", "failed", "transcribed"]
    assert [page.failure.partition(":")[0] for page in document.pages()] == ["", "2.jpg", "3.pdf", "4.png", ""]
    assert document.confirm(2, "typed by hand").state == "corrected"


def test_a_document_with_no_readable_page_fails_with_the_reason(api):
    document = api.add({"notes.pdf": b"just some words"}).get()
    assert document.state == "failed"
    assert document.reason.startswith("notes.pdf: this is not a PDF")


def test_a_file_that_did_not_arrive_whole_is_named(api):
    document = api.draft({"1.jpg": scans.encoded(1)})
    document.call("AddFiles", files=[{"name": "2.jpg", "size": 99}])
    document.call("StartIngest")
    document.settle()
    assert document.pages()[1].failure.startswith("2.jpg: 0 bytes arrived")


def test_an_upload_url_cannot_replace_a_file_that_was_taken(api, deployment, workspace):
    document = api.add({"1.jpg": scans.encoded(1)})
    api.http("PUT", document.uploads[0].url, content=b"something else")
    (kept,) = deployment.blob_keys(f"{workspace}/{document.id}/sources/")
    assert deployment.run(deployment.store.blobs.get(kept)) == scans.encoded(1)


def test_an_interrupted_ingest_goes_on_with_no_page_twice(api, deployment, rest_of_split):
    document = api.start(60)
    eventually(lambda: document.get().pages)
    deployment.execute(update(Task).filter_by(document_id=document.id, kind="split").values(claim=None, due_at=0))
    rest_of_split.set()
    assert document.settle().pages == 60
    assert len(set(deployment.rows(select(Page.image_hash).filter_by(document_id=document.id)))) == 60


def test_blank_pages_are_not_read_and_one_call_reverses_that(api, script):
    document = api.add({"1.jpg": scans.encoded(None)})
    assert (document.get().state, document.states(), script.started) == ("done", ["blank"], [])
    document.call("RereadPage", 1)
    assert document.text(1) == "page 1"
    assert document.get().state != "done"


def test_a_preset_can_turn_the_blank_check_off(api):
    api.call("ApplyPreset", yaml="name: all\nsettings: {blank_threshold: 0}")
    assert api.add({"1.jpg": scans.encoded(None)}, preset="all").states() == ["transcribed"]


def test_a_document_keeps_the_preset_version_that_it_began_with(api):
    first = api.call("ApplyPreset", yaml="name: mine")
    assert api.call("ApplyPreset", yaml="# the same\nname: 'mine'\nsettings: {}") == first
    document = api.add(1, preset="mine")
    assert api.call("ApplyPreset", yaml="name: mine\ndescription: tried", dry_run=True).version == 2
    assert api.call("ApplyPreset", yaml="name: mine\ndescription: newer").version == 2
    assert (document.get().preset_version, document.call("GetPage", 1).reading.preset_hash) == (1, first.hash)


def test_a_preset_that_no_longer_matches_its_hash_is_not_run(api, deployment):
    version = api.call("ApplyPreset", yaml="name: mine\ndescription: soon damaged")
    document = api.draft({"1.jpg": scans.encoded(1)}, preset="mine")
    deployment.execute(update(PresetVersion).filter_by(hash=version.hash).values(canonical='{"name":"mine"}'))
    document.call("StartIngest")
    assert "does not match its hash" in document.settle().reason


def test_repeated_requests_make_nothing_twice(api):
    assert api.call("CreateDocument", title="A", request_id="r") == api.call(
        "CreateDocument", title="A", request_id="r"
    )
    document = api.start(2)
    document.call("StartIngest")
    assert document.settle().pages == 2


@pytest.mark.parametrize(
    ("fields", "error"),
    [
        ({"title": " "}, BadInput),
        ({"title": "a\0b"}, BadInput),
        ({"title": "a" * 501}, TooLarge),
        ({"title": "A", "budget_usd": -1}, BadInput),
        ({"title": "A", "budget_usd": float("nan")}, BadInput),
        ({"title": "A", "engine": "other"}, NotFound),
        ({"title": "A", "preset": "other"}, NotFound),
    ],
)
def test_a_bad_document_is_refused(api, fields, error):
    with pytest.raises(error):
        api.call("CreateDocument", **fields)
    assert not api.call("ListDocuments").documents


def test_limits_are_refused(api, monkeypatch):
    document = api.draft({})
    with pytest.raises(WrongState, match="no files"):
        document.call("StartIngest")
    with pytest.raises(TooLarge, match="4 GB"):
        document.call("AddFiles", files=[{"name": "big.pdf", "size": limits.FILE_BYTES + 1}])
    monkeypatch.setattr(limits, "DOCUMENT_PAGES", 3)
    refused = api.add(4).get()
    assert (refused.state, refused.pages) == ("failed", 0)
    assert "at most 3 pages" in refused.reason


def test_lists_come_in_parts(api):
    made = [api.call("CreateDocument", title=str(number)).id for number in range(5)]
    assert [it.id for it in api.listed("ListDocuments", "documents", page_size=2)] == made
    document = api.add(5)
    assert [it.number for it in api.listed("ListPages", "pages", document_id=document.id, page_size=2)] == [
        1,
        2,
        3,
        4,
        5,
    ]


def test_deleting_leaves_no_row_and_no_blob(api, deployment, script, workspace):
    kept, document = api.add(1), api.add(3, title="Secret")
    page_ids, prefix = [page.id for page in document.pages()], f"{workspace}/{document.id}/"
    document.confirm(1, "private")
    document.export("txt")
    document.settle()
    script.held.add(2)
    document.call("RereadPage", 2)
    eventually(lambda: document.states()[1] == "transcribing")
    document.call("DeleteDocument", forever=True)

    with pytest.raises(NotFound):
        document.get()
    for table in (Reading, Revision):
        assert not deployment.rows(select(table).where(table.page_id.in_(page_ids)))
    assert deployment.rows(select(Document.title).filter_by(id=document.id)) == [""]
    script.held.clear()
    eventually(lambda: not deployment.blob_keys(prefix))

    api.http("PUT", document.uploads[0].url, content=b"a late upload").raise_for_status()
    deployment.execute(update(Document).filter_by(id=document.id).values(trashed_at=1))
    deployment.execute(update(Task).filter_by(document_id=document.id).values(due_at=time.time()))
    eventually(lambda: not deployment.rows(select(Document).filter_by(id=document.id)))
    assert deployment.blob_keys(prefix) == []
    assert kept.text(1) == "page 1"


def test_deleted_text_leaves_the_data_folder(small):
    document = Api(small.server).add(1)
    document.confirm(1, "a thing best forgotten")
    document.settle()
    document.call("DeleteDocument", forever=True)
    assert subprocess.run(["grep", "-rq", "best forgotten", small.store.blobs.root.parent]).returncode == 1
