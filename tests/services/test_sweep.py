import time

import pytest
from sqlalchemy import select, update

from inkloop.core.errors import NotFound
from inkloop.documents.sweep import DAY, sweep
from inkloop.store.tables import Export, Task
from tests import scans
from tests.api import eventually


def test_the_sweep_removes_abandoned_drafts_and_orphans_and_nothing_else(api, deployment, workspace):
    draft = api.draft({"1.jpg": scans.encoded(1)})
    document = api.add({"a.zip": scans.zipped({"1.jpg": scans.encoded(1)}), "b.jpg": scans.encoded(2)})
    document.confirm(1, "taught")
    document.export("txt")
    old_image = document.pages()[1].image_hash
    document.call("RotatePage", 2, degrees=90)
    document.settle()
    document.upload({"never started.jpg": b"x"})
    prefix = f"{workspace}/{document.id}/"
    deployment.run(deployment.store.blobs.put(f"{prefix}steps/of-a-lost-claim", b"x"))
    before = set(deployment.blob_keys(prefix))

    deployment.run(sweep(deployment.store, time.time() + DAY / 2))
    assert (draft.get().state, set(deployment.blob_keys(prefix)) >= {it for it in before if "/steps/" not in it}) == (
        "draft",
        True,
    )
    deployment.run(sweep(deployment.store, time.time() + 2 * DAY))
    with pytest.raises(NotFound):
        draft.get()
    left = set(deployment.blob_keys(prefix))
    assert {key.split("/")[2] for key in left} == {"sources", "images", "thumbnails", "steps", "hands", "exports"}
    assert [key for key in left if old_image in key or "lost" in key] == []
    assert sum("/sources/" in key for key in left) == sum("/images/" in key for key in left) == 2
    assert document.call("GetPage", 2).reading.lines


def test_one_documents_error_does_not_end_the_sweep(api, deployment, workspace, monkeypatch):
    documents, listed, tried = [api.add(1), api.add(1)], deployment.store.blobs.listed, []

    async def failing(prefix):
        if prefix.startswith(workspace):
            tried.append(prefix)
            raise RuntimeError
        return await listed(prefix)

    monkeypatch.setattr(deployment.store.blobs, "listed", failing)
    deployment.run(sweep(deployment.store, time.time()))
    assert set(tried) == {f"{workspace}/{document.id}/" for document in documents}


def test_the_sweep_brings_a_distant_task_into_view_when_its_time_nears(api, deployment):
    document = api.add(1)
    document.export("txt")
    deployment.execute(update(Task).filter_by(document_id=document.id).values(due_at=0))
    deployment.run(sweep(deployment.store, time.time()))
    eventually(lambda: not deployment.rows(select(Export).filter_by(document_id=document.id)))


def test_a_kept_export_expires_only_when_a_later_one_of_its_series_is_written(api, deployment):
    document = api.add(1)

    def kept(**fields):
        made = document.call("CreateExport", keep=True, **{"format": "txt", **fields})
        eventually(lambda: document.call("GetExport", export_id=made.id).url)
        return made.id

    first, *_ = kept(series="job"), kept(), kept(), kept(series="other"), kept(series="job", format="json")
    second = kept(series="job")
    expiring = select(Task.subject).filter_by(document_id=document.id, kind="expire")
    assert deployment.rows(expiring) == [first]
    kept(series="job")
    assert set(deployment.rows(expiring)) == {first, second}
