"""Tasks: queueing, claims and leases. Every function that writes does so under the document's lock."""

import time
from collections.abc import AsyncIterator, Collection, Mapping
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from enum import IntEnum
from typing import Any

from sqlalchemy import ColumnElement, delete, exists, func, or_, select, update
from sqlalchemy.ext.asyncio import AsyncSession
from sqlalchemy.orm import aliased

from inkloop.core.errors import NotFound
from inkloop.core.states import Progress
from inkloop.store import engines
from inkloop.store.store import Change, Store
from inkloop.store.tables import Document, EngineState, Page, Task, new_id

QUEUES = {
    "split": "ingest",
    "purge": "ingest",
    "step": "transcribe",
    "follow-up": "transcribe",
    "refit": "transcribe",
    "export": "export",
    "expire": "export",
}


class Priority(IntEnum):
    AWAITED = 0  # a person is waiting for it
    WINDOW = 1
    BULK = 2
    CHORE = 3  # nobody waits for it, so it does not make a document busy


class ClaimLost(Exception):
    """The task went to another worker, or its document is gone."""


@dataclass(frozen=True)
class Claim:
    """A task with its document and page, as they were when it was claimed."""

    task: Task
    document: Document
    page: Page | None


def add(
    change: Change, kind: str, priority: int, *, page: Page | None = None, subject: str = "", item: int = 0, **more: Any
) -> None:
    change.session.add(
        Task(
            document_id=change.document.id,
            key=f"{kind}/{page.id if page else ''}/{subject}{f'#{item}' if item else ''}",
            item=item,
            kind=kind,
            queue=QUEUES[kind],
            priority=priority,
            position=page.number if page else 0,
            page_id=page.id if page else None,
            subject=subject,
            **more,
        )
    )
    change.document.has_tasks = True
    change.queues_to_wake.add(QUEUES[kind])


async def any_task(session: AsyncSession, document: Document, *conditions: ColumnElement[bool]) -> bool:
    return bool(await session.scalar(select(exists().where(Task.document_id == document.id, *conditions))))


async def is_busy(session: AsyncSession, document: Document) -> bool:
    conditions = [Task.priority != Priority.CHORE]
    if document.stop:
        conditions.append(or_(Task.queue != "transcribe", Task.claim.is_not(None)))
    return document.has_tasks and await any_task(session, document, *conditions)


async def claim(
    store: Store, queue: str, lease_seconds: float, caps: Mapping[str, int] = {}, full: Collection[str] = ()
) -> Claim | None:
    """Looks without a lock, then takes the lock of the best document and looks again.

    `caps` are engines' limits across all replicas, and `full` the engines that this replica has no room for.
    """
    while True:
        async with store.database.read() as session:
            barred = {*full, *await engines.at_cap(session, caps)}
            candidate = await _best_task(session, queue, barred)
        if candidate is None:
            return None
        with suppress(NotFound):
            async with store.change(candidate.document_id, None) as change:
                task = await _best_task(change.session, queue, barred, Document.id == candidate.document_id)
                if task and (
                    task.engine not in caps or await engines.has_room(change.session, task.engine, caps[task.engine])
                ):
                    return await _take(change, task, lease_seconds)


async def _best_task(
    session: AsyncSession, queue: str, barred: Collection[str], *conditions: ColumnElement[bool]
) -> Task | None:
    """Each document offers its best task from an index, so a long backlog costs a claim nothing."""
    now, offered = time.time(), aliased(Task)
    best_of_document = (
        select(offered.id)
        .where(offered.document_id == Document.id, offered.queue == queue, offered.due_at <= now)
        .where(offered.needs_generation <= Document.learned_generation)
        .where(
            offered.engine.not_in(barred),
            offered.engine.not_in(select(EngineState.name).where(EngineState.held_until > now)),
        )
        .order_by(offered.priority, offered.position)
        .limit(1)
        .correlate(Document)
        .scalar_subquery()
    )
    query = select(Task).select_from(Document).join(Task, Task.id == best_of_document)
    if queue == "transcribe":
        running = select(func.count()).where(offered.document_id == Document.id, offered.claim > "")
        running = running.where(offered.queue == queue, offered.due_at > now).correlate(Document)
        query = query.where(Document.stop.is_(None), running.scalar_subquery() < Document.max_concurrency)
    query = query.where(Document.has_tasks, *conditions).order_by(Task.priority, Document.served_at)
    return await session.scalar(query.limit(1))


async def _take(change: Change, task: Task, lease_seconds: float) -> Claim:
    now = time.time()
    task.claim, task.due_at = new_id(), now + lease_seconds
    task.attempts += 1  # counted now, because a worker that dies cannot count it later
    change.document.served_at = now
    change.queues_to_wake.add(task.queue)  # there may be more, for the next idle worker
    page = await change.session.get(Page, task.page_id) if task.page_id else None
    if page and task.kind == "step" and page.progress == Progress.QUEUED:
        page.progress = Progress.TRANSCRIBING
        if task.engine:  # a later step must not make an old reading look fresh
            page.generation = change.document.learned_generation
    return Claim(task, change.document, page)


@asynccontextmanager
async def holding(store: Store, claim: Claim) -> AsyncIterator[tuple[Change, Task]]:
    """A change that happens only if the claim still stands."""
    try:
        async with store.change(claim.document.id, None) as change:
            task = await change.session.get(Task, claim.task.id)
            if task is None or task.claim != claim.task.claim:
                raise ClaimLost
            yield change, task
    except NotFound:
        raise ClaimLost from None


async def finish(change: Change, task: Task) -> None:
    await change.session.execute(delete(Task).where(Task.id == task.id))
    change.document.has_tasks = await any_task(change.session, change.document)
    if change.document.has_tasks:
        change.queues_to_wake.add(task.queue)  # it may have held others back


async def hand_back(change: Change, task: Task, *, delay: float, use_attempt: bool) -> None:
    task.claim, task.due_at = None, time.time() + delay
    if not use_attempt:
        task.attempts = max(task.attempts - 1, 0)
    if task.kind == "step":
        await change.session.execute(update(Page).where(Page.id == task.page_id).values(progress=Progress.QUEUED))
    change.queues_to_wake.add(task.queue)


async def hand_back_all(store: Store) -> None:
    """For a process that knows that it is the only worker: the claims it finds at its start are a dead one's."""
    async with store.database.read() as session:
        orphans = (await session.scalars(select(Task).where(Task.claim.is_not(None)))).all()
    for orphan in orphans:
        async with store.change(orphan.document_id, None) as change:
            await hand_back(change, await change.session.get_one(Task, orphan.id), delay=0, use_attempt=False)


async def start_over(change: Change, task: Task, *, delay: float) -> None:
    """For a chore, which must happen in the end."""
    task.attempts = 0
    await hand_back(change, task, delay=delay, use_attempt=False)
