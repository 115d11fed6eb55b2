"""Records a step's result, and what follows from it."""

from dataclasses import dataclass

from sqlalchemy import delete, select

from inkloop.core import window
from inkloop.core.errors import BadInput
from inkloop.core.reading import Transcript
from inkloop.core.states import Progress
from inkloop.core.steps import Key, Status
from inkloop.core.steps import Progress as StepsProgress
from inkloop.core.text import page_text
from inkloop.store import runs, schedule, search_index, tasks
from inkloop.store.runs import CLOSING, FOLLOW_UP, Results, Run
from inkloop.store.store import Change
from inkloop.store.tables import FollowUp, LexiconWord, Page, Reading, Revision, StepResult, Task, new_id


@dataclass(frozen=True)
class InHand:
    """A result's content. No blob can be fetched inside a transaction."""

    key: Key
    transcript: Transcript


async def record(change: Change, task: Task, result: StepResult | None, in_hand: InHand | None) -> None:
    """`result` is None for the closing task."""
    session, page = change.session, await change.session.get_one(Page, task.page_id)
    await tasks.finish(change, task)
    try:
        run = await runs.of_page(session, change.document, page, task.kind)
    except BadInput as error:
        return await abandon(change, task, str(error))
    if result:
        result.page_id, result.run, result.step, result.item = page.id, run.number, task.subject, task.item
        session.add(result)

    others = (await session.scalars(select(Task).filter_by(page_id=page.id, kind=task.kind))).all()
    if not any(other.subject == task.subject for other in others):  # nothing follows from one item among many
        progress = run.progress(results := await run.results(session))
        wanted = wanted_at_end(progress)
        if not (progress.due or others) and (wanted is None or (in_hand and in_hand.key == wanted)):
            await _end(change, run, progress, results, in_hand.transcript if in_hand and wanted else None)
            return await schedule.advance(change)
        if progress.due or not others:
            run.queue(change, progress, {(other.subject, other.item) for other in others})
    if not run.follow_up:
        page.progress = Progress.TRANSCRIBING if any(other.claim for other in others) else Progress.QUEUED
        if page.verdict and not page.insisted:
            await schedule.cancel_queued(change, page)


async def abandon(change: Change, task: Task, reason: str) -> None:
    """Ends a run that cannot go on."""
    page = await change.session.get_one(Page, task.page_id)
    if task.kind == "follow-up":
        (await change.session.get_one(FollowUp, page.id)).failure = reason
    else:
        page.failure, page.progress = reason, Progress.TRANSCRIBED if page.reading_id else Progress.FAILED
        page.generation = change.document.generation  # or it would be read again at once
    await change.session.execute(delete(Task).filter_by(page_id=page.id, kind=task.kind))
    await tasks.finish(change, task)
    await schedule.advance(change)


def wanted_at_end(progress: StepsProgress) -> Key | None:
    return progress.outcome.result if progress.outcome and progress.outcome.status == Status.DONE else None


async def _end(change: Change, run: Run, progress: StepsProgress, results: Results, found: Transcript | None) -> None:
    page, document, outcome = run.page, change.document, progress.outcome
    failed = [(path, progress.ended[path].result or CLOSING) for path in progress.failures]
    failures = " ".join(f"Step {path} failed: {results[key].reason}" for path, key in failed)
    if run.follow_up:
        run.follow_up.failure = failures
        if found:
            run.follow_up.records, run.follow_up.layers = found.records, found.layers
        return

    result = results[outcome.result] if outcome and outcome.result else None
    page.failure = result.reason if result else "The preset's conditions let no step read this page."
    if result and found:
        times = [it.seconds for it in results.values()]
        if page.reading_id is None and None not in times:  # a later reading may be only a decode
            document.read_times = window.with_measurement(document.read_times, sum(filter(None, times)))
        change.session.add(reading := _reading(page, result, found, failures))
        page.reading_id, page.outdated = reading.id, await _saw_a_struck_word(change, reading)
        page.first_in_review = found.first_in_review
        await search_index.update(change, page)
    else:  # or a page that keeps its old reading would be read again at once
        page.generation = document.learned_generation
    without_reading = Progress.BLANK if result and result.status == Status.BLANK else Progress.FAILED
    page.progress = Progress.TRANSCRIBED if page.reading_id else without_reading
    if page.run > 1:
        await _drop_unseen_runs(change, page)


def _reading(page: Page, result: StepResult, transcript: Transcript, failures: str) -> Reading:
    return Reading(
        id=new_id(),
        page_id=page.id,
        run=page.run,
        step=result.step,
        text=page_text(transcript.text),
        records=transcript.records,
        layers=transcript.layers,
        warning=f"{transcript.warning} {failures}".strip(),
        blob_key=result.blob_key,
        engine=transcript.engine,
        image_hash=page.image_hash,
        preset_hash=page.preset_hash,
        context_hash=transcript.shown.context_hash if transcript.shown else "",
        lexicon="".join(f"\n{word}\n" for word in transcript.shown.lexicon) if transcript.shown else "",
        generation=page.generation,
    )


async def _saw_a_struck_word(change: Change, reading: Reading) -> bool:
    """One that was struck while the page was being read."""
    if not reading.lexicon:
        return False
    struck = await change.session.scalars(
        select(LexiconWord.word).filter_by(document_id=change.document.id, struck=True)
    )
    return any(f"\n{word}\n" in reading.lexicon for word in struck)


async def _drop_unseen_runs(change: Change, page: Page) -> None:
    kept = select(Reading.run).where(Reading.page_id == page.id)
    kept = kept.where(Reading.seen_at.is_not(None) | (Reading.id == page.reading_id))
    corrected = select(Reading.run).join(Revision, Revision.reading_id == Reading.id).where(Revision.page_id == page.id)
    numbers = [FOLLOW_UP, page.run, *await change.session.scalars(kept.union(corrected))]
    dropped = delete(StepResult).where(StepResult.page_id == page.id, StepResult.run.not_in(numbers))
    change.blobs_to_delete += set(filter(None, await change.session.scalars(dropped.returning(StepResult.blob_key))))
    await change.session.execute(delete(Reading).where(Reading.page_id == page.id, Reading.run.not_in(numbers)))
