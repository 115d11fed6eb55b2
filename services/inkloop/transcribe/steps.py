"""Runs one step of a page. Its result is a blob, and only the reference is recorded."""

import time

from inkloop.core import steps
from inkloop.core.reading import Transcript
from inkloop.core.steps import Status
from inkloop.store import keys, presets, tasks
from inkloop.store.blobs import MissingBlob, get_model, put_model
from inkloop.store.store import Change, Store, get_document
from inkloop.store.tables import StepResult, Task
from inkloop.store.tasks import Claim
from inkloop.store.worker import Postponed
from inkloop.transcribe import runs
from inkloop.transcribe.engines.engine import Job
from inkloop.transcribe.engines.registry import Engines


class RunStep:
    def __init__(self, store: Store, engines: Engines) -> None:
        self.store, self.engines = store, engines

    async def run(self, claim: Claim) -> None:
        job, engine = await self._job(claim), await self.engines.get(claim.task.engine)
        started = time.monotonic()
        try:
            outcome = await engine.read(job)
        except MissingBlob:
            await self._postpone_if_refitted(claim)
            raise
        result = StepResult(status=outcome.status, reason=outcome.reason)
        result.seconds = None if outcome.cached else time.monotonic() - started
        if outcome.transcript:
            result.blob_key = keys.step_result(claim.document, claim.task.claim)
            await put_model(self.store.blobs, result.blob_key, outcome.transcript)
        async with tasks.holding(self.store, claim) as (change, task):
            change.document.cache_hits += outcome.cached
            await runs.record(change, task, result, outcome.transcript)

    async def give_up(self, change: Change, task: Task, reason: str) -> None:
        await runs.record(change, task, StepResult(status=Status.FAILED, reason=reason), None)

    async def _job(self, claim: Claim) -> Job:
        page = claim.page
        assert page
        async with self.store.database.read() as session:
            preset = await presets.of_document(session, claim.document)
            draft = steps.plan(preset, claim.document.engine)[claim.task.subject].draft
            result = await session.get(StepResult, (page.id, page.run, draft, 0)) if draft else None
        hint = await get_model(self.store.blobs, result.blob_key, Transcript) if result and result.blob_key else None
        return Job(claim.document, page, preset, hint)

    async def _postpone_if_refitted(self, claim: Claim) -> None:
        """A refit deletes the hand that it replaces."""
        async with self.store.database.read() as session:
            if (await get_document(session, claim.document.id, None)).hand_key != claim.document.hand_key:
                raise Postponed(0)
