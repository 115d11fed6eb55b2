"""What happens between a backup's snapshot and its copying of the blobs, and what a restore makes of it."""

import time

import pytest
import zstandard
from sqlalchemy import select, update

from inkloop import documents
from inkloop.core.errors import Conflict
from inkloop.documents.sweep import DAY, sweep
from inkloop.store.tables import Charge, Document, Export, Task
from tests import scans, trainer
from tests.api import Doc, eventually
from tests.backups import places
from tests.engines import SCRIPTS

TWO_STEPS = "name: two\nsteps: {first: {}, tidy: {uses: clean-up}, second: {needs: tidy, draft: first}}"


@pytest.fixture
def script():
    yield SCRIPTS["default"]
    SCRIPTS.pop("default").held.clear()


def lose(deployment, document, part):
    for key in deployment.blob_keys(f"default/{document.id}/{part}"):
        deployment.run(deployment.store.blobs.delete(key))


def test_work_that_goes_on_is_left_out_and_what_it_deletes_is_made_again(target, laptop, script):
    with places.running(target) as (api, deployment):
        document, doomed = api.add(3), api.add(1)
        document.confirm(1, "one")
        doomed.confirm(1, "secret")
        follower = api.add(1, like=doomed.id)
        document.export("txt")
        for it in (document, doomed, follower):
            it.settle()
        (hand,) = deployment.rows(select(Document.hand_key).filter_by(id=document.id))

        def go_on():
            deployment.execute(update(Task).filter_by(kind="expire").values(due_at=0))
            deployment.run(sweep(deployment.store, time.time()))  # which finds the tasks that are soon due
            eventually(lambda: not deployment.blob_keys(f"default/{document.id}/exports"))
            document.confirm(2, "two")  # the refit deletes the hand, and the next reading that of page 3
            doomed.call("DeleteDocument", forever=True)
            eventually(lambda: hand not in deployment.blob_keys(f"default/{document.id}/"))
            document.settle()

        archive, saved = places.save(target, go_on)
    assert saved.lost == {}

    places.restore(laptop, archive)
    with places.running(laptop) as (api, deployment):
        document, follower = document.seen_by(api), follower.seen_by(api)
        assert [it.id for it in api.call("ListDocuments").documents] == [document.id, follower.id]
        document.settle()
        assert document.states() == ["corrected", "transcribed", "transcribed"]
        assert [document.text(page) for page in (1, 3)] == ["one", "page 3\none"]
        assert document.call("GetPage", 3).reading.lines[0].polygon
        assert follower.text(1) == "page 1"
        assert (deployment.rows(select(Export)), deployment.blob_keys(f"default/{doomed.id}/")) == ([], [])


def test_claims_are_released_open_charges_stay_and_no_secret_travels(target, laptop, script):
    secrets = {"url": "https://127.0.0.1/secret-path.jpg", "authorization": "Bearer secret-token"}
    with places.running(laptop) as (api, deployment):
        script.held.add(1)
        reading = api.start(1)
        eventually(lambda: script.started)
        draft = api.draft({"1.jpg": scans.encoded(1)})
        draft.call("AddFiles", files=[{"name": "2.jpg", **secrets}])
        draft.upload({"3.pdf": scans.locked_pdf("word")}, password="word")

        async def in_flight():
            async with documents.change(deployment.store, reading.id, None) as change:
                charge = Charge(document_id=reading.id, page_id="", engine="lab", micros=7000, estimated=True)
                charge.outcome, charge.open_until, change.document.spent = "open", time.time() + DAY, 7000
                export = Export(id="sent", document_id=reading.id, format="txt", destination_url=secrets["url"])
                change.session.add_all([charge, export])

        deployment.run(in_flight())
        archive, _ = places.save(laptop)
    plain = zstandard.ZstdDecompressor().decompressobj().decompress(archive)
    assert [it for it in (b"secret-path", b"secret-token", b"gAAAAA") if it in plain] == []

    places.restore(target, archive)
    rows = places.all_rows(target)
    assert [it["claim"] for it in rows["tasks"]] == [None]
    assert [(it["micros"], it["estimated"], it["open_until"]) for it in rows["charges"]] == [(7000, True, 0)]
    script.held.clear()
    with places.running(target) as (api, _):
        reading, draft = reading.seen_by(api), draft.seen_by(api)
        assert (reading.text(1), reading.get().spent_usd) == ("page 1", 0.007)
        assert "Export it again" in reading.call("GetExport", export_id="sent").failure
        draft.call("StartIngest")
        draft.settle()
        assert draft.states() == ["transcribed", "failed"]
        assert "Add the file again" in draft.call("GetPage", 2).failure
        assert "Add it again" in draft.left_out()["2.jpg"]


