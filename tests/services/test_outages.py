"""An outage or a full disk says so, and costs no page an attempt."""

import asyncio
import errno
from pathlib import Path

import pytest
from sqlalchemy import func, select, text

from inkloop.core.errors import Unavailable
from inkloop.ingest import archive
from inkloop.store.database import Database
from inkloop.store.tables import Task
from inkloop.tasks import worker
from tests import scans
from tests.api import eventually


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
        asyncio.run(freeze(Database.postgresql(postgres.create_database(), idle_seconds=0.2)))


def test_a_failure_is_recorded_once_the_database_is_back(api, deployment, script, monkeypatch):
    async def away_twice(self, claim, error):
        if len(tries) < 2:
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
