"""Runs one step of a page. Its inputs and its result are blobs, and only references are recorded."""

import asyncio
import time
from dataclasses import dataclass

from inkloop.core.errors import BadInput, InkloopError
from inkloop.core.finishing.doubt import outputs_of
from inkloop.core.reading import Transcript
from inkloop.core.steps import Due, Key, Status
from inkloop.store import keys, runs, tasks, texts
from inkloop.store.blobs import Blobs, MissingBlob, get_model, put_model
from inkloop.store.runs import CLOSING, Results
from inkloop.store.store import Change, Store, get_document
from inkloop.store.tables import StepResult, Task
from inkloop.store.tasks import Claim
from inkloop.store.worker import Postponed
from inkloop.transcribe.engines.engine import Job, Result
from inkloop.transcribe.kinds import Kinds
from inkloop.transcribe.runs import InHand, abandon, record, wanted_at_end


@dataclass(frozen=True)
class Earlier:
    """The results that a run has so far."""

    blobs: Blobs
    results: Results
    verified: Transcript | None  # the gate's, which is no blob

    async def get(self, key: Key) -> Transcript:
        if blob_key := self.results[key].blob_key:
            return await get_model(self.blobs, blob_key, Transcript)
        assert self.verified
        return self.verified


class RunStep:
    def __init__(self, store: Store, kinds: Kinds) -> None:
        self.store, self.kinds = store, kinds

    async def run(self, claim: Claim) -> None:
        assert claim.page
        async with self.store.database.read() as session:
            run = await runs.of_page(session, claim.document, claim.page, claim.task.kind)
            verified = (await texts.of_page(session, claim.page)).as_transcript() if run.follow_up else None
            earlier = Earlier(self.store.blobs, await run.results(session), verified)
        key, progress = (claim.task.subject, claim.task.item), run.progress(earlier.results)

        result, in_hand, cached = None, None, False
        if key == CLOSING:
            in_hand = InHand(wanted, await earlier.get(wanted)) if (wanted := wanted_at_end(progress)) else None
        elif due := next((it for it in progress.due if it.key == key), None):
            since = claim.page.queued_at if claim.page.insisted and not run.follow_up else None
            started, outcome = time.monotonic(), await self._perform(claim, due, earlier, since)
            result, cached = await self._keep(claim, outcome, time.monotonic() - started), outcome.cached
            in_hand = InHand(key, outcome.transcript) if outcome.transcript else None
        else:
            result = StepResult(status=Status.SKIPPED, seconds=0, outputs={})  # the page has been moved since
        async with tasks.holding(self.store, claim) as (change, task):
            change.document.cache_hits += cached
            await record(change, task, result, in_hand)

    async def give_up(self, change: Change, task: Task, reason: str) -> None:
        if task.subject == CLOSING[0]:
            return await abandon(change, task, reason)
        await record(change, task, StepResult(status=Status.FAILED, reason=reason, seconds=0, outputs={}), None)

    async def _perform(self, claim: Claim, due: Due, earlier: Earlier, fresh_since: float | None) -> Result:
        assert claim.page
        if due.fault:
            raise BadInput(due.fault)
        job = Job(
            document=claim.document,
            page=claim.page,
            due=due,
            draft=await earlier.get(due.draft) if due.draft else None,
            inputs=[await earlier.get(key) for key in due.inputs if due.step.uses != "read"],
            items={
                earlier.results[key].blob_key or "": await earlier.get(key)
                for key in due.items
                if due.step.uses == "join"
            },
            fresh_since=fresh_since,
        )
        try:
            async with asyncio.timeout(due.step.timeout_seconds):
                return await self.kinds.perform(job)
        except TimeoutError:
            raise InkloopError(f"The step took more than {due.step.timeout_seconds or 0:g} seconds.") from None
        except MissingBlob:
            await self._postpone_if_refitted(claim)
            raise

    async def _keep(self, claim: Claim, outcome: Result, seconds: float) -> StepResult:
        result = StepResult(status=outcome.status, reason=outcome.reason, outputs={})
        result.seconds = None if outcome.cached else round(outcome.seconds or seconds, 3)
        if outcome.transcript:
            result.keep(outcome.outputs or outputs_of(outcome.transcript))
            result.blob_key = keys.step_result(claim.document, claim.task.claim)
            await put_model(self.store.blobs, result.blob_key, outcome.transcript)
        return result

    async def _postpone_if_refitted(self, claim: Claim) -> None:
        """A refit deletes the hand that it replaces."""
        async with self.store.database.read() as session:
            if (await get_document(session, claim.document.id, None)).hand_key != claim.document.hand_key:
                raise Postponed(0)
