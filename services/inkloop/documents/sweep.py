"""Removes what nobody will come back for: old trash, abandoned drafts and benchmarks, and blobs that no record names.

Every replica of ingest sweeps. Nothing younger than a day is touched, so work under way is never in question.
"""

import asyncio
import logging
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from functools import partial
from typing import Any

from sqlalchemy import CompoundSelect, delete, exists, select, union

from inkloop.core.errors import NotFound
from inkloop.core.states import Ingest
from inkloop.documents import changes, deletion, trash
from inkloop.runtime import logs
from inkloop.store import keys
from inkloop.store.store import Store
from inkloop.store.tables import Benchmark, CachedReply, Document, Export, Page, Source, StepResult, Task, Training
from inkloop.tasks import tasks

log = logging.getLogger(__name__)

DAY = 24 * 3600
EVERY_SECONDS = 3600
RIPE_SECONDS = DAY + EVERY_SECONDS


@asynccontextmanager
async def sweeping(store: Store) -> AsyncIterator[None]:
    async def again_and_again() -> None:
        await asyncio.sleep(60)  # a laptop's server may not live for an hour
        while True:
            try:
                await sweep(store, time.time())
            except Exception as error:
                logs.warn(log, "The sweep stopped early", error)
            await asyncio.sleep(EVERY_SECONDS)

    loop = asyncio.create_task(again_and_again())
    try:
        yield
    finally:
        loop.cancel()
        with suppress(asyncio.CancelledError):
            await loop


async def sweep(store: Store, now: float) -> None:
    async with store.database.read() as session:
        unfinished = select(Benchmark).where(Benchmark.report.is_(None), Benchmark.created_at < now - 7 * DAY)
        benchmarks = (await session.scalars(unfinished)).all()
        expired = (await session.execute(trash.contents(None, before=now - trash.KEPT_SECONDS))).all()
        soon = exists().where(Task.document_id == Document.id, Task.due_at < time.time() + tasks.SOON_SECONDS)
        miscounted = (
            await session.scalars(select(Document.id).where(~Document.is_gone, Document.has_tasks != soon))
        ).all()
        # A document is swept after work on it, and again when what that work left is a day old.
        ripe = (Document.swept_at < Document.served_at + RIPE_SECONDS) & (Document.served_at + RIPE_SECONDS < now)
        due = select(Document).where(~Document.is_gone, ripe | (Document.swept_at < Document.served_at))
        documents = (await session.scalars(due)).all()
    for chore in (
        *(partial(deletion.delete_benchmark, store, benchmark) for benchmark in benchmarks),
        *(partial(trash.erase, store, item) for item in expired),
        *(partial(tasks.recount_alone, store, document_id) for document_id in miscounted),
        *(partial(_sweep_document, store, document, now) for document in documents),
    ):
        try:
            await chore()
        except NotFound:
            continue
        except Exception as error:
            logs.warn(log, "The sweep passed over one of its chores", error)


async def _sweep_document(store: Store, document: Document, now: float) -> None:
    if document.ingest == Ingest.DRAFT and document.served_at < now - DAY:
        await deletion.delete_forever(store, document.id, only_if=lambda draft: draft.ingest == Ingest.DRAFT)
    elif document.ingest in (Ingest.FINISHED, Ingest.FAILED):
        await _sweep_blobs(store, document, now)


async def _sweep_blobs(store: Store, document: Document, now: float) -> None:
    stored = await store.blobs.listed(keys.prefix(document))
    old = {blob.key for blob in stored if blob.modified_at < now - DAY}
    async with changes.change(store, document.id, document.workspace) as change:
        session, document = change.session, change.document
        if document.ingest == Ingest.RUNNING:
            return
        if document.served_at < now - DAY:  # files that were announced, and never started
            await session.execute(delete(Source).filter_by(document_id=document.id, batch=document.batches))
        named: CompoundSelect[Any] = union(
            select(StepResult.blob_key).join(Page).where(Page.document_id == document.id),
            select(Export.blob_key).filter_by(document_id=document.id),
            select(CachedReply.blob_key).filter_by(document_id=document.id),
            select(Training.blob_key).filter_by(document_id=document.id),
        )
        old -= {document.hand_key, document.recogniser_key, *await session.scalars(named)}
        for source in await session.scalars(select(Source).filter_by(document_id=document.id, entry=0)):
            old.discard(
                keys.upload(document, source.id)
                if source.batch == document.batches
                else keys.source(document, source.id)
            )
        images = set(await session.scalars(select(Page.image_hash).filter_by(document_id=document.id)))
        document.swept_at, document.stored_bytes = now, sum(blob.size for blob in stored)
    orphans = {key for key in old if keys.image_hash_in(key) not in images or keys.is_outdated_features(key, document)}
    if orphans:  # an image is named by its content, so it may have been stored anew meanwhile
        for blob in await store.blobs.listed(keys.prefix(document)):
            if blob.key in orphans and blob.modified_at < now - DAY:
                await store.blobs.delete(blob.key)
