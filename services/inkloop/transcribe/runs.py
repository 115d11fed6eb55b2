"""A run is one pass of a page through its preset's steps. This records a step's result, and what follows from it."""

from collections.abc import Mapping

from sqlalchemy import delete, select

from inkloop.core import steps, window
from inkloop.core.reading import Transcript
from inkloop.core.states import Progress
from inkloop.core.steps import Plan, Status
from inkloop.core.text import page_text
from inkloop.store import presets, schedule, search_index, tasks
from inkloop.store.store import Change
from inkloop.store.tables import LexiconWord, Page, Reading, Revision, StepResult, Task, new_id


async def record(change: Change, task: Task, result: StepResult, transcript: Transcript | None) -> None:
    session, document = change.session, change.document
    page = await session.get_one(Page, task.page_id)
    plan = steps.plan(await presets.of_document(session, document), document.engine)
    result.page_id, result.run, result.step = page.id, page.run, task.subject
    session.add(result)
    if transcript and result.blob_key and task.subject not in steps.drafts(plan):
        session.add(_reading(change, page, task, result.blob_key, transcript))
    await tasks.finish(change, task)

    results = {it.step: it for it in await session.scalars(select(StepResult).filter_by(page_id=page.id, run=page.run))}
    due = steps.due(plan, {name: it.status for name, it in results.items()})
    if not due:
        await _end(change, page, plan, results)
    else:
        others = {it.subject: it for it in await session.scalars(select(Task).filter_by(page_id=page.id))}
        schedule.add_steps(change, page, plan, [name for name in due if name not in others])
        page.progress = Progress.TRANSCRIBING if any(it.claim for it in others.values()) else Progress.QUEUED
        if page.verdict and not page.insisted:
            await schedule.cancel_queued(change, page)
    await schedule.advance(change)


def _reading(change: Change, page: Page, task: Task, blob_key: str, transcript: Transcript) -> Reading:
    return Reading(
        id=new_id(),
        page_id=page.id,
        run=page.run,
        step=task.subject,
        text=page_text(transcript.text),
        records=transcript.records,
        warning=transcript.warning,
        blob_key=blob_key,
        engine=task.engine,
        image_hash=page.image_hash,
        preset_hash=change.document.preset_hash,
        context_hash=transcript.shown.context_hash if transcript.shown else "",
        lexicon="".join(f"\n{word}\n" for word in transcript.shown.lexicon) if transcript.shown else "",
        generation=page.generation,
    )


async def _end(change: Change, page: Page, plan: Plan, results: Mapping[str, StepResult]) -> None:
    session, document = change.session, change.document
    result = results[steps.outcome(plan, {name: it.status for name, it in results.items()})]
    reading = await session.scalar(select(Reading).filter_by(page_id=page.id, run=page.run, step=result.step))
    times = [it.seconds for it in results.values()]
    if reading and page.reading_id is None and None not in times:  # a later reading may be only a decode
        document.read_times = window.with_measurement(document.read_times, sum(filter(None, times)))
    if reading:
        page.reading_id, page.outdated = reading.id, await _saw_a_struck_word(change, reading)
        await search_index.update(change, page)
    page.failure = result.reason
    without_reading = Progress.BLANK if result.status == Status.BLANK else Progress.FAILED
    page.progress = Progress.TRANSCRIBED if page.reading_id else without_reading
    await _drop_unseen_runs(change, page)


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
    runs = [page.run, *await change.session.scalars(kept.union(corrected))]
    dropped = delete(StepResult).where(StepResult.page_id == page.id, StepResult.run.not_in(runs))
    change.blobs_to_delete += filter(None, await change.session.scalars(dropped.returning(StepResult.blob_key)))
    await change.session.execute(delete(Reading).where(Reading.page_id == page.id, Reading.run.not_in(runs)))
