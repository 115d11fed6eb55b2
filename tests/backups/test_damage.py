"""Damaged files, and data folders that have lost a part or cannot be written."""

import os
import shutil
import subprocess

import pytest
from sqlalchemy import text

from inkloop.core.errors import InkloopError, WrongState
from inkloop.store import integrity
from inkloop.store.blobs import PIECE_BYTES
from tests.backups import places
from tests.backups.test_command import run
from tests.processes import COMMAND


@pytest.fixture
def original(tmp_path):
    place = places.unpack(places.RELEASE, tmp_path / "original")
    places.migrate(place)
    return place


def damage_an_image(place, content):
    """Gives the page's row."""
    page = max(
        (page for page in places.all_rows(place)["pages"] if page["image_hash"]), key=lambda page: page["number"]
    )
    (file,) = place.folder.glob(f"blobs/*/{page['document_id']}/images/{page['image_hash']}.jpg")
    file.write_bytes(content)
    return page


@pytest.mark.parametrize("size", [100, PIECE_BYTES + 1])
@pytest.mark.parametrize("is_checked", [True, False], ids=["this release's backup", "an older release's"])
def test_a_damaged_image_is_named_and_a_restore_makes_it_again(
    original, tmp_path, capsys, monkeypatch, is_checked, size
):
    whole, file = places.all_blobs(original), tmp_path / "backup"
    page = damage_an_image(original, bytes(size))
    named = f"pages of document {page['document_id']} have a missing or damaged image: {page['number']}."
    with monkeypatch.context() as patch:
        if not is_checked:
            patch.setattr(integrity, "is_damaged", lambda *_: False)
        run("backup", file, "--data", original.folder)
    assert (named in capsys.readouterr().err) == is_checked

    with pytest.raises(InkloopError, match="not whole"):
        run("restore", file, "--dry-run")
    assert named in capsys.readouterr().err

    restored = places.folder(tmp_path / "new")
    assert places.restore(restored, file.read_bytes()).lost_images == {}
    assert places.all_blobs(restored) == whole
    assert places.all_rows(restored)["pages"] == places.all_rows(original)["pages"]


def test_a_restore_names_the_page_whose_scan_is_damaged_too(original, laptop):
    page = damage_an_image(original, b"")
    for scan in original.folder.glob("blobs/*/*/sources/*"):
        scan.write_bytes(b"rubbish")
    assert places.restore(laptop, places.save(original)[0]).lost_images == {page["document_id"]: [page["number"]]}


@pytest.mark.parametrize(
    ("lose", "words"),
    [
        (lambda folder: (folder / "inkloop.db").write_bytes(b""), "its database is empty"),
        (lambda folder: (folder / "inkloop.db").unlink(), "its database is empty"),
        (lambda folder: shutil.rmtree(folder / "blobs"), "`blobs` is empty"),
    ],
)
def test_a_server_does_not_start_on_half_a_data_folder(original, lose, words):
    lose(original.folder)
    for _ in range(2):  # the first try has changed nothing
        with pytest.raises(WrongState, match=words), places.running(original):
            pass


def test_a_migration_that_fails_is_not_blamed_on_a_newer_release(original):
    places.execute(original, text("INSERT INTO alembic_version VALUES ('0001')"))
    with pytest.raises(InkloopError, match=r"cannot be migrated .*more than one"):
        places.migrate(original)


@pytest.mark.skipif(os.name != "posix", reason="it sets POSIX permissions")
def test_a_read_only_folder_is_backed_up_with_what_its_log_holds(laptop, tmp_path):
    with places.running(laptop) as (api, _):
        api.add(1)
        shutil.copytree(laptop.folder, snapshot := tmp_path / "snapshot", ignore=shutil.ignore_patterns("*-shm"))
    for path in (*snapshot.rglob("*"), snapshot):
        path.chmod(0o500)
    bound_by_permissions = ["setpriv", "--bounding-set=-dac_override"] if os.geteuid() == 0 else []
    command = [*bound_by_permissions, *COMMAND, "backup", tmp_path / "backup", "--data", snapshot]
    assert "Documents: 1. Pages: 1." in subprocess.run(command, capture_output=True, text=True).stderr
