"""An outage or a full disk says so, and costs no page an attempt."""

import asyncio
import errno
import shutil
from contextlib import nullcontext
from pathlib import Path

import pytest
from sqlalchemy import func, select, text

from inkloop.core.errors import Unavailable
from inkloop.ingest import archive, render, sources
from inkloop.store.database import Database
from inkloop.store.tables import Task, Workspace
from inkloop.tasks import worker
from tests import scans
from tests.api import eventually
from tests.backups import places


@pytest.fixture
def deployment(small):
    return small


@pytest.mark.parametrize("state", ["disk_full", "io_error", "read_only_sql_transaction", "deadlock_detected"])
def test_postgresql_in_trouble_is_an_outage(large, state):
    with pytest.raises(Unavailable, match="has room"):
        large.execute(text(f"DO $$ BEGIN RAISE {state}; END $$"))


def test_a_frozen_process_loses_its_locks(postgres):
    async def freeze(database):
        lock = select(func.pg_advisory_xact_lock(1))
        try:
            async with database.write() as frozen:
                await frozen.execute(lock)
                async with database.write() as other:
                    await other.execute(lock)  # waits until PostgreSQL ends the first
        finally:
            await database.close()

    with pytest.raises(Unavailable):
        asyncio.run(freeze(Database.postgresql(postgres.create_database(), idle_seconds=1)))


def test_a_failure_is_recorded_once_the_database_is_back(api, deployment, script, monkeypatch):
    async def away_twice(self, claim, error):
        if claim.document.workspace == api.server.workspace and len(tries) < 2:  # other tests leave purges behind
            tries.append(claim)
            raise Unavailable("Away.")
        await record(self, claim, error)

    record, tries = worker.Worker._record, []
    monkeypatch.setattr(worker.Worker, "_record", away_twice)
    script.faults[1] = [worker.Postponed(600)]
    document = api.start(1)
    handed_back = select(Task.attempts).filter_by(document_id=document.id, kind="step", claim=None)
    assert eventually(lambda: len(tries) == 2 and deployment.rows(handed_back)) == [0]


def test_a_full_scratch_disk_uses_no_attempt(api, script, monkeypatch):
    monkeypatch.setattr(worker, "OUTAGE_SECONDS", 0)
    script.faults[1] = [OSError(errno.ENOSPC, "No space left on device")] * 3
    assert api.add(1).states() == ["transcribed"]


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="this system has no device that is always full")
def test_a_full_disk_does_not_make_a_zip_damaged(tmp_path):
    (tmp_path / "a.zip").write_bytes(scans.zipped({"1.jpg": scans.encoded(1)}))
    with pytest.raises(Unavailable, match="full"):
        archive.extract(str(tmp_path / "a.zip"), 0, "", "/dev/full")
    archive.release()


@pytest.mark.parametrize("part", ["", "blobs"], ids=["all of it", "its blobs"])
def test_an_absent_data_folder_is_an_outage_and_work_goes_on(tmp_path, monkeypatch, part):
    def unplug_during_the_first_page(children, function, *arguments):
        if function is render.render_page and not away.exists() and not failures:
            mount_point.rename(away)
            mount_point.mkdir()
        return in_child(children, function, *arguments)

    def noting(self, claim, error):
        if self.store is deployment.store:  # the workers of other tests' deployments run in this process too
            failures.append(error)
        return record(self, claim, error)

    laptop, away, failures = places.folder(tmp_path / "data"), tmp_path / "away", []
    mount_point, in_child, record = laptop.folder / part, sources.in_child, worker.Worker._record
    monkeypatch.setattr(worker, "OUTAGE_SECONDS", 0.1)
    with places.running(laptop) as (api, deployment):
        monkeypatch.setattr(worker.Worker, "_record", noting)
        image_url = api.add(1).call("GetPage", 1).image_url
        monkeypatch.setattr(sources, "in_child", unplug_during_the_first_page)
        document = api.draft({"scan.pdf": scans.pdf(3)})
        document.call("StartIngest")
        eventually(lambda: len(failures) > 2)

        assert {type(error) for error in failures} == {Unavailable}
        assert [api.http("GET", url).status_code for url in ("/healthz", image_url)] == [503, 503]
        assert api.http("PUT", document.uploads[0].url, content=b"late").status_code == 503
        deployment.run(deployment.store.database.close())  # so that the next connection is a new one
        with nullcontext() if part else pytest.raises(Unavailable):
            document.get()
        assert list(mount_point.iterdir()) == []

        away.replace(mount_point)
        document.settle()
        assert (document.states(), api.http("GET", "/healthz").status_code) == (["transcribed"] * 3, 200)


def test_a_connection_does_not_stay_with_a_database_that_was_moved(tmp_path):
    async def write_before_and_after(database):
        async with database.write() as session:
            session.add(Workspace(name="before"))
        folder.rename(folder.with_name("away"))
        with pytest.raises(Unavailable):
            async with database.write() as session:
                session.add(Workspace(name="meanwhile"))
        shutil.copytree(folder.with_name("away"), folder)
        async with database.write() as session:
            session.add(Workspace(name="after"))

    places.migrate(laptop := places.folder(folder := tmp_path / "data"))
    places.with_database(laptop, write_before_and_after)
    assert [row["name"] for row in places.all_rows(laptop)["workspaces"]] == ["after", "before", "default"]
