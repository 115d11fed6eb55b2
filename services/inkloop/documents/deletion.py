"""Deleting a document: once now, and once more when nothing can write to it any longer."""

import asyncio
import time
from contextlib import suppress

from sqlalchemy import delete, select

from inkloop.core import limits
from inkloop.core.errors import NotFound
from inkloop.core.states import Ingest
from inkloop.documents import changes
from inkloop.store import keys
from inkloop.store.store import Store
from inkloop.store.tables import Benchmark, Document
from inkloop.tasks import tasks
from inkloop.tasks.tasks import Claim, Priority

WAIT_SECONDS = 20
PURGE_AFTER_SECONDS = 2 * limits.LINK_SECONDS  # an upload that began as its URL expired has time to end


async def delete_document(store: Store, document_id: str, workspace: str, *, only_draft: bool = False) -> None:
    async with store.database.read() as session:
        made_from_it = select(Benchmark).filter_by(workspace=workspace, source_id=document_id)
        benchmarks = (await session.scalars(made_from_it)).all()
    for benchmark in benchmarks:
        await delete_benchmark(store, benchmark)
    async with changes.change(store, document_id, workspace) as change:
        if only_draft and change.document.ingest != Ingest.DRAFT:
            return
        preset_id = change.document.preset_id
        await change.session.execute(delete(Document).where(Document.id == document_id))  # and all its rows with it
        change.session.expunge_all()
        change.document = Document(id=document_id, workspace=workspace, preset_id=preset_id, deleted=True)
        change.session.add(change.document)
        await change.session.flush()
        tasks.add(change, "purge", Priority.CHORE, due_at=time.time() + PURGE_AFTER_SECONDS)
    await store.database.forget_deleted()
    with suppress(TimeoutError):  # a long volume's files take minutes, and their thread goes on after the call
        await asyncio.wait_for(store.blobs.delete_all(keys.prefix(change.document)), WAIT_SECONDS)


async def delete_benchmark(store: Store, benchmark: Benchmark) -> None:
    async with store.database.read() as session:
        copies = (await session.scalars(select(Document.id).filter_by(benchmark_id=benchmark.id))).all()
    for document_id in copies:
        with suppress(NotFound):
            await delete_document(store, document_id, benchmark.workspace)
    async with store.database.write() as session:
        await session.execute(delete(Benchmark).filter_by(id=benchmark.id))


class Purge:
    def __init__(self, store: Store) -> None:
        self.store = store

    async def run(self, claim: Claim) -> None:
        await self.store.blobs.delete_all(keys.prefix(claim.document))
        async with changes.holding(self.store, claim) as (change, _):
            await change.session.execute(delete(Document).where(Document.id == claim.document.id))

    async def give_up(self, claim: Claim, reason: str) -> None:
        async with changes.holding(self.store, claim) as (change, task):
            await tasks.start_over(change, task, delay=PURGE_AFTER_SECONDS)