def test_an_upload_that_ingest_moves_is_found(laptop, tmp_path):
    with places.running(laptop) as (api, _):
        draft = api.draft({"scan.pdf": scans.pdf(2)})
        archive, _ = places.save(laptop, lambda: (draft.call("StartIngest"), draft.settle()))
    places.restore(target := places.folder(tmp_path / "target"), archive)
    with places.running(target) as (api, _):
        draft = draft.seen_by(api)
        assert draft.call("StartIngest").state == "ingesting"
        assert draft.settle().pages == 2
        assert draft.text(2) == "page 2"


def test_lost_files_are_reported_and_cost_no_text_and_leave_no_page_stuck(laptop, tmp_path, script):
    with places.running(laptop) as (api, deployment):
        api.call("ApplyPreset", yaml=TWO_STEPS)
        verified = api.add(2)
        verified.confirm(1, "one", reading_id=verified.call("GetPage", 1).reading.id)
        verified.settle()
        script.held.add(1)
        script.started.clear()
        midway = api.start(1, preset="two")
        eventually(lambda: script.started)
        midway.call("PauseDocument")
        script.held.clear()
        midway.settle()
        lose(deployment, midway, "steps")
        lose(deployment, verified, "")
        archive, saved = places.save(laptop)
    assert saved.lost == {midway.id: 1, verified.id: 7}

    places.restore(target := places.folder(tmp_path / "target"), archive)
    with places.running(target) as (api, _):
        midway, verified = Doc(api, midway.id), Doc(api, verified.id)
        midway.call("ResumeDocument")
        midway.settle()
        verified.settle()
        assert (midway.states(), midway.call("GetPage", 1).failure) == (["transcribed"], "")
        assert [(it.state, it.text) for it in (verified.call("GetPage", 1), verified.call("GetPage", 2))] == [
            ("corrected", "one"),
            ("failed", "page 2\none"),
        ]
        assert verified.export("pdf").startswith(b"%PDF")


def test_a_backup_never_passes_over_an_image_that_was_replaced(laptop):
    with places.running(laptop) as (api, deployment):
        document = api.add(1)

        def turn_and_sweep():
            document.call("RotatePage", 1, degrees=90)
            document.settle()
            deployment.run(sweep(deployment.store, time.time() + 1.01 * DAY))

        with pytest.raises(Conflict, match="Back up again"):
            places.save(laptop, turn_and_sweep)


@pytest.mark.parametrize("is_lost", [False, True])
def test_a_trained_recogniser_is_restored_or_else_done_without(target, laptop, script, is_lost):
    with trainer.scripted(script), places.running(laptop) as (api, deployment):
        document = trainer.trained(api)
        document.settle()
        for part in ("checkpoints", "recognisers") if is_lost else ():
            lose(deployment, document, part)
        archive, _ = places.save(laptop)
    places.restore(target, archive)
    with places.running(target) as (api, _):
        document = document.seen_by(api)
        document.settle()
        training = document.call("GetTraining")
        assert (training.state, training.in_use) == (("retracted", False) if is_lost else ("won", True))
        assert trainer.TEXT in document.text(6)
