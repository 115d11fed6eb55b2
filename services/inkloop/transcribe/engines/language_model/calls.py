"""One paid call: look in the cache, reserve, ask, then settle and cache in one transaction.

From its reservation on, a call runs as an asyncio task of its own. If its page's claim is lost, it still ends, is
charged and is cached, so whoever has the page next gets it for nothing.
"""

import asyncio
import json
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import NoReturn

from sqlalchemy import select

from inkloop.config import Config
from inkloop.core.errors import BadInput, InkloopError, NotFound, Unavailable
from inkloop.core.prompt import Prompt
from inkloop.core.replies import Judgement, Reply
from inkloop.core.states import Stop
from inkloop.providers import catalogue, images, prices
from inkloop.providers.failures import CallFailed, Trouble
from inkloop.providers.images import Picture
from inkloop.providers.model import LanguageModel
from inkloop.providers.prices import Usage
from inkloop.store import charges, engines, keys
from inkloop.store.store import Store
from inkloop.store.tables import CachedReply, Charge, Document, Page
from inkloop.store.worker import Postponed
from inkloop.transcribe.engines.engine import Job

WAIT_FOR_RESERVATIONS_SECONDS = 0.3
SETTLE_SECONDS = 30  # how long a reply is held on to while the database is away

Judge = Callable[[Reply], Judgement]


@dataclass(frozen=True)
class Answer:
    reply: Reply
    judgement: Judgement
    cached: bool


