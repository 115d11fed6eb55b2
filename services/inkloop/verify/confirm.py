"""What a person can decide about a page: confirm it or some of its lines, skip it, or undo."""

from collections.abc import Sequence
from typing import Any

from rapidfuzz.distance import Levenshtein
from sqlalchemy import select

from inkloop.core import records as record_rules
from inkloop.core.errors import BadInput, NotFound, WrongState
from inkloop.core.records import Record
from inkloop.core.states import VERIFIED, Action, PageProgress
from inkloop.core.text.typed import page_text
from inkloop.core.window import with_measurement
from inkloop.documents import record_fields, revisions, schedule, texts
from inkloop.documents.revisions import Decision
from inkloop.store.store import Change
from inkloop.store.tables import Page, Reading, Revision
from inkloop.verify import cursors

MOST_EDITS = 20_000  # counting further would hold the document's lock for seconds


async def confirm(
    decision: Decision, typed: str | None, records: list[Record] | None, reading_id: str, seconds: float | None
) -> None:
    """Takes the text, decides whether it is verified or only proposed, and lets it stand.

    The change that this runs in then queues the refit and the next readings.
    """
    change, page = decision.change, decision.page
    if typed is None and not reading_id:
        raise BadInput("Give the page's text, or the id of the reading that you checked.")
    earlier = await texts.last_written(change.session, page)
    if records is not None:
        await _check_records(change, records, earlier)
    reading = await _reading_seen(change, page, reading_id, None if typed is None else page_text(typed))
    revision = _revision(typed, records, reading, await decision.standing())
    revision.seconds = await _measure(decision, reading, seconds)

    awaiting = earlier if earlier and earlier.action.awaits_approval else None
    if awaiting and awaiting.credited != decision.author and _same(change, revision, awaiting):  # an approval
        revision = awaiting.carried_into(Action.CORRECTED)
        reading = await change.session.get(Reading, awaiting.reading_id) if awaiting.reading_id else None
    elif change.document.require_approval or (awaiting and awaiting.credited == decision.author):
        revision.action = Action.PROPOSED
        return await _decide(decision, revision)
    as_read = (
        reading and revision.text == reading.text and (revision.records is None or _same(change, revision, reading))
    )
    revision.action = Action.CONFIRMED if as_read else Action.CORRECTED
    await _decide(decision, revision)


async def confirm_lines(decision: Decision, lines: Sequence[dict[str, Any]], reading_id: str) -> None:
    standing, earlier = await decision.standing(), await texts.last_written(decision.change.session, decision.page)
    if earlier and (earlier is standing or earlier.action.awaits_approval):
        raise WrongState(f"Page {decision.page.number} already has a person's text. Confirm the whole page.")
    if decision.change.document.require_approval:
        raise WrongState("This document's text teaches only once it is approved. Confirm the whole page.")
    if not lines:
        raise BadInput("Give at least one line. To take lines back, undo.")
    in_order = sorted(lines, key=lambda line: line["index"])
    reading = await _reading_seen(decision.change, decision.page, reading_id, None)
    text = page_text("\n".join(line["text"] for line in in_order))
    revision = Revision(action=Action.LINES, text=text, lines=in_order, reading_id=reading.id if reading else None)
    await revisions.append(decision, revision)
    await revisions.let_stand(decision.change, decision.page, revision)
    await cursors.hold(decision.change, decision.author, decision.page, reading_id)


async def skip(decision: Decision) -> None:
    if decision.page.verdict in VERIFIED:
        raise WrongState(f"Page {decision.page.number} is verified. Undo that first, if you mean to skip it.")
    await _decide(decision, Revision(action=Action.SKIPPED))


async def undo(decision: Decision) -> None:
    change, page, undone = decision.change, decision.page, await decision.standing()
    if undone is None:
        hint = " To have a blank page read, use `inkloop reread`." if page.progress == PageProgress.BLANK else ""
        raise WrongState(f"Page {page.number} has no confirmation or skip to undo.{hint}")
    if undone.action == Action.REOPENED and undone.author != decision.author:
        raise WrongState(f"Page {page.number} was reopened by {undone.author}. It needs an approval now.")
    await revisions.append(decision, Revision(action=Action.UNDONE))
    restored = await change.session.get_one(Revision, undone.replaces_id) if undone.replaces_id else None
    await revisions.let_stand(change, page, restored)
    await cursors.move(change, decision.author, page.number)


async def _decide(decision: Decision, revision: Revision) -> None:
    await revisions.append(decision, revision)
    await schedule.cancel_queued(decision.change, decision.page)
    await revisions.let_stand(decision.change, decision.page, revision)
    await cursors.move(decision.change, decision.author, decision.page.number + 1)


def _revision(
    typed: str | None, records: list[Record] | None, reading: Reading | None, standing: Revision | None
) -> Revision:
    revision = Revision(text=page_text(typed or ""), records=records, reading_id=reading.id if reading else None)
    if reading and typed is None:
        revision.text, revision.records = reading.text, reading.records if records is None else records
    elif records is None and standing:  # mending the text keeps the records that a person gave
        revision.records = standing.records
    if standing and standing.placed:
        revision.placed, revision.image_hash = standing.placed, standing.image_hash
    revision.edits = Levenshtein.distance(reading.text, revision.text, score_cutoff=MOST_EDITS) if reading else None
    return revision


def _same(change: Change, revision: Revision, other: Revision | Reading) -> bool:
    ours, theirs = (
        text.records and record_rules.renamed(text.records, change.document.renamed_fields)
        for text in (revision, other)
    )
    return revision.text == other.text and ours == theirs


async def _measure(decision: Decision, reading: Reading | None, seconds: float | None) -> float | None:
    if seconds is not None and not 0 <= seconds <= 86_400:
        raise BadInput("`seconds` is a number from 0 to 86,400.")
    if seconds is None and reading:
        seconds = await cursors.seconds_spent(decision.change, decision.author, reading.seen_at)
    if seconds is not None and decision.page.verdict is None:
        document = decision.change.document
        document.verify_times = with_measurement(document.verify_times, seconds)
    return seconds


async def _reading_seen(change: Change, page: Page, reading_id: str, text: str | None) -> Reading | None:
    """The reading with this id, or else one with the same text, or else the last that was shown."""
    found = await change.session.scalars(select(Reading).where(Reading.page_id == page.id))
    readings = [reading for reading in found if reading_id in ("", reading.id)]
    if reading_id and not readings:
        raise NotFound(f"Page {page.number} has no reading {reading_id[:40]!r}. Get the page again.")
    return max(
        readings,
        key=lambda reading: (reading.text == text, reading.seen_at or 0, reading.id == page.reading_id),
        default=None,
    )


async def _check_records(change: Change, records: list[Record], earlier: Revision | None) -> None:
    """Records that were verified under another preset need not fit this one to be corrected."""
    schema = await record_fields.schema_of(change.session, change.document)
    if earlier and earlier.records is not None:
        kept = record_rules.renamed(earlier.records, change.document.renamed_fields)
        if schema is None or record_rules.fault(kept, schema):
            schema = {}
    if schema is None:
        raise BadInput("This document's preset has no records. Confirm the text alone.")
    if fault := record_rules.fault(records, schema):
        raise BadInput(f"The records do not follow the preset's schema: {fault}.")
