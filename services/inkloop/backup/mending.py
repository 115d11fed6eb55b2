"""Makes restored rows fit to go on with: their workers are gone, and so are their secrets and perhaps some blobs."""

from collections.abc import AsyncIterator, Collection, Mapping
from contextlib import asynccontextmanager
from typing import Any

from sqlalchemy import delete, select, update
from sqlalchemy.ext.asyncio import AsyncSession

from inkloop import documents
from inkloop.backup.rows import WITHHELD
from inkloop.core.layout import Line
from inkloop.core.reading import Transcript
from inkloop.core.states import UNDER_WAY, PageProgress
from inkloop.documents import deletion, hands, runs, schedule, trainings
from inkloop.store import keys
from inkloop.store.blobs import Blobs, put_model
from inkloop.store.database import Database
from inkloop.store.store import Change, Store
from inkloop.store.tables import (
    CachedReply,
    Charge,
    Document,
    EngineState,
    Export,
    Invitation,
    Page,
    Reading,
    Source,
    StepResult,
    Task,
    Token,
    Training,
)
from inkloop.store.wakers import LocalWaker
from inkloop.tasks import tasks, worker
from inkloop.tasks.tasks import Priority


class Within(Database):
    """Lets the services' own code work inside the restore's one transaction."""

    def __init__(self, session: AsyncSession) -> None:
        self.session = session

    @asynccontextmanager
    async def write(self) -> AsyncIterator[AsyncSession]:
        yield self.session
        await self.session.flush()

    read = write

    async def forget_deleted(self) -> None:
        """SQLite's log cannot be emptied inside a transaction. It is when the restore closes the database."""


async def mend(session: AsyncSession, blobs: Blobs, gaps: Mapping[str, Any]) -> None:
    store = Store(Within(session), blobs, LocalWaker())  # idle workers look for tasks by themselves
    await worker.hand_back_all(store)
    await session.execute(update(Charge).where(Charge.open_until > 0).values(open_until=0))  # still at its worst case
    await session.execute(update(EngineState).values(held_until=0, held_seconds=0, reason=""))
    await _do_without_secrets(store, session)
    await _close_ways_in(session)
    for document_id, found in gaps.items():
        if (document := await session.get(Document, document_id)) is None or document.deleted:
            continue  # a benchmark's copy, which went with its original
        if found["deleted"]:
            await deletion.delete_forever(store, document_id)
        else:
            async with documents.change(store, document_id, None) as change:
                await _do_without(change, blobs, set(found["missing"]))


async def _close_ways_in(session: AsyncSession) -> None:
    """Any of them may have been revoked since the backup. An owner reinstates the tokens that are still wanted."""
    await session.execute(delete(Invitation))
    await session.execute(delete(Token).where(Token.expires_at.is_not(None)))
    await session.execute(update(Token).values(suspended=True))


async def _do_without_secrets(store: Store, session: AsyncSession) -> None:
    """A withheld password needs nothing: ingest says that it was given to another server."""
    for source in (await session.scalars(select(Source).filter_by(url=WITHHELD))).all():
        document = await session.get_one(Document, source.document_id)
        source.url = source.other_url = source.authorization = ""
        if not source.finished and await store.blobs.size(keys.source(document, source.id)) is None:
            source.finished, source.left_out = True, "a backup keeps no address to fetch it from. Add it again."
            document.left_out += 1
    for export in (await session.scalars(select(Export).filter_by(destination_url=WITHHELD))).all():
        export.destination_url, export.failure = "", "A backup keeps no address to send it to. Export it again."
        async with documents.change(store, export.document_id, None) as change:
            await _forget_tasks_of(change, export)


async def _do_without(change: Change, blobs: Blobs, missing: Collection[str]) -> None:
    session, document = change.session, change.document
    if document.hand_key in missing or document.recogniser_key in missing:  # a refit follows
        hands.replace(change, None, None)
        hands.outdate(change)
    for training in (await session.scalars(select(Training).filter_by(document_id=document.id))).all():
        if training.blob_key in missing:
            await trainings.discard(change, training)
    for reply in (await session.scalars(select(CachedReply).filter_by(document_id=document.id))).all():
        if reply.blob_key in missing:
            await session.delete(reply)
    for export in (await session.scalars(select(Export).filter_by(document_id=document.id))).all():
        if export.blob_key in missing:
            await session.delete(export)
            await _forget_tasks_of(change, export)
    results = select(StepResult.page_id, StepResult.blob_key).join(Page).where(Page.document_id == document.id)
    hit = {page_id for page_id, key in await session.execute(results) if key in missing}
    for page in (await session.scalars(select(Page).filter_by(document_id=document.id))).all():
        if keys.image(document, page.image_hash) in missing:
            await _do_without_image(change, page)
        if page.id in hit:
            await _do_without_results(change, blobs, page, missing)


async def _do_without_image(change: Change, page: Page) -> None:
    """Its text stays."""
    await schedule.cancel_run(change, page)
    page.image_hash, page.progress, page.failure = (
        "",
        PageProgress.FAILED,
        "Its image was missing when the backup was made.",
    )


async def _do_without_results(change: Change, blobs: Blobs, page: Page, missing: Collection[str]) -> None:
    """A reading keeps its text, and loses its outlines. A run that was under way begins again."""
    session, document, lost_runs, lost_outlines = change.session, change.document, set(), False
    for result in await session.scalars(select(StepResult).filter_by(page_id=page.id)):
        if result.blob_key in missing:
            result.blob_key = None
            lost_runs.add(result.run)
    for reading in await session.scalars(select(Reading).filter_by(page_id=page.id)):
        if reading.blob_key in missing:
            lines = [Line(text=text) for text in reading.text.split("\n")]
            await put_model(blobs, reading.blob_key, Transcript(lines=lines, records=reading.records))
            named = update(StepResult).filter_by(page_id=page.id, run=reading.run, step=reading.step, item=0)
            await session.execute(named.values(blob_key=reading.blob_key))
            lost_outlines |= reading.id == page.reading_id

    following_up = await tasks.any_task(session, document, Task.page_id == page.id, Task.kind == "follow-up")
    if following_up and runs.FOLLOW_UP in lost_runs:
        await runs.forget_follow_up(change, page)
        await runs.start_follow_up(change, page)
    if page.progress in UNDER_WAY:
        if page.run in lost_runs:
            await schedule.cancel_run(change, page)
            await schedule.start_runs(change, [page], Priority(page.priority), insisted=page.insisted)
    elif lost_outlines and document.free and page.verdict is None and page.image_hash:
        await schedule.start_runs(change, [page], Priority.BULK)


async def _forget_tasks_of(change: Change, export: Export) -> None:
    await change.session.execute(delete(Task).filter_by(document_id=export.document_id, subject=export.id))
    await tasks.recount(change)
