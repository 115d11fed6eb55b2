"""Runs the tasks of one queue.

One loop claims tasks whenever slots are free. Each claimed task runs as an asyncio task beside another that renews
its lease; if the claim is lost, the work is cancelled. Handlers commit their own results, through `documents.holding`.
"""

import asyncio
import logging
from collections import Counter
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, field
from typing import Protocol

from sqlalchemy import select

from inkloop.core.errors import BadInput, InkloopError, TimedOut, TooLarge, Unavailable, no_room
from inkloop.runtime import logs
from inkloop.store import keys
from inkloop.store.locking import locked
from inkloop.store.store import Store
from inkloop.store.tables import Document, Task
from inkloop.tasks import claims, leases, tasks
from inkloop.tasks.tasks import Claim, ClaimLost

log = logging.getLogger(__name__)

RETRY_SECONDS = 1  # times the attempts used
OUTAGE_SECONDS = 2
RECORD_SECONDS = 0.25  # shorter than IDLE_SECONDS, so that a task is usually handed back before it is claimed again
RENEW_SECONDS = 10  # the longest that work goes on under a lost claim, however long the lease
IDLE_SECONDS = 1  # the longest that a lost message, a retry or a run-out lease goes unnoticed


class Handler(Protocol):
    async def run(self, claim: Claim) -> None:
        """Does the work, and finishes the task in the transaction that stores the result."""

    async def give_up(self, claim: Claim, reason: str) -> None:
        """Records the last failure where users see it, and finishes the task."""


@dataclass(frozen=True)
class Capacity:
    """How many tasks run at once: in all, and for each engine in this replica and across all."""

    slots: int
    here: Mapping[str, int] = field(default_factory=dict)
    everywhere: Mapping[str, int] = field(default_factory=dict)


class Postponed(Exception):
    """The task cannot go on now, through no fault of its own, so it uses no attempt."""

    def __init__(self, seconds: float, reason: str = "") -> None:
        self.seconds, self.reason = seconds, reason


@asynccontextmanager
async def working(
    store: Store,
    queue: str,
    handlers: Mapping[str, Handler],
    capacity: Capacity,
    lease_seconds: float,
    stop_seconds: float = 0,
) -> AsyncIterator[None]:
    worker = Worker(store, queue, handlers, capacity, lease_seconds)
    try:
        yield
    finally:
        await worker.stop(stop_seconds)


