"""What a person can decide about a page: confirm it or some of its lines, skip it, or undo."""

from collections.abc import Sequence
from typing import Any

from sqlalchemy import select

from inkloop.core import records as record_rules
from inkloop.core import tags
from inkloop.core.errors import BadInput, WrongState
from inkloop.core.layout import Layout
from inkloop.core.states import VERIFIED, Action, PageProgress
from inkloop.core.text.typed import page_text
from inkloop.core.window import with_measurement
from inkloop.documents import revisions, schedule, texts
from inkloop.documents.revisions import Decision
from inkloop.documents.texts import PageText
from inkloop.store.store import Change
from inkloop.store.tables import Reading, Revision
from inkloop.verify import cursors, submission
from inkloop.verify.submission import Given, Seen


async def confirm(decision: Decision, given: Given, seen: Seen, seconds: float | None) -> None:
    """Takes the lines, decides whether they are verified or only proposed, and lets them stand.

    The change that this runs in then queues the refit and the next readings.
    """
    change, page = decision.change, decision.page
    shown = await seen.page_text(change.session, page, given)
    revision = await submission.revision_of(change.session, given, shown, seen.layout(shown))
    revision.seconds = await _measure(decision, shown.reading, seconds)

    reading, earlier = shown.reading, shown.written
    awaiting = earlier if earlier and earlier.action.awaits_approval else None
    if awaiting and awaiting.credited != decision.author and _says_the_same(revision, shown):  # an approval
        approved, revision = revision, awaiting.carried_into(Action.CORRECTED)
        revision.placed, revision.image_hash = approved.placed, approved.image_hash
        reading = await change.session.get(Reading, awaiting.reading_id) if awaiting.reading_id else None
    elif change.document.require_approval or (awaiting and awaiting.credited == decision.author):
        revision.action = Action.PROPOSED
        return await _decide(decision, revision)
    as_read = reading and revision.text == reading.text and _has_records_of(change, revision, reading)
    revision.action = Action.CONFIRMED if as_read else Action.CORRECTED
    await _decide(decision, revision)


async def set_aside(decision: Decision, given: Given, seen: Seen) -> None:
    """Files a text in the history, and leaves what stands."""
    shown = await seen.page_text(decision.change.session, decision.page, given)
    revision = await submission.revision_of(decision.change.session, given, shown, seen.layout(shown))
    revision.action = Action.SET_ASIDE
    await revisions.append(decision, revision)


async def confirm_lines(decision: Decision, lines: Sequence[dict[str, Any]], reading_id: str) -> None:
    standing, earlier = await decision.standing(), await texts.last_written(decision.change.session, decision.page)
    if earlier and (earlier is standing or earlier.action.awaits_approval):
        raise WrongState(f"Page {decision.page.number} already has a person's text. Confirm the whole page.")
    if decision.change.document.require_approval:
        raise WrongState("This document's text teaches only once it is approved. Confirm the whole page.")
    if not lines:
        return await _take_back_lines(decision)
    in_order = sorted(lines, key=lambda line: line["index"])
    reading = await submission.reading_seen(decision.change.session, decision.page, reading_id, None)
    text = page_text("\n".join(line["text"] for line in in_order))
    revision = Revision(action=Action.LINES, text=text, lines=in_order, reading_id=reading.id if reading else None)
    await revisions.append(decision, revision)
    await revisions.let_stand(decision.change, decision.page, revision)
    await cursors.hold(decision.change, decision.author, decision.page, reading_id)


async def _take_back_lines(decision: Decision) -> None:
    session, before = decision.change.session, await decision.standing()
    if before and before.action == Action.LINES:
        while before and before.action == Action.LINES:
            before = await session.get_one(Revision, before.replaces_id) if before.replaces_id else None
        await revisions.append(decision, Revision(action=Action.UNDONE))
        await revisions.let_stand(decision.change, decision.page, before)


async def skip(decision: Decision) -> None:
    """A text that awaits approval goes on waiting, for someone else."""
    if decision.page.verdict in VERIFIED:
        raise WrongState(f"Page {decision.page.number} is verified. Undo that first, if you mean to skip it.")
    standing = await decision.standing()
    revision = Revision(action=Action.SKIPPED)
    if standing and standing.action.awaits_approval:
        await revisions.append(decision, revision)
        await cursors.move(decision.change, decision.author, decision.page.number + 1)
    else:
        await _decide(decision, revision)


async def undo(decision: Decision) -> None:
    change, page, undone = decision.change, decision.page, await decision.standing()
    if undone is None:
        hint = " To have a blank page read, use `inkloop reread`." if page.progress == PageProgress.BLANK else ""
        raise WrongState(f"Page {page.number} has no confirmation or skip to undo.{hint}")
    last = await change.session.scalar(select(Revision).filter_by(page_id=page.id, number=page.revisions))
    if last and last is not undone and (last.action, last.author) == (Action.SKIPPED, decision.author):
        await revisions.append(decision, Revision(action=Action.UNDONE))  # they only passed over a proposal
        await cursors.move(change, decision.author, page.number)
        return
    if undone.action == Action.REOPENED and undone.author != decision.author:
        raise WrongState(f"Page {page.number} was reopened by {undone.author}. It needs an approval now.")
    if undone.action.verdict in VERIFIED and undone.credited == decision.author != undone.author:
        raise WrongState(f"{undone.author} has approved page {page.number}. Correct it, and it needs approval again.")
    await revisions.append(decision, Revision(action=Action.UNDONE))
    restored = await change.session.get_one(Revision, undone.replaces_id) if undone.replaces_id else None
    await revisions.let_stand(change, page, restored)
    await cursors.move(change, decision.author, page.number)


async def _decide(decision: Decision, revision: Revision) -> None:
    await revisions.append(decision, revision)
    await schedule.cancel_queued(decision.change, decision.page)
    await revisions.let_stand(decision.change, decision.page, revision)
    await cursors.move(decision.change, decision.author, decision.page.number + 1)


def _says_the_same(revision: Revision, shown: PageText) -> bool:
    """Mending an outline is no new text, and needs no new approval. A tag does."""
    layout = Layout.model_validate_json(revision.placed) if revision.placed else shown.stored_layout
    same_tags = list(tags.passages(layout)) == list(tags.passages(shown.stored_layout))
    ours, theirs = (
        records and record_rules.renamed(records, shown.document.renamed_fields)
        for records in (revision.records, shown.own_records)
    )
    return revision.text == shown.text and same_tags and ours == theirs


def _has_records_of(change: Change, revision: Revision, reading: Reading) -> bool:
    ours, theirs = (
        text.records and record_rules.renamed(text.records, change.document.renamed_fields)
        for text in (revision, reading)
    )
    return revision.records is None or ours == theirs


async def _measure(decision: Decision, reading: Reading | None, seconds: float | None) -> float | None:
    if seconds is not None and not 0 <= seconds <= 86_400:
        raise BadInput("`seconds` is a number from 0 to 86,400.")
    if seconds is None and reading:
        seconds = await cursors.seconds_spent(decision.change, decision.author, reading.seen_at)
    if seconds is not None and decision.page.verdict is None:
        document = decision.change.document
        document.verify_times = with_measurement(document.verify_times, seconds)
    return seconds
