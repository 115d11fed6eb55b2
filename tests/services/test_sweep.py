import time

import pytest

from inkloop.core.errors import NotFound
from inkloop.documents.sweep import DAY, sweep
from tests import scans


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
