import asyncio
import random
import shutil
from dataclasses import replace
from pathlib import Path

import pytest
from sqlalchemy import text

from inkloop.backup import schema
from inkloop.backup.target import only_restore
from inkloop.core.errors import BadInput, WrongState
from inkloop.store import database
from inkloop.store.blobs import PIECE_BYTES
from tests.api import Api
from tests.backups import places
from tests.backups.test_archive import written

LATER_MIGRATION = """
import sqlalchemy as sa
from alembic import op

revision, down_revision = "later", "%s"

def upgrade():
    op.add_column("members", sa.Column("shouted", sa.Text()))
    op.execute("UPDATE members SET shouted = upper(name)")
    op.create_table("notes", sa.Column("text", sa.Text(), primary_key=True))
    op.execute("INSERT INTO notes VALUES ('a note')")
"""


@pytest.fixture
def original(tmp_path):
    place = places.unpack(places.RELEASE, tmp_path / "original")
    places.migrate(place)
    return place


def contents(place):
    return places.all_rows(place), places.all_blobs(place)


def enlarge_a_source(place):
    file = min(place.folder.glob("blobs/*/*/sources/*"))
    file.write_bytes(random.Random(1).randbytes(2 * PIECE_BYTES + 1))


def test_work_goes_from_a_laptop_into_a_cluster_and_back(original, cluster, laptop):
    enlarge_a_source(original)
    places.restore(cluster, places.save(original)[0])
    archive, saved = places.save(cluster)
    assert places.restore(laptop, archive) == saved
    rows, blobs = contents(original)
    assert contents(laptop) == contents(cluster) == (places.as_restored(rows), blobs)


def test_a_new_cluster_takes_a_backup_while_its_services_run(original, cluster):
    with places.running(cluster) as (admin, _):
        admin.call("SignIn", token=admin.server.token)
        admin.call("CreateWorkspace", name="early")
        admin.add(1).call("DeleteDocument", forever=True)  # as `helm test` does
        places.restore(cluster, places.save(original)[0])
        assert [it.title for it in admin.call("ListDocuments").documents] == ["Learned", "Revised", "Waiting"]
        assert Api(replace(admin.server, workspace="early")).add(1).text(1) == "page 1"

        admin.call("PauseDocument", document_id=places.expected(places.RELEASE)["learned"])
        before = places.all_rows(cluster)["revisions"]
        with pytest.raises(WrongState, match=r"work here already \(documents\)"):
            places.restore(cluster, places.save(original)[0])
        assert places.all_rows(cluster)["revisions"] == before


def test_a_member_or_a_preset_is_work_too(original, laptop):
    archive = places.save(original)[0]
    with places.running(laptop) as (admin, _):
        admin.call("ApplyPreset", yaml="name: mine")
    with pytest.raises(WrongState, match="preset versions"):
        places.restore(laptop, archive)
    places.execute(laptop, text("UPDATE preset_versions SET built_in = true"))
    places.execute(
        laptop, text("INSERT INTO members (id, workspace, name, role) VALUES ('a', 'default', 'a', 'owner')")
    )
    with pytest.raises(WrongState, match="members"):
        places.restore(laptop, archive)


def test_a_damaged_backup_leaves_the_target_as_it_was(original, target):
    async def keep(blobs):
        """As in a bucket that has outlived its database."""
        await blobs.put(*min(all_blobs.items()))

    enlarge_a_source(original)
    archive, all_blobs = places.save(original)[0], places.all_blobs(original)
    places.migrate(target)
    places.all_blobs(target)
    asyncio.run(keep(target.blobs(read_only=False)))
    before = contents(target)
    for length in (len(archive) // 2, len(archive) - 1):  # in the large blob, and after most rows
        with pytest.raises(BadInput, match="cut short or damaged"):
            places.restore(target, archive[:length])
        assert contents(target) == before
    places.restore(target, archive)
    assert places.all_blobs(target) == all_blobs


@pytest.mark.parametrize("key", ["../outside", "a/b/../../../outside", "/a/b/c/d", "a/b/c/..", "a/b/c/d\\e"])
def test_no_blob_is_put_outside_its_document(laptop, key):
    with pytest.raises(BadInput):
        places.restore(laptop, written([(f"blobs/{key}", b"x")]))
    assert not [it for it in laptop.folder.parent.rglob("*") if it.is_file() and it.name != "inkloop.db"]


def test_restores_into_one_database_take_turns(cluster):
    async def while_one_runs(opened):
        async with only_restore(opened):
            await asyncio.to_thread(places.restore, cluster, written([]))

    with pytest.raises(WrongState, match="Another restore"):
        places.with_database(cluster, while_one_runs)


def test_an_older_backup_is_migrated_and_a_new_table_is_backed_up(original, target, laptop, tmp_path, monkeypatch):
    def later_release(connection):
        config = this_release(connection)
        config.set_main_option("script_location", str(migrations))
        return config

    this_release, migrations = database.alembic_config, tmp_path / "migrations"
    shutil.copytree(Path(database.__file__).with_name("migrations"), migrations)
    (migrations / "versions" / "later.py").write_text(LATER_MIGRATION % schema.revisions()[0])
    for module in (database, schema):
        monkeypatch.setattr(module, "alembic_config", later_release)

    places.migrate(target)
    places.execute(target, text("DELETE FROM notes"))
    places.restore(target, places.save(original)[0])
    rows = places.all_rows(target)
    assert sorted(member["shouted"] for member in rows["members"]) == ["OWNER", "VERIFIER"]
    assert rows["revisions"] == places.all_rows(original)["revisions"]

    places.execute(target, text("UPDATE notes SET text = 'changed'"))
    places.restore(laptop, places.save(target)[0])
    assert places.all_rows(laptop)["notes"] == [{"text": "changed"}]
