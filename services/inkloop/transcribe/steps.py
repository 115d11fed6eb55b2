"""Runs one step of a page. Its result is a blob, and only the reference is recorded."""

import time
from collections.abc import Mapping

from sqlalchemy import delete

from inkloop.core import window
from inkloop.core.errors import BadInput
from inkloop.core.states import Progress
from inkloop.core.text import page_text
from inkloop.store import keys, presets, schedule, tasks
from inkloop.store.blobs import MissingBlob, put_model
from inkloop.store.store import Change, Store, get_document
from inkloop.store.tables import Page, Reading, StepResult, Task, new_id
from inkloop.store.tasks import Claim
from inkloop.store.worker import Postponed
from inkloop.transcribe.engines.engine import Engine


class RunStep:
    def __init__(self, store: Store, engines: Mapping[str, Engine]) -> None:
        self.store, self.engines = store, engines

    async def run(self, claim: Claim) -> None:
        document, page = claim.document, claim.page
        assert page
        async with self.store.database.read() as session:
            step = (await presets.of_document(session, document)).steps[claim.task.subject]
        engine = step.engine or document.engine
        if engine not in self.engines:
            raise BadInput(f"The server has no engine {engine!r}. Configure it, then read the page again.")
        started = time.monotonic()
        try:
            transcript = await self.engines[engine].read(document, page)
        except MissingBlob:
            await self._postpone_if_refitted(claim)
            raise
        seconds = time.monotonic() - started
        reading = Reading(
            id=new_id(),
            page_id=page.id,
            run=page.run,
            text=page_text(transcript.text),
            blob_key=keys.step_result(document, claim.task.claim),
            engine=engine,
            image_hash=page.image_hash,
            preset_hash=document.preset_hash,
            generation=page.generation,
        )
        await put_model(self.store.blobs, reading.blob_key, transcript)

        async with tasks.holding(self.store, claim) as (change, task):
            page = await change.session.get_one(Page, page.id)
            if page.reading_id is None:  # later readings are only decodes
                change.document.read_times = window.with_measurement(change.document.read_times, seconds)
            await _drop_if_unseen(change, page)
            change.session.add(reading)
            page.reading_id = reading.id
            await _end_run(change, task, page, "done", reading.blob_key)

    async def give_up(self, change: Change, task: Task, reason: str) -> None:
        page = await change.session.get_one(Page, task.page_id)
        page.failure = reason
        await _end_run(change, task, page, "failed", None)

    async def _postpone_if_refitted(self, claim: Claim) -> None:
        """A refit deletes the hand that it replaces."""
        async with self.store.database.read() as session:
            if (await get_document(session, claim.document.id, None)).hand_key != claim.document.hand_key:
                raise Postponed(0)


async def _drop_if_unseen(change: Change, page: Page) -> None:
    superseded = await change.session.get_one(Reading, page.reading_id) if page.reading_id else None
    if superseded and superseded.seen_at is None:
        await change.session.delete(superseded)
        await change.session.execute(delete(StepResult).filter_by(page_id=page.id, run=superseded.run))
        change.blobs_to_delete.append(superseded.blob_key)


async def _end_run(change: Change, task: Task, page: Page, status: str, blob_key: str | None) -> None:
    change.session.add(StepResult(page_id=page.id, run=page.run, step=task.subject, status=status, blob_key=blob_key))
    page.progress = Progress.TRANSCRIBED if page.reading_id else Progress.FAILED
    await tasks.finish(change, task)
    await schedule.advance(change)
