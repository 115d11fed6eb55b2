"""Tasks: queueing and finishing. Every function that writes does so under the document's lock."""

import time
from dataclasses import dataclass
from enum import IntEnum
from typing import Any

from sqlalchemy import ColumnElement, delete, exists, select, update
from sqlalchemy.ext.asyncio import AsyncSession

from inkloop.core.states import PageProgress
from inkloop.runtime import tracing
from inkloop.store.locking import locked
from inkloop.store.store import Change, Store
from inkloop.store.tables import Document, Page, Task, new_id

QUEUES = {
    "split": "ingest",
    "remake": "remake",
    "purge": "ingest",
    "step": "transcribe",
    "follow-up": "transcribe",
    "refit": "transcribe",
    "train": "train",
    "export": "export",
    "expire": "export",
}
STOPPABLE = ("transcribe", "train")  # the queues that wait while a document is paused
CLOCK_SKEW_SECONDS = 5  # a new task is due at once even for a worker whose clock is behind
SOON_SECONDS = 24 * 3600  # claims pass over a document whose tasks are due later, until the sweep finds them near


class Priority(IntEnum):
    AWAITED = 0  # a person is waiting for it
    WINDOW = 1
    STALE = 2  # in a window, and already read once
    BULK = 3
    CHORE = 4  # nobody waits for it, so it does not make a document busy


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
    more.setdefault("due_at", time.time() - CLOCK_SKEW_SECONDS)
    more.setdefault("trace", tracing.current())
    change.session.add(
        Task(
            id=new_id(),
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
    if more["due_at"] < time.time() + SOON_SECONDS:
        change.document.has_tasks = True
        change.queues_to_wake.add(QUEUES[kind])


async def any_task(session: AsyncSession, document: Document, *conditions: ColumnElement[bool]) -> bool:
    return bool(await session.scalar(select(exists().where(Task.document_id == document.id, *conditions))))


async def recount(change: Change) -> None:
    document, soon = change.document, Task.due_at < time.time() + SOON_SECONDS
    document.has_tasks = not document.is_in_trash and await any_task(change.session, document, soon)


async def recount_alone(store: Store, document_id: str) -> None:
    async with locked(store, document_id, None) as change:
        await recount(change)


async def finish(change: Change, *finished: Task) -> None:
    gone = delete(Task).where(Task.id.in_([task.id for task in finished]))
    await change.session.execute(gone, execution_options={"synchronize_session": False})
    await recount(change)
    if change.document.has_tasks:
        change.queues_to_wake.add(finished[0].queue)  # it may have held others back


async def hand_back(change: Change, task: Task, *, delay: float, use_attempt: bool) -> None:
    task.claim, task.due_at = None, time.time() + delay
    if not use_attempt:
        task.attempts = max(task.attempts - 1, 0)
    if task.kind == "step":
        await change.session.execute(update(Page).where(Page.id == task.page_id).values(progress=PageProgress.QUEUED))
    change.queues_to_wake.add(task.queue)


async def start_over(change: Change, task: Task, *, delay: float) -> None:
    """For a chore, which must happen in the end."""
    task.attempts = 0
    await hand_back(change, task, delay=delay, use_attempt=False)
