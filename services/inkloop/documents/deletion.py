"""Deletes a document for good: at once, and once more when nothing can write to it any longer."""

import asyncio
import logging
import time
from collections.abc import Callable
from contextlib import suppress

from sqlalchemy import delete, select, update

from inkloop.core import limits
from inkloop.core.errors import NotFound
from inkloop.documents import changes, hands
from inkloop.store import keys
from inkloop.store.store import Change, Store
from inkloop.store.tables import Benchmark, Document, Page, Task
from inkloop.tasks import tasks
from inkloop.tasks.tasks import Claim, Priority
from inkloop.tasks.worker import Postponed

log = logging.getLogger(__name__)

WAIT_SECONDS = 20  # a long volume takes minutes, and its task does what the call leaves
PURGE_AFTER_SECONDS = 2 * limits.LINK_SECONDS  # an upload that began as its URL expired has time to end
PAGES_AT_ONCE = 25  # so that other documents' confirmations come in between, and the database's log stays short


async def delete_forever(
    store: Store,
    document_id: str,
    only_if: Callable[[Document], bool] = lambda document: True,
    wait_seconds: float = WAIT_SECONDS,
) -> None:
    async with changes.change(store, document_id, None) as change:
        document = change.document
        if document.deleted or not only_if(document):
            return
        document.deleted, document.trashed_at, document.request_id = True, time.time(), None
        hands.outdate(change)
        await change.session.execute(delete(Task).filter_by(document_id=document.id))
        tasks.add(change, "purge", Priority.CHORE, due_at=time.time() + wait_seconds)
    log.info("Document %s was deleted for good", document_id)
    with suppress(TimeoutError):
        await asyncio.wait_for(_erase(store, document), wait_seconds)


async def delete_benchmark(store: Store, benchmark: Benchmark) -> None:
    async with store.database.read() as session:
        copies = (await session.scalars(select(Document.id).filter_by(benchmark_id=benchmark.id))).all()
    for document_id in copies:
        with suppress(NotFound):
            await delete_forever(store, document_id)
    async with store.database.write() as session:
        await session.execute(delete(Benchmark).filter_by(id=benchmark.id))


async def release_followers(store: Store, document_id: str) -> None:
    """A change makes each look at its teacher, find it gone, and drop what it learned."""
    async with store.database.read() as session:
        followers = (await session.scalars(select(Document.id).filter_by(like_id=document_id))).all()
    for follower_id in followers:
        with suppress(NotFound):
            async with changes.change(store, follower_id, None) as change:
                await hands.catch_up(change)  # even one that is in the trash


async def _erase(store: Store, document: Document) -> None:
    """The files go first, since that makes room for the rest. Repeating it is harmless."""
    await store.blobs.delete_all(keys.prefix(document))
    await release_followers(store, document.id)
    async with store.database.read() as session:
        benchmarks = (await session.scalars(select(Benchmark).filter_by(source_id=document.id))).all()
    for benchmark in benchmarks:
        await delete_benchmark(store, benchmark)
    some_pages = select(Page.id).filter_by(document_id=document.id).limit(PAGES_AT_ONCE)
    while True:
        async with changes.change(store, document.id, None) as change:
            if not await change.session.scalar(delete(Page).where(Page.id.in_(some_pages)).returning(Page.id)):
                await _leave_bare_row(change)
                break
    await store.database.forget_deleted()


async def _leave_bare_row(change: Change) -> None:
    session, document = change.session, change.document
    for table in reversed(Document.metadata.sorted_tables):
        if "document_id" in table.c and table is not Task.__table__:
            await session.execute(table.delete().where(table.c.document_id == document.id))
    emptied = {"title": "", "catalogue": {}, "added_by": "", "reason": "", "kept_fields": {}, "renamed_fields": {}}
    unlinked = dict.fromkeys(["like_id", "benchmark_id", "hand_key", "recogniser_key", "trashed_by", "refit_failure"])
    counts = dict.fromkeys(["pages", "expected_pages", "spent", "stored_bytes"], 0)
    await session.execute(update(Document).filter_by(id=document.id).values(emptied | unlinked | counts))


class Purge:
    def __init__(self, store: Store) -> None:
        self.store = store

    async def run(self, claim: Claim) -> None:
        await _erase(self.store, claim.document)
        if (early := (claim.document.trashed_at or 0) + PURGE_AFTER_SECONDS - time.time()) > 0:
            raise Postponed(early)
        async with changes.holding(self.store, claim) as (change, _):
            await change.session.execute(delete(Document).where(Document.id == claim.document.id))

    async def give_up(self, claim: Claim, reason: str) -> None:
        async with changes.holding(self.store, claim) as (change, task):
            await tasks.start_over(change, task, delay=PURGE_AFTER_SECONDS)
