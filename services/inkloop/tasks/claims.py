"""Which tasks a worker gets next."""

import math
import time
from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import cache
from typing import Any

from sqlalchemy import ColumnElement, Select, bindparam, func, select
from sqlalchemy.orm import aliased

from inkloop.core.errors import NotFound
from inkloop.core.states import PageProgress
from inkloop.store.locking import locked
from inkloop.store.store import Change, Store
from inkloop.store.tables import Document, EngineState, Page, Task, new_id
from inkloop.tasks import engine_holds
from inkloop.tasks.tasks import STOPPABLE, Claim

NOW = bindparam("now", type_=Task.due_at.type)


async def claim(
    store: Store,
    queue: str,
    lease_seconds: float,
    most: int = 1,
    caps: Mapping[str, int] = {},
    room: Mapping[str, int] = {},
) -> list[Claim]:
    """Looks without a lock, then takes the lock of the best document and looks again.

    `caps` are engines' limits across all replicas, and `room` how many more tasks of each this replica can run.
    """
    while True:
        async with store.database.read() as session:
            barred = [*(name for name in room if room[name] <= 0), *await engine_holds.at_cap(session, caps)]
            offers = (await session.execute(_offers(queue), {"now": time.time(), "barred": barred, "most": most})).all()
        if not offers:
            return []
        document_id, priority = offers[0]
        share = math.ceil(most / sum(offer.priority == priority for offer in offers))
        with suppress(NotFound):
            async with locked(store, document_id, None) as change:
                if not change.document.has_tasks:  # it may have gone to the trash meanwhile
                    continue
                found = await _due_tasks(change, queue, priority, barred, share)
                left = Counter(room)
                for name in sorted({task.engine for task in found} & caps.keys()):
                    left[name] = min(room.get(name, most), await engine_holds.room(change.session, name, caps[name]))
                if taken := _fitting(found, left):
                    return await _take(change, taken, lease_seconds)


def _is_due(task: Any, queue: str, learned_generation: Any) -> list[ColumnElement[bool]]:
    return [
        task.queue == queue,
        task.due_at <= NOW,
        task.needs_generation <= learned_generation,
        task.engine.not_in(bindparam("barred", expanding=True)),
        task.engine.not_in(select(EngineState.name).where(EngineState.held_until > NOW)),
    ]


def _running(task: Any, queue: str, document_id: Any) -> Select[int]:
    return select(func.count()).where(
        task.document_id == document_id, task.claim > "", task.queue == queue, task.due_at > NOW
    )


@cache
def _offers(queue: str) -> Select[str, int]:
    """Each document offers its best task from an index, so a long backlog costs a claim nothing."""
    task = aliased(Task)
    best = select(task.priority).where(
        task.document_id == Document.id, *_is_due(task, queue, Document.learned_generation)
    )
    best_priority = best.order_by(task.priority).limit(1).correlate(Document).scalar_subquery()
    busy = select(Document.id, Document.served_at, best_priority.label("priority")).where(Document.has_tasks)
    if queue in STOPPABLE:
        running = _running(task, queue, Document.id).correlate(Document).scalar_subquery()
        busy = busy.where(Document.stop.is_(None), running < Document.max_concurrency)
    offer = busy.subquery()
    in_order = select(offer.c.id, offer.c.priority).order_by(offer.c.priority, offer.c.served_at)
    return in_order.where(offer.c.priority.is_not(None)).limit(bindparam("most"))


@cache
def _tasks_of_document(queue: str) -> tuple[Select[Task], Select[int]]:
    due = select(Task).where(Task.document_id == bindparam("document"), *_is_due(Task, queue, bindparam("learned")))
    due = due.where(Task.priority == bindparam("priority")).order_by(Task.position).limit(bindparam("most"))
    return due, _running(Task, queue, bindparam("document"))


async def _due_tasks(change: Change, queue: str, priority: int, barred: list[str], most: int) -> Sequence[Task]:
    session, document, (due, running) = change.session, change.document, _tasks_of_document(queue)
    values = {"document": document.id, "now": time.time()}
    if queue in STOPPABLE:
        most = (
            0 if document.stop else min(most, document.max_concurrency - (await session.scalar(running, values) or 0))
        )
    more = {"learned": document.learned_generation, "barred": barred, "priority": priority, "most": max(most, 0)}
    return (await session.scalars(due, values | more)).all()


def _fitting(found: Sequence[Task], left: Counter[str]) -> list[Task]:
    taken = []
    for task in found:
        if task.engine not in left or left[task.engine] > 0:
            taken.append(task)
            left.subtract([task.engine] if task.engine in left else [])
    return taken


async def _take(change: Change, taken: Sequence[Task], lease_seconds: float) -> list[Claim]:
    document, page_ids = change.document, {task.page_id for task in taken} - {None}
    pages = (
        {page.id: page for page in await change.session.scalars(select(Page).where(Page.id.in_(page_ids)))}
        if page_ids
        else {}
    )
    document.served_at = time.time()
    change.queues_to_wake.add(taken[0].queue)  # there may be more, for the next idle worker
    for task in taken:
        task.claim, task.due_at = new_id(), document.served_at + lease_seconds
        task.attempts += 1  # counted now, because a worker that dies cannot count it later
        if task.kind == "step" and (page := pages[task.page_id or ""]).progress == PageProgress.QUEUED:
            page.progress = PageProgress.TRANSCRIBING
            if task.engine:  # a later step must not make an old reading look fresh
                page.generation = document.learned_generation
    return [Claim(task, document, pages.get(task.page_id or "")) for task in taken]
