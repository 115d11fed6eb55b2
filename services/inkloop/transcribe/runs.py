"""Records a step's result, and what follows from it."""

import time
from collections import ChainMap, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from sqlalchemy import delete, select

from inkloop.core import window
from inkloop.core.presets.steps import Key, RunProgress, Status
from inkloop.core.reading import Transcript
from inkloop.core.states import PageProgress
from inkloop.core.text.typed import page_text
from inkloop.documents import record_fields, runs, schedule, search_index, texts
from inkloop.documents.runs import CLOSING, FOLLOW_UP, Results, Run
from inkloop.store.store import Change
from inkloop.store.tables import Cursor, FollowUp, LexiconWord, Page, Reading, Revision, StepResult, Task, new_id
from inkloop.tasks import tasks
from inkloop.tasks.tasks import Priority


@dataclass(frozen=True)
class Finished:
    task: Task
    result: StepResult | None  # None for the closing task
    in_hand: Mapping[Key, Transcript]  # results' contents, since no blob can be fetched inside a transaction


async def record(change: Change, finished: Sequence[Finished]) -> None:
    """For tasks of one document, with as many statements for all as for one."""
    session, by_run = change.session, defaultdict(list)
    for step in finished:
        by_run[step.task.page_id, step.task.kind].append(step)
    pages = {
        page.id: page for page in await session.scalars(select(Page).where(Page.id.in_({key[0] for key in by_run})))
    }
    found = await runs.of_pages(session, change.document, [(pages[page_id or ""], kind) for page_id, kind in by_run])
    await tasks.finish(change, *(step.task for step in finished))
    others = defaultdict(list)
    for task in await session.scalars(select(Task).where(Task.page_id.in_(pages))):
        others[task.page_id, task.kind].append(task)

    to_advance = []
    for run, (key, own) in zip(found, by_run.items(), strict=True):
        for task, result in ((step.task, step.result) for step in own if step.result):
            result.page_id, result.run, result.step, result.item = run.page.id, run.number, task.subject, task.item
            session.add(result)
        if {step.task.subject for step in own} - {task.subject for task in others[key]}:  # not just one item among many
            to_advance.append(run)
    shown, ended = [], set()
    for run, results in zip(to_advance, await runs.results_of(session, to_advance), strict=True):
        key, progress = (run.page.id, run.kind), run.progress(results)
        in_hand, wanted = ChainMap(*(dict(step.in_hand) for step in by_run[key])), wanted_at_end(progress)
        if not (progress.due or others[key]) and (wanted is None or wanted in in_hand):
            shown += await _end(change, run, progress, results, in_hand[wanted] if wanted else None)
            ended.add(key)
        elif progress.due or not others[key]:
            run.queue(
                change, progress, {(task.subject, task.item) for task in others[key]}, trace=by_run[key][0].task.trace
            )

    for page in (run.page for run in found if not run.follow_up and (run.page.id, run.kind) not in ended):
        page.progress = (
            PageProgress.TRANSCRIBING if any(task.claim for task in others[page.id, "step"]) else PageProgress.QUEUED
        )
        if page.verdict and not page.insisted:
            await schedule.cancel_queued(change, page)
    await search_index.update(change, shown)


async def abandon(change: Change, task: Task, reason: str) -> None:
    """Ends a run that cannot go on."""
    page = await change.session.get_one(Page, task.page_id)
    if task.kind == "follow-up":
        (await change.session.get_one(FollowUp, page.id)).failure = reason
    else:
        page.failure, page.progress = reason, PageProgress.TRANSCRIBED if page.reading_id else PageProgress.FAILED
        page.generation = change.document.generation  # or it would be read again at once
    await change.session.execute(delete(Task).filter_by(page_id=page.id, kind=task.kind))
    await tasks.finish(change, task)


def wanted_at_end(progress: RunProgress) -> Key | None:
    return progress.outcome.result if progress.outcome and progress.outcome.status == Status.DONE else None


async def _end(
    change: Change, run: Run, progress: RunProgress, results: Results, found: Transcript | None
) -> list[tuple[Page, str]]:
    """Gives the page with its text, if that has changed."""
    page, document, outcome = run.page, change.document, progress.outcome
    failed = [(path, progress.ended[path].result or CLOSING) for path in progress.failures]
    failures = " ".join(f"Step {path} failed: {results[key].reason}" for path, key in failed)
    if run.follow_up:
        run.follow_up.failure = failures
        if found:
            run.follow_up.records, run.follow_up.layers = found.records, found.layers
        return []

    result = results[outcome.result] if outcome and outcome.result else None
    page.failure = result.reason if result else "The preset's conditions let no step read this page."
    shown = []
    if page.reading_id is None and page.priority == Priority.AWAITED:
        await _tally_waiting(change, page)
    if result and found:
        times = [result.seconds for result in results.values()]
        if page.reading_id is None and None not in times:  # a later reading may be only a decode
            document.read_times = window.with_measurement(document.read_times, sum(filter(None, times)))
        change.session.add(reading := _reading(page, result, found, failures))
        page.reading_id, page.outdated = reading.id, await _saw_a_struck_word(change, reading)
        page.first_in_review = found.first_in_review
        record_fields.keep_columns(change, run.workflow.preset, found.table_records if found.records is None else None)
        written = await texts.of_page(change.session, page) if page.standing_revision_id else None
        shown = [(page, search_index.searchable(written) if written else reading.text)]
    else:  # or a page that keeps its old reading would be read again at once
        page.generation = document.learned_generation
    without_reading = PageProgress.BLANK if result and result.status == Status.BLANK else PageProgress.FAILED
    page.progress = PageProgress.TRANSCRIBED if page.reading_id else without_reading
    if page.run > 1:
        await _drop_unseen_runs(change, page)
    return shown


async def _tally_waiting(change: Change, page: Page) -> None:
    now, at_it = time.time(), select(Cursor.arrived_at).filter_by(document_id=page.document_id, number=page.number)
    for arrived_at in await change.session.scalars(at_it.where(Cursor.active_at > now - window.ACTIVE_SECONDS)):
        change.tallies["waiting", ""] += max(now - arrived_at, 0)


def _reading(page: Page, result: StepResult, transcript: Transcript, failures: str) -> Reading:
    return Reading(
        id=new_id(),
        page_id=page.id,
        run=page.run,
        step=result.step,
        text=page_text(transcript.text),
        records=transcript.own_records,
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
