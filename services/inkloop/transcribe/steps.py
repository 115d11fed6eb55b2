"""Runs one step of a page. Its inputs and its result are blobs, and only references are recorded."""

import asyncio
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass

from inkloop import documents
from inkloop.core.errors import BadInput, InkloopError
from inkloop.core.finishing.doubt import outputs_of
from inkloop.core.presets.steps import Due, Key, Status
from inkloop.core.reading import Transcript
from inkloop.documents import hands, runs, texts
from inkloop.documents.runs import CLOSING, Results, Run
from inkloop.engines.engine import Job, Result
from inkloop.engines.local.engine import LearningLost
from inkloop.runtime import running_time
from inkloop.store import keys
from inkloop.store.blobs import Blobs, get_model, put_model
from inkloop.store.store import Store
from inkloop.store.tables import StepResult
from inkloop.tasks.batches import Batches
from inkloop.tasks.tasks import Claim, ClaimLost
from inkloop.tasks.worker import Postponed
from inkloop.transcribe.runs import Finished, abandon, record, wanted_at_end
from inkloop.transcribe.step_dispatch import StepDispatch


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


@dataclass(frozen=True)
class Done:
    claim: Claim
    result: StepResult | None
    in_hand: Mapping[Key, Transcript]
    cached: bool = False


class RunStep:
    """The steps of one document that begin or end together share a transaction."""

    def __init__(self, store: Store, kinds: StepDispatch) -> None:
        self.store, self.kinds = store, kinds
        self.loading, self.committing = Batches(self._load), Batches(self._commit)

    async def run(self, claim: Claim) -> None:
        run, earlier = await self.loading.submit(claim.document.id, claim)
        key, progress = (claim.task.subject, claim.task.item), run.progress(earlier.results)
        if key == CLOSING:
            done = Done(claim, None, {wanted: await earlier.get(wanted)} if (wanted := wanted_at_end(progress)) else {})
        elif due := next((due for due in progress.due if due.key == key), None):
            since = run.page.queued_at if run.page.insisted and not run.follow_up else None
            started, outcome = time.monotonic(), await self._perform(claim, due, earlier, since)
            result = await self._keep(claim, outcome, time.monotonic() - started)
            done = Done(claim, result, {key: outcome.transcript} if outcome.transcript else {}, outcome.cached)
        else:
            done = Done(
                claim, StepResult(status=Status.SKIPPED, seconds=0, outputs={}), {}
            )  # the page has been moved since
        if not await self.committing.submit(claim.document.id, done):
            raise ClaimLost

    async def give_up(self, claim: Claim, reason: str) -> None:
        async with documents.holding(self.store, claim) as (change, task):
            if task.subject != CLOSING[0]:
                with suppress(BadInput):  # the preset does not match its hash
                    failed = StepResult(status=Status.FAILED, reason=reason, seconds=0, outputs={})
                    return await record(change, [Finished(task, failed, {})])
            await abandon(change, task, reason)

    async def aclose(self) -> None:
        await asyncio.gather(self.loading.aclose(), self.committing.aclose())

    async def _load(self, claims: Sequence[Claim]) -> list[tuple[Run, Earlier]]:
        async with self.store.database.read() as session:
            found = await runs.of_pages(
                session, claims[0].document, [(claim.page, claim.task.kind) for claim in claims if claim.page]
            )
            verified = [
                (await texts.of_page(session, run.page)).as_transcript() if run.follow_up else None for run in found
            ]
            each = zip(found, await runs.results_of(session, found), verified, strict=True)
            return [(run, Earlier(self.store.blobs, results, text)) for run, results, text in each]

    async def _commit(self, done: Sequence[Done]) -> list[bool]:
        """Whether each claim still stood."""
        async with documents.holding_any(self.store, [step.claim for step in done]) as (change, held):
            standing = [step for step in done if step.claim.task.claim in held]
            change.document.cache_hits += sum(step.cached for step in standing)
            await record(
                change, [Finished(held[step.claim.task.claim], step.result, step.in_hand) for step in standing]
            )
        return [step.claim.task.claim in held for step in done]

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
            async with running_time.timeout(due.step.timeout_seconds):
                return await self.kinds.perform(job)
        except TimeoutError:
            raise InkloopError(f"The step took more than {due.step.timeout_seconds or 0:g} seconds.") from None
        except LearningLost:
            await self._wait_for_refit(claim)
            raise Postponed(0) from None

    async def _keep(self, claim: Claim, outcome: Result, seconds: float) -> StepResult:
        result = StepResult(status=outcome.status, reason=outcome.reason, outputs={})
        result.seconds = None if outcome.cached else round(outcome.seconds or seconds, 3)
        if outcome.transcript:
            result.keep(outcome.outputs or outputs_of(outcome.transcript))
            result.blob_key = keys.step_result(claim.document, claim.task.claim)
            await put_model(self.store.blobs, result.blob_key, outcome.transcript)
        return result

    async def _wait_for_refit(self, claim: Claim) -> None:
        """Unless a refit has just replaced the hand, which is why it is gone."""
        async with documents.holding(self.store, claim) as (change, task):
            if change.document.hand_key == claim.document.hand_key:
                hands.learn_again(change)
            task.needs_generation = change.document.generation
