"""What follows from a change to a document: a refit, readings for the windows and the rest, and being done."""

import time
from collections.abc import Sequence

from sqlalchemy import ColumnElement, bindparam, delete, exists, func, select, update

from inkloop.core import window
from inkloop.core.presets.preset import LOCAL
from inkloop.core.states import UNDER_WAY, Ingest, PageProgress
from inkloop.documents import preset_versions
from inkloop.documents.runs import Run
from inkloop.store.database import in_parts
from inkloop.store.store import Change
from inkloop.store.tables import PAGE_IS_OPEN, Cursor, Document, Page, Task
from inkloop.tasks import tasks
from inkloop.tasks.tasks import Priority

REST_AT_ONCE = 50  # pages of the rest are queued a few at a time, so that no confirmation waits for all

# Every change runs these, and building a statement takes longer than running it.
CURSORS = select(Cursor.number, Cursor.active_at, Cursor.held_page_id).filter_by(document_id=bindparam("document"))
CURSORS = CURSORS.order_by(Cursor.active_at.desc())
OPEN = select(Page).where(Page.document_id == bindparam("document"), PAGE_IS_OPEN).order_by(Page.number)
OPEN_FROM = OPEN.where(Page.number >= bindparam("start")).limit(bindparam("most"))
OPEN_BEFORE = OPEN.where(Page.number < bindparam("start")).limit(bindparam("most"))
UNDECIDED = Page.document_id == bindparam("document"), Page.verdict.is_(None)
REST = select(
    exists().where(*UNDECIDED, Page.progress == PageProgress.PENDING),
    select(func.count()).where(*UNDECIDED, Page.progress == PageProgress.QUEUED).scalar_subquery(),
)


async def advance(change: Change) -> None:
    """Ends every change, so that nothing is left waiting and `done` never lags."""
    session, document = change.session, change.document
    if not document.learns:
        document.learned_generation = document.generation
    behind = document.generation > document.learned_generation
    if behind and not await tasks.any_task(session, document, Task.key == "refit//"):
        tasks.add(change, "refit", Priority.AWAITED, engine=LOCAL)

    starts, held = await _window_starts(change)
    wanted: dict[Page, Priority] = {}
    for pages in await _windows(change, starts, pace_of(document).window):
        for page in pages:
            is_awaited = page is pages[0] and not (page.id in held and page.reading_id)
            priority = Priority.AWAITED if is_awaited else Priority.STALE if page.reading_id else Priority.WINDOW
            wanted[page] = min(priority, wanted.get(page, priority))
    for priority in sorted(set(wanted.values())):
        await freshen(change, [page for page in wanted if wanted[page] == priority], priority)
    if document.read_all and wanted:
        await _queue_more_of_rest(change)
    document.done = document.ingest == Ingest.FINISHED and not wanted


async def _queue_more_of_rest(change: Change) -> None:
    session, document = change.session, change.document
    values, enough = {"document": document.id}, max(REST_AT_ONCE, 2 * document.max_concurrency)
    any_unread, queued = (await session.execute(REST, values)).one()
    if queued >= enough or not (any_unread or document.rest_generation):
        return
    pages = list(await session.scalars(OPEN.where(is_in_rest(document)).limit(enough), values))
    await start_runs(change, pages, Priority.BULK)
    if not (pages or queued):
        document.rest_generation = 0


def is_in_rest(document: Document) -> ColumnElement[bool]:
    """The open pages that are unread, or were already stale when the rest was asked for."""
    unread = Page.progress == PageProgress.PENDING
    stale = (Page.progress == PageProgress.TRANSCRIBED) & (Page.generation < document.rest_generation)
    return unread | stale if document.rest_generation else unread


def pace_of(document: Document) -> window.Pace:
    return window.pace(window.Pinned(**document.pinned_pace), document.read_times, document.verify_times)


async def _window_starts(change: Change) -> tuple[set[int], set[str | None]]:
    """Where the active verifiers are, or else where the last one left off, and the pages that they have open."""
    found = (await change.session.execute(CURSORS, {"document": change.document.id})).all()
    active = [cursor for cursor in found if cursor.active_at > time.time() - window.ACTIVE_SECONDS]
    starts = {cursor.number for cursor in active} or {found[0].number if found else 1}
    return starts, {cursor.held_page_id for cursor in active}


async def _windows(change: Change, starts: set[int], size: int) -> list[list[Page]]:
    """People who share a document are mostly near one another, so one query serves several."""
    windows, fetched = [], list[Page]()
    for start in sorted(starts):
        if len(ahead := [page for page in fetched if page.number >= start]) < size:
            ahead = fetched = await open_pages(change, start, size + 2 * (len(starts) - 1))
        windows.append(ahead[:size])
    return windows


async def open_pages(change: Change, start: int, limit: int, *conditions: ColumnElement[bool]) -> list[Page]:
    """The next open pages from `start`, going round to those left open before it."""
    ahead, behind = (query.where(*conditions) if conditions else query for query in (OPEN_FROM, OPEN_BEFORE))
    values = {"document": change.document.id, "start": start}
    pages = list(await change.session.scalars(ahead, values | {"most": limit}))
    if len(pages) < limit and start > 1:
        pages += await change.session.scalars(behind, values | {"most": limit - len(pages)})
    return pages


def needs_reading(document: Document, page: Page) -> bool:
    stale = document.free and page.progress == PageProgress.TRANSCRIBED and page.generation < document.generation
    return page.verdict is None and (page.progress == PageProgress.PENDING or stale)


async def freshen(change: Change, pages: Sequence[Page], priority: Priority) -> int:
    """Queues the pages that are unread or stale, and hurries those that are under way. Gives the number queued."""
    wanted = [page for page in pages if needs_reading(change.document, page)]
    for page in (hurried := [page for page in pages if page.progress in UNDER_WAY and priority < page.priority]):
        page.priority = priority
    for ids in in_parts([page.id for page in hurried]):
        await change.session.execute(update(Task).where(Task.page_id.in_(ids)).values(priority=priority))
    await start_runs(change, wanted, priority)
    return len(wanted)


async def start_runs(change: Change, pages: Sequence[Page], priority: Priority, *, insisted: bool = False) -> None:
    if not pages:
        return
    document = change.document
    whole = await preset_versions.workflow_for(change.session, document)
    only_learning = whole.before_verifying.engines <= document.learning_engines
    for page in pages:
        # In a window, the costly first reading begins beside the refit, since reading again is only a decode.
        eager = only_learning and page.reading_id is None and priority != Priority.BULK
        page.run, page.progress, page.priority, page.failure = page.run + 1, PageProgress.QUEUED, priority, ""
        page.queued_at, page.insisted = time.time(), insisted
        page.preset_id, page.preset_hash = document.preset_id, document.preset_hash
        run = Run(page, whole.before_verifying)
        run.queue(change, run.progress({}), needs_generation=0 if eager else document.generation)


async def cancel_queued(change: Change, page: Page) -> None:
    """A closed page needs no reading that has not begun, unless that places its lines on a new scan."""
    is_on_new_scan = page.reading_id is None and None in page.earlier_images.values()
    if page.progress == PageProgress.QUEUED and not (is_on_new_scan and change.document.free):
        await cancel_run(change, page)


async def cancel_run(change: Change, page: Page) -> None:
    """A worker that is at it loses its claim."""
    if page.progress in UNDER_WAY:
        await change.session.execute(delete(Task).filter_by(page_id=page.id, kind="step"))
        page.progress = PageProgress.TRANSCRIBED if page.reading_id else PageProgress.PENDING
        await tasks.recount(change)
