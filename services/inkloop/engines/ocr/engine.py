"""Reads a page with an OCR service.

A service that answers later gives an operation's id. That is stored with the charge, like a cached reply. The task is
then handed back, so no worker waits, and whichever worker has it next polls instead of paying again.
"""

import asyncio
import time

from sqlalchemy import delete

from inkloop import documents
from inkloop.core import geometry
from inkloop.core.errors import InkloopError
from inkloop.core.failures import CallFailed, FailureKind
from inkloop.core.presets.steps import Status
from inkloop.core.reading import Transcript
from inkloop.core.text import placing
from inkloop.engines import prices
from inkloop.engines.engine import Job, Result
from inkloop.engines.ocr.service import OcrService, Operation, Recognised
from inkloop.engines.paid import Paid, PaidCalls
from inkloop.engines.pictures import prepare
from inkloop.store import images, keys
from inkloop.store.blobs import get_model, put_model
from inkloop.store.tables import CachedReply, new_id
from inkloop.tasks.worker import Postponed

PENDING = "pending"
POLL_AFTER_TROUBLE_SECONDS = 5


class OcrEngine:
    def __init__(self, calls: PaidCalls) -> None:
        self.calls, self.store = calls, calls.store

    async def read(self, job: Job) -> Result:
        async with self.calls.connected(job) as service:
            key = self.calls.key_of(job.page.image_hash)
            known = await self.calls.cached(job, key)
            if known and known.finish != PENDING:
                return _result(job, await get_model(self.store.blobs, known.blob_key, Transcript), cached=True)
            if known:
                return _result(job, await self._poll(job, service, known), seconds=time.time() - known.created_at)
            master = await images.get(self.store.blobs, job.document, job.page.image_hash)
            jpeg = (await asyncio.to_thread(prepare, master, service.settings)).jpeg
            price = prices.page_cost(service.settings)
            answer = await self.calls.pay(job, price, lambda: self._submit(job, service, key, jpeg, price))
        if isinstance(answer, Operation):
            raise Postponed(answer.retry_after)
        return _result(job, answer)

    async def _submit(
        self, job: Job, service: OcrService, key: str, jpeg: bytes, price: int
    ) -> Paid[Operation | Transcript]:
        answer = await service.submit(jpeg)
        if isinstance(answer, Operation):
            return Paid(answer, "submitted", price, self.calls.reply(job, key, text=answer.id, finish=PENDING))
        transcript, reply = await self._keep(job, key, answer)
        return Paid(transcript, "read" if transcript.lines else "blank", price, reply)

    async def _poll(self, job: Job, service: OcrService, pending: CachedReply) -> Transcript:
        limit, wait = job.due.step.timeout_seconds or service.settings.timeout_seconds, POLL_AFTER_TROUBLE_SECONDS
        try:
            answer = await service.poll(pending.text)
        except CallFailed as failure:
            if failure.kind == FailureKind.UNUSABLE:
                raise
            if failure.kind == FailureKind.REJECTED:
                await self._replace(job, pending, None)
                raise InkloopError(failure.reason) from None
            raise Postponed(failure.retry_after or wait) from None  # the operation is paid for, so it is kept
        if isinstance(answer, Recognised):
            transcript, reply = await self._keep(job, pending.key, answer)
            await self._replace(job, pending, reply)
            return transcript
        if time.time() > pending.created_at + limit:
            await self._replace(job, pending, None)
            raise InkloopError(f"{self.calls.name} did not finish in {limit:g} seconds.")
        raise Postponed(answer.retry_after)

    async def _keep(self, job: Job, key: str, answer: Recognised) -> tuple[Transcript, CachedReply]:
        page, blob_key = job.page, keys.reply(job.document, new_id())
        onto_master = geometry.scale(page.width / answer.width, page.height / answer.height)
        transcript = geometry.moved(Transcript(lines=answer.lines), onto_master, page.width, page.height)
        await put_model(self.store.blobs, blob_key, transcript)
        return transcript, self.calls.reply(job, key, finish="stop", blob_key=blob_key)

    async def _replace(self, job: Job, pending: CachedReply, reply: CachedReply | None) -> None:
        async with documents.change(self.store, job.document.id, job.document.workspace) as change:
            await change.session.execute(delete(CachedReply).filter_by(id=pending.id))
            change.session.add_all(filter(None, [reply]))


def _result(job: Job, transcript: Transcript, *, cached: bool = False, seconds: float | None = None) -> Result:
    if not transcript.text.strip():
        if job.draft and job.draft.text.strip() and job.draft.sees_writing:
            return Result(Status.FAILED, reason="The service found no text, and the local engine does.", cached=cached)
        return Result(Status.BLANK, cached=cached, seconds=seconds)
    if job.draft and not any(line.polygon for line in transcript.lines):
        transcript = transcript.laid_out(placing.place(transcript.lines, job.draft, tables=False))
    return Result(Status.DONE, transcript, cached=cached, seconds=seconds)
