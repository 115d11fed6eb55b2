"""What a person can decide about a page: confirm, skip or undo. Each appends a revision, and changes no other."""

import time
from dataclasses import dataclass

from sqlalchemy import exists, select

from inkloop.core import records as record_rules
from inkloop.core.errors import BadInput, Conflict, NotFound, WrongState
from inkloop.core.records import Record
from inkloop.core.states import VERIFIED, Progress, Verdict
from inkloop.core.text import page_text, short
from inkloop.core.window import with_measurement
from inkloop.store import presets, schedule
from inkloop.store.store import Change
from inkloop.store.tables import Page, Reading, Revision, new_id
from inkloop.verify import cursors, lexicon


@dataclass(frozen=True)
class Decision:
    """Who decides, on what, and in which request."""

    change: Change
    page: Page
    author: str
    request_id: str
    base_revision: int | None


async def is_repeat(decision: Decision) -> bool:
    same = exists().where(Revision.page_id == decision.page.id, Revision.request_id == decision.request_id)
    return bool(decision.request_id and await decision.change.session.scalar(select(same)))


async def confirm(
    decision: Decision, typed: str | None, records: list[Record] | None, reading_id: str, seconds: float | None
) -> None:
    change, page = decision.change, decision.page
    if typed is None and not reading_id:
        raise BadInput("Give the page's text, or the id of the reading that you checked.")
    if seconds is not None and not 0 <= seconds <= 86_400:
        raise BadInput("`seconds` is a number from 0 to 86,400.")
    if records is not None:
        await _check_records(change, records)
    reading = await _reading_seen(change, page, reading_id, None if typed is None else page_text(typed))

    revision = Revision(text=page_text(typed or ""), records=records, reading_id=reading.id if reading else None)
    if reading and typed is None:
        revision.text, revision.records = reading.text, reading.records if records is None else records
    elif records is None and page.standing_revision_id:  # mending the text keeps the records that were verified
        revision.records = (await change.session.get_one(Revision, page.standing_revision_id)).records
    as_read = reading and revision.text == reading.text and revision.records in (None, reading.records)
    revision.verdict = Verdict.CONFIRMED if as_read else Verdict.CORRECTED

    if seconds is None and reading:
        seconds = await cursors.seconds_spent(change, decision.author, reading.seen_at)
    if seconds is not None and page.verdict is None:
        change.document.verify_times = with_measurement(change.document.verify_times, seconds)
    revision.seconds = seconds
    await _decide(decision, revision)


async def _reading_seen(change: Change, page: Page, reading_id: str, text: str | None) -> Reading | None:
    """The one that is named, or else the one with this very text, or else the last that was shown."""
    found = await change.session.scalars(select(Reading).where(Reading.page_id == page.id))
    readings = [reading for reading in found if reading_id in ("", reading.id)]
    if reading_id and not readings:
        raise NotFound(f"Page {page.number} has no reading {reading_id[:40]!r}. Get the page again.")
    return max(readings, key=lambda it: (it.text == text, it.seen_at or 0, it.id == page.reading_id), default=None)


async def _check_records(change: Change, records: list[Record]) -> None:
    schema = (await presets.of_document(change.session, change.document)).record_schema
    if schema is None:
        raise BadInput("This document's preset has no records. Confirm the text alone.")
    if fault := record_rules.fault(records, schema):
        raise BadInput(f"The records do not follow the preset's schema: {fault}.")


async def skip(decision: Decision) -> None:
    if decision.page.verdict in VERIFIED:
        raise WrongState(f"Page {decision.page.number} is verified. Undo that first, if you mean to skip it.")
    await _decide(decision, Revision(verdict=Verdict.SKIPPED))


async def undo(decision: Decision) -> None:
    session, page = decision.change.session, decision.page
    undone = await _append(decision, Revision(verdict=None))
    if undone is None:
        hint = " To have a blank page read, use `inkloop reread`." if page.progress == Progress.BLANK else ""
        raise WrongState(f"Page {page.number} has no confirmation or skip to undo.{hint}")
    restored = await session.get_one(Revision, undone.replaces_id) if undone.replaces_id else None
    await _let_stand(decision, restored, go_to=page.number)


async def _decide(decision: Decision, revision: Revision) -> None:
    await _append(decision, revision)
    await schedule.cancel_queued(decision.change, decision.page)
    await _let_stand(decision, revision, go_to=decision.page.number + 1)


async def _append(decision: Decision, revision: Revision) -> Revision | None:
    """Gives the revision that stood until now."""
    session, page = decision.change.session, decision.page
    standing = await session.get_one(Revision, page.standing_revision_id) if page.standing_revision_id else None
    if decision.base_revision is None:
        if standing and standing.verdict in VERIFIED and standing.author != decision.author:
            raise Conflict(
                f"Page {page.number} was verified by {standing.author}. "
                f"Look at it, then build on revision {page.revisions} (--base-revision) to change it."
            )
    elif decision.base_revision != page.revisions:
        raise Conflict(f"Page {page.number} is now at revision {page.revisions}. Look at it again, and build on that.")
    page.revisions += 1
    revision.id, revision.page_id, revision.number = new_id(), page.id, page.revisions
    revision.author, revision.replaces_id = decision.author, page.standing_revision_id
    revision.request_id = short(decision.request_id, "request id") or None
    session.add(revision)
    return standing


async def _let_stand(decision: Decision, revision: Revision | None, *, go_to: int) -> None:
    change, page, verdict = decision.change, decision.page, revision.verdict if revision else None
    if page.verdict in VERIFIED or verdict in VERIFIED:
        change.document.generation += 1
        change.document.retractions += page.verdict in VERIFIED
        await lexicon.replace_page(change, page, revision)
    page.standing_revision_id, page.verdict = revision.id if revision else None, verdict
    page.verified_at = time.time() if verdict in VERIFIED else None
    await cursors.move(change, decision.author, go_to)
    await schedule.advance(change)
