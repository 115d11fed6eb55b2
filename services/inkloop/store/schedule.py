"""What follows from a change to a document: a refit, readings for the windows, and being done."""

import time
from collections.abc import Sequence
from dataclasses import replace

from sqlalchemy import ColumnElement, delete, select, update

from inkloop.core import window
from inkloop.core.presets import LOCAL
from inkloop.core.states import UNDER_WAY, Ingest, Progress
from inkloop.store import presets, tasks
from inkloop.store.runs import Run
from inkloop.store.store import Change
from inkloop.store.tables import PAGE_IS_OPEN, Cursor, Document, Page, Task
from inkloop.store.tasks import Priority


async def advance(change: Change) -> None:
    """Ends every change that can open or close a page, so that nothing is left waiting and `done` never lags."""
    session, document = change.session, change.document
    if not document.learns:
        document.learned_generation = document.generation
    behind = document.generation > document.learned_generation
    if behind and not await tasks.any_task(session, document, Task.key == "refit//"):
        tasks.add(change, "refit", Priority.AWAITED, engine=LOCAL)

    any_open = False
    for start in await _window_starts(change):
        pages = await open_pages(change, start, pace_of(document).window)
        any_open = bool(pages)
        await freshen(change, pages[:1], Priority.AWAITED)
        await freshen(change, pages[1:], Priority.WINDOW)
    document.done = document.ingest == Ingest.FINISHED and not any_open


def pace_of(document: Document) -> window.Pace:
    return window.pace(window.Pinned(**document.pinned_pace), document.read_times, document.verify_times)


async def _window_starts(change: Change) -> set[int]:
    """Where the active verifiers are, or else where the last one left off."""
    cursors = select(Cursor.number, Cursor.active_at).where(Cursor.document_id == change.document.id)
    found = (await change.session.execute(cursors.order_by(Cursor.active_at.desc()))).all()
    active = {number for number, active_at in found if active_at > time.time() - window.ACTIVE_SECONDS}
    return active or {found[0].number if found else 1}


async def open_pages(change: Change, start: int, limit: int, *conditions: ColumnElement[bool]) -> list[Page]:
    """The next open pages from `start`, going round to those left open before it."""
    in_order = (
        select(Page).where(Page.document_id == change.document.id, PAGE_IS_OPEN, *conditions).order_by(Page.number)
    )
    pages = list(await change.session.scalars(in_order.where(Page.number >= start).limit(limit)))
    if len(pages) < limit and start > 1:
        pages += await change.session.scalars(in_order.where(Page.number < start).limit(limit - len(pages)))
    return pages


def needs_reading(document: Document, page: Page) -> bool:
    stale = document.free and page.progress == Progress.TRANSCRIBED and page.generation < document.generation
    return page.verdict is None and (page.progress == Progress.PENDING or stale)


async def freshen(change: Change, pages: Sequence[Page], priority: Priority) -> int:
    """Queues the pages that are unread or stale, and hurries those that are under way. Gives the number queued."""
    wanted = [page for page in pages if needs_reading(change.document, page)]
    for page in pages:
        if page.progress in UNDER_WAY and priority < page.priority:
            page.priority = priority
            await change.session.execute(update(Task).where(Task.page_id == page.id).values(priority=priority))
    await start_runs(change, wanted, priority)
    return len(wanted)


async def start_runs(change: Change, pages: Sequence[Page], priority: Priority, *, insisted: bool = False) -> None:
    if not pages:
        return
    document = change.document
    whole = await presets.workflow(change.session, document.preset_id, document.preset_hash, document.engine)
    only_local = whole.before_verifying.engines == {LOCAL}
    for page in pages:
        # In a window, the costly first reading begins beside the refit, since reading again is only a decode.
        eager = only_local and page.reading_id is None and priority != Priority.BULK
        page.run, page.progress, page.priority, page.failure = page.run + 1, Progress.QUEUED, priority, ""
        page.queued_at, page.insisted = time.time(), insisted
        page.preset_id, page.preset_hash = document.preset_id, document.preset_hash
        run = Run(page, whole.before_verifying)
        run.queue(change, run.progress({}), needs_generation=0 if eager else document.generation)


async def cancel_queued(change: Change, page: Page) -> None:
    """A page that a person has closed needs no reading that has not begun."""
    if page.progress == Progress.QUEUED:
        await cancel_run(change, page)


async def cancel_run(change: Change, page: Page) -> None:
    """A worker that is at it loses its claim."""
    if page.progress in UNDER_WAY:
        await change.session.execute(delete(Task).filter_by(page_id=page.id, kind="step"))
        page.progress = Progress.TRANSCRIBED if page.reading_id else Progress.PENDING
        change.document.has_tasks = await tasks.any_task(change.session, change.document)


async def teach_followers(change: Change, *, forget: bool) -> None:
    """Has the documents that learn from this one refit. They are younger, so locks are always taken in one order."""
    like_it = select(Document).filter_by(like_id=change.document.id).order_by(Document.created_at)
    for follower in (await change.session.scalars(like_it.with_for_update())).all():
        follower.generation += 1
        if forget:
            change.blobs_to_delete += filter(None, [follower.hand_key])
            follower.like_id = follower.hand_key = None
        await advance(replace(change, document=follower))
