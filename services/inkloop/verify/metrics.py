"""Prometheus metrics. All come from the database, so one address has them and a transcriber that is gone loses none."""

import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from prometheus_client import generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from sqlalchemy import case, func, select
from sqlalchemy.ext.asyncio import AsyncSession

from inkloop.core import money, window
from inkloop.core.states import UNDER_WAY
from inkloop.documents import schedule
from inkloop.store.store import Store
from inkloop.store.tables import Cursor, Document, Page, Tally, Task
from inkloop.tasks import engine_holds
from inkloop.tasks.tasks import QUEUES, STOPPABLE
from inkloop.verify import demand

MOST_DOCUMENTS = 200  # with series of their own


@dataclass(frozen=True)
class Collected:
    metrics: Sequence[Metric]

    def collect(self) -> Iterable[Metric]:
        return self.metrics


async def exposition(store: Store) -> str:
    async with store.database.read() as session:
        now = time.time()
        metrics = [*await _queues(session, now), *await _verifying(session, now), *await _totals(session)]
        metrics.append(_gauge("database_bytes", "The size of the records", [], [[await store.database.size(session)]]))
    if (disk := store.blobs.disk()) is not None:
        metrics.append(
            _gauge("disk_bytes", "The data folder's disk", ["part"], [("free", disk[0]), ("total", disk[1])])
        )
    return generate_latest(Collected(metrics)).decode()


def _gauge(
    name: str, meaning: str, labels: list[str], rows: Iterable[Sequence[Any]], kind: Any = GaugeMetricFamily
) -> Metric:
    """Each row is the labels' values, and then the figure."""
    metric: GaugeMetricFamily = kind(f"inkloop_{name}", meaning, labels=labels)
    for *values, figure in rows:
        if figure is not None:
            metric.add_metric(list(map(str, values)), float(figure))
    return metric


async def _queues(session: AsyncSession, now: float) -> list[Metric]:
    state = case(
        (Task.claim.is_not(None) & (Task.due_at > now), "running"),
        ((Task.due_at > now) | ~Document.has_tasks, "later"),
        (Task.queue.in_(STOPPABLE) & Document.stop.is_not(None), "stopped"),
        else_="due",
    ).label("state")
    tasks = select(Task.queue, state, Task.due_at, Document.served_at).join(Document).subquery()
    grouped = select(tasks.c.queue, tasks.c.state, func.count(), func.min(tasks.c.due_at)).group_by(
        tasks.c.queue, tasks.c.state
    )
    found = {(queue, name): (count, since) for queue, name, count, since in await session.execute(grouped)}
    last_claim = select(func.max(tasks.c.served_at), tasks.c.queue).where(tasks.c.state.in_(("due", "running")))
    served = {queue: at for at, queue in await session.execute(last_claim.group_by(tasks.c.queue))}

    queues, states = sorted(set(QUEUES.values())), ("due", "running", "later", "stopped")
    stalled = {
        queue: now - max(found[queue, "due"][1], served[queue])
        for queue in queues
        if (queue, "due") in found and (queue, "running") not in found
    }
    return [
        _gauge(
            "tasks",
            "Queue depth",
            ["queue", "state"],
            [(queue, name, found.get((queue, name), [0])[0]) for queue in queues for name in states],
        ),
        _gauge(
            "queue_stalled_seconds",
            "How long due work has had no worker",
            ["queue"],
            [(queue, stalled.get(queue, 0)) for queue in queues],
        ),
        _gauge("demand_slots", "The readings at once that all documents need", [], [[await demand.total(session)]]),
        _gauge(
            "engine_held",
            "The engine is down, or has asked for a pause",
            ["engine"],
            [(engine, 1) for engine in await engine_holds.held(session)],
        ),
    ]


async def _verifying(session: AsyncSession, now: float) -> list[Metric]:
    active = Cursor.active_at > now - window.ACTIVE_SECONDS
    in_use = Document.id.in_(select(Cursor.document_id).where(active)) | (
        Document.served_at > now - window.ACTIVE_SECONDS
    )
    documents = (
        select(Document).where(in_use, ~Document.is_gone).order_by(Document.served_at.desc()).limit(MOST_DOCUMENTS)
    )
    paces = {document.id: schedule.pace_of(document) for document in await session.scalars(documents)}
    at_page = (Page.document_id == Cursor.document_id) & (Page.number == Cursor.number)
    unread = select(func.count()).select_from(Cursor).join(Page, at_page)
    unread = unread.where(active, Page.reading_id.is_(None), Page.progress.in_(UNDER_WAY))
    figures = {"read_seconds": "L", "verify_seconds": "H", "concurrency": "C", "window": "N"}
    return [
        *(
            _gauge(
                name,
                f"{letter} of a document in use",
                ["document"],
                [(pace, getattr(paces[pace], name)) for pace in paces],
            )
            for name, letter in figures.items()
        ),
        _gauge(
            "verifiers",
            "Active in the last five minutes",
            [],
            [[await session.scalar(select(func.count()).where(active))]],
        ),
        _gauge("verifiers_waiting", "At a page that is still to be read", [], [[await session.scalar(unread)]]),
    ]


async def _totals(session: AsyncSession) -> list[Metric]:
    sums = select(
        Document.workspace, func.sum(Document.spent), func.sum(Document.stored_bytes), func.sum(Document.pages)
    )
    totals = (await session.execute(sums.group_by(Document.workspace))).all()
    tallies = (await session.scalars(select(Tally))).all()
    failures = [(tally.reason, tally.total) for tally in tallies if tally.name == "failures"]
    waited = sum(tally.total for tally in tallies if tally.name == "waiting")
    return [
        _gauge(
            "spent_usd",
            "By the documents that exist",
            ["workspace"],
            [(total[0], money.to_usd(int(total[1]))) for total in totals],
        ),
        _gauge("blob_bytes", "As of the last hourly sweep", ["workspace"], [(total[0], total[2]) for total in totals]),
        _gauge("pages", "In all documents", ["workspace"], [(total[0], total[3]) for total in totals]),
        _gauge("failures", "Of tasks, steps, paid calls and pages", ["reason"], failures, CounterMetricFamily),
        _gauge("verifier_wait_seconds", "Spent waiting for a first reading", [], [[waited]], CounterMetricFamily),
    ]