class Worker:
    def __init__(
        self, store: Store, queue: str, handlers: Mapping[str, Handler], capacity: Capacity, lease_seconds: float
    ) -> None:
        self.store, self.queue, self.handlers = store, queue, handlers
        self.capacity, self.lease_seconds = capacity, lease_seconds
        self.running: dict[asyncio.Task[None], str] = {}  # with their engines
        self.stopping = asyncio.Event()
        self.claiming = asyncio.create_task(self._claim_until_stopped())

    async def stop(self, grace_seconds: float) -> None:
        """Lets tasks finish for a while, then hands the others back."""
        self.stopping.set()
        await self.claiming
        if self.running:
            _, late = await asyncio.wait(self.running, timeout=grace_seconds)
            for attempt in late:
                attempt.cancel()
            await asyncio.gather(*late, return_exceptions=True)

    async def _claim_until_stopped(self) -> None:
        stopped = asyncio.create_task(self.stopping.wait())
        while not self.stopping.is_set():
            if len(self.running) >= self.capacity.slots:
                await asyncio.wait([stopped, *self.running], return_when=asyncio.FIRST_COMPLETED)
                continue
            busy = len(self.running)
            for claim in (found := await self._claim()):
                attempt = asyncio.create_task(self._attempt(claim))
                self.running[attempt] = claim.task.engine
                attempt.add_done_callback(self.running.pop)
            if not found and len(self.running) == busy:  # otherwise a task ended meanwhile, and may have made room
                woken = asyncio.create_task(self.store.waker.wait(self.queue, IDLE_SECONDS))
                await asyncio.wait([stopped, woken, *self.running], return_when=asyncio.FIRST_COMPLETED)
                woken.cancel()
        stopped.cancel()

    async def _claim(self) -> list[Claim]:
        in_use, free = Counter(self.running.values()), self.capacity.slots - len(self.running)
        room = {engine: most - in_use[engine] for engine, most in self.capacity.here.items()}
        try:
            return await claims.claim(self.store, self.queue, self.lease_seconds, free, self.capacity.everywhere, room)
        except Exception as error:
            logs.warn(log, "Cannot claim a task", error)
            return []

    async def _attempt(self, claim: Claim) -> None:
        task = claim.task
        with logs.about(
            f"{task.kind} task",
            "CONSUMER",
            task.trace,
            document_id=task.document_id,
            page_id=task.page_id or "",
            subject=task.subject,
        ):
            await self._run_under_lease(claim)

    async def _run_under_lease(self, claim: Claim) -> None:
        work = asyncio.create_task(self._work(claim))
        lease = asyncio.create_task(self._renew_lease(claim, work))
        try:
            await work
        except (Exception, asyncio.CancelledError) as error:
            await self._record_when_possible(claim, no_room(error) or error)
        finally:
            lease.cancel()

    async def _record_when_possible(self, claim: Claim, error: BaseException) -> None:
        """Outlasts an outage, since a lease that just runs out counts as its worker's death."""
        while True:
            try:
                return await self._record(claim, error)
            except ClaimLost:
                with suppress(Unavailable):
                    await self._tidy_if_deleted(claim)
                return
            except Unavailable:
                if self.stopping.is_set():
                    return
                await asyncio.sleep(RECORD_SECONDS)

    async def _work(self, claim: Claim) -> None:
        if claim.task.attempts > (deaths := max(claim.task.retries, 2) + 1):
            raise InkloopError(f"Its worker died {deaths} times.")
        await self.handlers[claim.task.kind].run(claim)
        log.info("A %s task is done", claim.task.kind)

    async def _renew_lease(self, claim: Claim, work: asyncio.Task[None]) -> None:
        try:
            while True:
                await asyncio.sleep(min(self.lease_seconds / 4, RENEW_SECONDS))
                with suppress(Unavailable):
                    await leases.renew(self.store, claim, self.lease_seconds)
        except ClaimLost:
            work.cancel()

    async def _tidy_if_deleted(self, claim: Claim) -> None:
        """The task may have written blobs after the deletion."""
        async with self.store.database.read() as session:
            document = await session.get(Document, claim.document.id)
        if document is None or document.deleted:
            await self.store.blobs.delete_all(keys.prefix(claim.document))

    async def _record(self, claim: Claim, error: BaseException) -> None:
        """Why a task failed decides what follows."""
        async with leases.holding(self.store, [claim]) as (change, held):
            task = held[claim.task.claim]
            if isinstance(error, asyncio.CancelledError):
                return await tasks.hand_back(change, task, delay=0, use_attempt=False)
            if isinstance(error, Postponed):
                task.setback = error.reason
                return await tasks.hand_back(change, task, delay=error.seconds, use_attempt=False)
            expected = isinstance(error, InkloopError)
            task.setback = (
                str(error) if expected else f"An unexpected {type(error).__name__}; the server's log has more."
            )
            logs.warn(log, f"A {task.kind} task failed", error)
            change.tallies["failures", type(error).__name__ if expected else "unexpected"] += 1
            if isinstance(error, Unavailable | TimedOut):
                return await tasks.hand_back(change, task, delay=OUTAGE_SECONDS, use_attempt=False)
            if task.attempts <= task.retries and not isinstance(error, BadInput | TooLarge):
                return await tasks.hand_back(change, task, delay=RETRY_SECONDS * task.attempts, use_attempt=True)
        await self.handlers[task.kind].give_up(claim, task.setback)


async def hand_back_all(store: Store) -> None:
    """For a process that knows that it is the only worker: the claims it finds at its start are a dead one's."""
    async with store.database.read() as session:
        orphans = (await session.scalars(select(Task).where(Task.claim.is_not(None)))).all()
    for orphan in orphans:
        async with locked(store, orphan.document_id, None) as change:
            await tasks.hand_back(change, await change.session.get_one(Task, orphan.id), delay=0, use_attempt=False)
