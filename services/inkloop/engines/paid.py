"""One paid call: look in the cache, reserve, ask, then settle and cache in one transaction.

From its reservation on, a call runs as an asyncio task of its own. If its page's claim is lost, it still ends, is
charged and is cached, so whoever has the page next gets it for nothing.
"""

import asyncio
import hashlib
import json
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, field
from typing import Any, Generic, TypeVar

from sqlalchemy import select

from inkloop import documents
from inkloop.config import Config
from inkloop.core.errors import NotFound, Unavailable
from inkloop.core.failures import CallFailed
from inkloop.documents import charges
from inkloop.engines import setbacks
from inkloop.engines.engine import Job
from inkloop.engines.prices import Usage
from inkloop.store.store import Store
from inkloop.store.tables import CachedReply, Document, new_id
from inkloop.tasks import engine_holds
from inkloop.tasks.worker import Postponed

WAIT_FOR_RESERVATIONS_SECONDS = 0.3
SETTLE_SECONDS = 30  # how long a reply is held on to while the database is away

T = TypeVar("T")


@dataclass(frozen=True)
class Paid(Generic[T]):
    value: T
    outcome: str
    micros: int | None  # None when the cost is unknown
    reply: CachedReply | None = None
    usage: Usage = field(default_factory=Usage)


class PaidCalls:
    def __init__(self, store: Store, config: Config, name: str, connect: Callable[[], Any]) -> None:
        self.store, self.config, self.name, self.connect = store, config, name, connect
        self.client: Any = None
        self.connecting = asyncio.Lock()
        self.under_way: set[asyncio.Task[Any]] = set()

    @asynccontextmanager
    async def connected(self, job: Job) -> AsyncIterator[Any]:
        """Yields the provider's client. A call that fails inside has the consequences of its kind."""
        try:
            async with self.connecting:
                self.client = self.client or await asyncio.to_thread(self.connect)
            yield self.client
        except CallFailed as failure:
            await setbacks.act_on(self.store, self.name, job, failure)

    def key_of(self, *request: object) -> str:
        identity = self.client.settings.model_dump(include={"provider", "model", "url", "parameters", "image_pixels"})
        return hashlib.sha256(json.dumps([request, identity], sort_keys=True).encode()).hexdigest()

    def reply(self, job: Job, key: str, **content: str) -> CachedReply:
        return CachedReply(id=new_id(), document_id=job.document.id, key=key, preset_hash=job.due.scope.hash, **content)

    async def cached(self, job: Job, key: str) -> CachedReply | None:
        """A benchmark pays for its own replies, unless it replays another's."""
        document, query = job.document, select(CachedReply).join(Document).where(CachedReply.key == key)
        if job.fresh_since:
            query = query.where(Document.id == document.id, CachedReply.created_at >= job.fresh_since)
        elif document.benchmark_id:
            query = query.where((Document.id == document.id) | Document.benchmark_id.in_(document.replays))
            query = query.order_by(Document.title != document.title)
        else:
            query = query.where(Document.workspace == document.workspace, Document.benchmark_id.is_(None))
            query = query.where(CachedReply.preset_hash == job.due.scope.hash)
        async with self.store.database.read() as session:
            return await session.scalar(query.order_by(CachedReply.created_at.desc()).limit(1))

    async def pay(self, job: Job, worst_case: int, ask: Callable[[], Awaitable[Paid[T]]]) -> T:
        call = asyncio.create_task(self._reserve_and_ask(job, worst_case, ask))
        self.under_way.add(call)
        call.add_done_callback(self._forget)
        return await asyncio.shield(call)

    async def aclose(self) -> None:
        """A call that is cut off here stays charged at its worst case."""
        for call in self.under_way:
            call.cancel()
        await asyncio.gather(*self.under_way, return_exceptions=True)
        if self.client:
            await self.client.aclose()

    def _forget(self, call: asyncio.Task[Any]) -> None:
        self.under_way.discard(call)
        if not call.cancelled():
            call.exception()  # nobody may be waiting for it any longer

    async def _reserve_and_ask(self, job: Job, worst_case: int, ask: Callable[[], Awaitable[Paid[T]]]) -> T:
        charge_id = await self._reserve(job, worst_case, self.client.settings.timeout_seconds)
        try:
            paid = await ask()
        except CallFailed as failure:
            await setbacks.hold_engine(self.store, self.name, job.page, failure)  # first, so that no other call starts
            await self._settle(job, charge_id, Paid(None, failure.kind, None if failure.maybe_billed else 0))
            raise
        await self._settle(job, charge_id, paid)
        return paid.value

    async def _reserve(self, job: Job, worst_case: int, seconds: float) -> str:
        """The change commits even if the call may not start, or the next claim would be just as far behind."""
        async with documents.change(self.store, job.document.id, job.document.workspace) as change:
            # If verified text has been taken back since the claim, the prompt may hold it.
            stale = change.document.retractions != job.document.retractions
            may_start = not (change.document.stop or stale or self.name in await engine_holds.held(change.session))
            if may_start:
                charge_id = await charges.reserve(change, job.page.id, self.name, worst_case, seconds + SETTLE_SECONDS)
        if not may_start:
            raise Postponed(0)
        if charge_id is None:
            raise Postponed(WAIT_FOR_RESERVATIONS_SECONDS)
        return charge_id

    async def _settle(self, job: Job, charge_id: str, paid: Paid[Any]) -> None:
        deadline, usage = time.monotonic() + SETTLE_SECONDS, paid.usage
        while True:
            try:
                with suppress(NotFound):  # the document was deleted, and its charges with it
                    async with documents.change(self.store, job.document.id, None) as change:
                        if change.document.deleted:
                            return
                        charge = await charges.settle(change, charge_id, paid.outcome, paid.micros)
                        charge.input_tokens, charge.output_tokens = usage.input_tokens, usage.output_tokens
                        charge.cached_tokens = usage.cache_read_tokens
                        if paid.reply:
                            await change.session.merge(paid.reply)
                return
            except Unavailable:
                if time.monotonic() > deadline:
                    raise
                await asyncio.sleep(1)