class Calls:
    def __init__(self, store: Store, config: Config, name: str) -> None:
        self.store, self.config, self.name = store, config, name
        self.model: LanguageModel | None = None
        self.connecting = asyncio.Lock()
        self.under_way: set[asyncio.Task[Answer]] = set()

    async def answer(self, job: Job, prompt: Prompt, judge: Judge) -> Answer:
        try:
            model = await self._connected()
            identity = model.settings.model_dump(include={"provider", "model", "url", "parameters", "image_pixels"})
            key = prompt.cache_key(job.document.preset_hash, json.dumps(identity, sort_keys=True))
            if reply := await self._cached(job, key):
                return Answer(reply, judge(reply), cached=True)
            pictures = {image.hash: await self._picture(job, image.hash, model) for image in prompt.images}
            call = asyncio.create_task(self._pay_and_ask(job, model, prompt, pictures, key, judge))
            self.under_way.add(call)
            call.add_done_callback(self._forget)
            return await asyncio.shield(call)
        except CallFailed as failure:
            await self._act_on(job, failure)

    async def aclose(self) -> None:
        """A call that is cut off here stays charged at its worst case."""
        for call in self.under_way:
            call.cancel()
        await asyncio.gather(*self.under_way, return_exceptions=True)
        if self.model:
            await self.model.aclose()

    def _forget(self, call: asyncio.Task[Answer]) -> None:
        self.under_way.discard(call)
        if not call.cancelled():
            call.exception()  # nobody may be waiting for it any longer

    async def _connected(self) -> LanguageModel:
        async with self.connecting:
            self.model = self.model or await asyncio.to_thread(catalogue.connect, self.config, self.name)
        return self.model

    async def _cached(self, job: Job, key: str) -> Reply | None:
        """A person's request to read a page again passes over every reply from before it."""
        query = select(CachedReply).join(Document).where(CachedReply.key == key)
        query = query.where(Document.workspace == job.document.workspace)
        if job.page.insisted:
            query = query.where(Document.id == job.document.id, CachedReply.created_at >= job.page.queued_at)
        async with self.store.database.read() as session:
            found = await session.scalar(query.order_by(CachedReply.created_at.desc()).limit(1))
        return Reply(json.loads(found.text), found.finish) if found else None

    async def _picture(self, job: Job, image_hash: str, model: LanguageModel) -> Picture:
        master = await self.store.blobs.get(keys.image(job.document, image_hash))
        return await asyncio.to_thread(images.prepare, master, model.settings)

    async def _pay_and_ask(
        self, job: Job, model: LanguageModel, prompt: Prompt, pictures: dict[str, Picture], key: str, judge: Judge
    ) -> Answer:
        charge_id = await self._reserve(job, model.worst_case(prompt, pictures), model.settings.timeout_seconds)
        try:
            reply, usage = await model.ask(prompt, pictures)
        except CallFailed as failure:
            if failure.trouble in (Trouble.RATE_LIMITED, Trouble.DOWN, Trouble.SERVER_ERROR):
                # Before anything else, so that no other call starts.
                failure.retry_after = await engines.hold(
                    self.store.database, self.name, failure.reason, failure.retry_after
                )
            await self._settle(job, charge_id, failure.trouble, None if failure.maybe_billed else Usage(), None)
            raise
        judgement = await asyncio.to_thread(judge, reply)
        cached = CachedReply(document_id=job.document.id, key=key, text=json.dumps(reply.text), finish=reply.finish)
        await self._settle(job, charge_id, judgement.outcome, usage, cached)
        return Answer(reply, judgement, cached=False)

    async def _reserve(self, job: Job, worst_case: int, seconds: float) -> str:
        async with self.store.change(job.document.id, job.document.workspace) as change:
            # If verified text has been taken back since the claim, the prompt may hold it.
            stale = change.document.retractions != job.document.retractions
            if change.document.stop or stale or self.name in await engines.held(change.session):
                raise Postponed(0)
            charge_id = await charges.reserve(change, job.page.id, self.name, worst_case, seconds + SETTLE_SECONDS)
        if charge_id is None:
            raise Postponed(WAIT_FOR_RESERVATIONS_SECONDS)
        return charge_id

    async def _settle(
        self, job: Job, charge_id: str, outcome: str, usage: Usage | None, cached: CachedReply | None
    ) -> None:
        assert self.model
        micros, deadline = prices.cost(self.model.settings, usage) if usage else None, time.monotonic() + SETTLE_SECONDS
        while True:
            try:
                with suppress(NotFound):  # the document was deleted, and its charges with it
                    async with self.store.change(job.document.id, job.document.workspace) as change:
                        charge = await charges.settle(change, charge_id, outcome, micros)
                        if usage:
                            charge.input_tokens, charge.output_tokens = usage.input_tokens, usage.output_tokens
                            charge.cached_tokens = usage.cache_read_tokens
                        if cached:
                            await change.session.merge(cached)
                return
            except Unavailable:
                if time.monotonic() > deadline:
                    raise
                await asyncio.sleep(1)

    async def _act_on(self, job: Job, failure: CallFailed) -> NoReturn:
        match failure.trouble:
            case Trouble.UNUSABLE:
                async with self.store.change(job.document.id, job.document.workspace) as change:
                    change.document.stop, change.document.reason = Stop.PAUSED, failure.reason
                raise Postponed(0)
            case Trouble.REJECTED:
                raise BadInput(failure.reason)
            case Trouble.TIMED_OUT:
                raise InkloopError(failure.reason)
            case Trouble.SERVER_ERROR:
                if await self._fails_only_for(job.page):
                    raise InkloopError(failure.reason)
                raise Postponed((failure.retry_after or 0) + 2)  # so that another page tries first
        raise Postponed(0)

    async def _fails_only_for(self, page: Page) -> bool:
        """It has failed for this page before, and has answered for another since then."""
        of_engine = select(Charge).where(Charge.document_id == page.document_id, Charge.engine == self.name)
        errors = of_engine.where(Charge.page_id == page.id, Charge.outcome == Trouble.SERVER_ERROR)
        async with self.store.database.read() as session:
            first = await session.scalar(
                errors.where(Charge.created_at >= page.queued_at).order_by(Charge.created_at).limit(1)
            )
            if first is None:
                return False
            answered = of_engine.where(Charge.created_at > first.created_at, Charge.output_tokens > 0)
            return await session.scalar(answered.limit(1)) is not None
