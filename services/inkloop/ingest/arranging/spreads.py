"""Undoes a split. The spread comes back as it was, or else with what people have made of its halves, joined."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from sqlalchemy import exists, select
from sqlalchemy.ext.asyncio import AsyncSession

from inkloop.core import geometry
from inkloop.core.errors import Conflict, WrongState
from inkloop.core.layout import Layout
from inkloop.core.states import VERIFIED, Action, PageProgress
from inkloop.core.text.placing import NOTHING
from inkloop.documents import removed_pages, revisions, scans, texts
from inkloop.documents.revisions import Decision
from inkloop.documents.texts import PageText
from inkloop.ingest.arranging import dividing, halves, joining
from inkloop.store.blobs import Blobs
from inkloop.store.store import Change
from inkloop.store.tables import Cursor, Page, Reading, Revision


@dataclass(frozen=True)
class Split:
    """A spread and its halves, in reading order. One of them may have been deleted for good."""

    spread: PageText  # as it was, on the row that keeps its image
    halves: Sequence[PageText]

    @classmethod
    async def of(cls, session: AsyncSession, page: Page) -> "Split":
        if page.spread_id is None:
            raise WrongState(f"Page {page.number} is not half of a split that can be undone.")
        kept = await session.get_one(Page, page.spread_id)
        if not kept.image_hash:
            raise WrongState(f"The image of page {page.number}'s spread is lost, so the split cannot be undone.")
        before = _before(kept)
        found = (await session.scalars(select(Page).filter_by(document_id=page.document_id, spread_id=kept.id))).all()
        for other in (other for other in found if other.number < 0):
            if other.trashed_at:
                raise WrongState(f"The other half of page {page.number} is in the trash. Restore {other.id} first.")
            raise WrongState(f"The other half of page {page.number} has been split too. Undo that first.")
        shown = [await texts.of_page(session, half) for half in sorted(found, key=lambda half: half.id != before["id"])]
        reading = await session.get(Reading, before["reading_id"]) if before["reading_id"] else None
        standing = await session.get(Revision, before["revision_id"]) if before["revision_id"] else None
        return cls(replace(shown[0], page=kept, reading=reading, standing=standing, follow_up=None), shown)

    def is_untouched(self, half: PageText) -> bool:
        return bool(_before(self.spread.page)["halves"].get(half.page.id) == half.page.standing_revision_id)

    @property
    def state(self) -> list[tuple[str, str, int]]:
        return [(half.page.id, half.page.image_hash, half.page.revisions) for half in self.halves]


def note(kept: Page, spread: Page, both: Sequence[Page]) -> None:
    """What `Split` needs to know of the time before."""
    kept.before_split = {name: getattr(spread, name) for name in ("id", "reading_id", "taught_at")} | {
        "revision_id": spread.standing_revision_id,
        "halves": {half.id: half.standing_revision_id for half in both},
    }
    for half in both:
        half.spread_id = kept.id


def _before(kept: Page) -> dict[str, Any]:
    assert kept.before_split
    return kept.before_split


async def joined_revision(blobs: Blobs, split: Split) -> Revision | None:
    """Of what people have given of the halves, if that is anything."""
    kept, read = split.spread.page, await split.spread.read_layout(blobs)
    is_whole = any(half.written for half in split.halves)
    parts = [await _on_spread(blobs, half, kept, read, is_whole=is_whole) for half in split.halves]
    worked_on = [half.standing for half in split.halves if half.standing and half.standing.text]
    if not worked_on:
        are_skipped = all(half.standing and half.standing.action == Action.SKIPPED for half in split.halves)
        return Revision(action=Action.SKIPPED) if are_skipped else None
    if is_whole:
        revision = Revision(action=_action(split))
        revision.write(joining.joined(parts[0], parts[1] if parts[1:] else NOTHING, split.spread.layout(read)), kept)
        if any(half.own_records is not None for half in split.halves):
            revision.records = [record for half in split.halves for record in half.records or ()]
            if not all(half.own_records is not None for half in split.halves if half.records):
                revision.action = Action.IMPORTED  # some of them are a model's, which nobody has seen
    else:
        revision = halves.of_lines([line for part in parts for line in part.lines], read)
    last = max(worked_on, key=lambda own: (own.action.awaits_approval, own.created_at))
    revision.author, revision.credited = last.author, last.credited
    revision.reading_id = split.spread.reading.id if split.spread.reading else None
    edits, seconds = [own.edits for own in worked_on], [own.seconds for own in worked_on]
    revision.edits = None if None in edits else sum(filter(None, edits))
    revision.seconds = None if None in seconds else sum(filter(None, seconds))
    return revision


async def undo(change: Change, seen: Split, joined: Revision | None, by: str) -> None:
    session = change.session
    split = await Split.of(session, await session.get_one(Page, seen.halves[0].page.id))
    kept, (page, *others) = split.spread.page, [half.page for half in split.halves]
    if split.state != seen.state:
        raise Conflict(f"Page {page.number} or its other half has just been changed. Look at them again.")
    before = _before(kept)
    is_untouched = page.id == before["id"] and all(map(split.is_untouched, split.halves))
    taught_at = before["taught_at"] if is_untouched else max(half.page.taught_at or 0 for half in split.halves)

    earlier = {known: affine for half in split.halves for known, affine in _onto_spread(half.page, kept).items()}
    for other in others:
        await _take_history(change, other, page, before["halves"][other.id])
        page.flag, page.flagged_by = (page.flag, page.flagged_by) if page.flag else (other.flag, other.flagged_by)
    scans.copy(kept, page)
    scans.remember(page, earlier | kept.earlier_images)

    revision = None if is_untouched else joined
    appended = revision or Revision(action=Action.UNDONE)
    await revisions.append(Decision(change, page, appended.author or by, "", page.revisions), appended)
    appended.replaces_id = split.spread.standing.id if split.spread.standing else None
    await revisions.let_stand(change, page, split.spread.standing if is_untouched else revision)
    page.taught_at = page.taught_at and (taught_at or page.taught_at)
    await scans.show_reading(change, page, before["reading_id"])

    await session.delete(kept)
    for other in others:
        other.spread_id = None
        await removed_pages.remove(change, [other], by)
        is_open = exists().where(Cursor.held_page_id == other.id, Cursor.verifier != by)
        if not await session.scalar(select(is_open)):  # or it stays in the trash, for what they have typed
            await removed_pages.erase(change, other)


async def _on_spread(blobs: Blobs, half: PageText, kept: Page, spreads: Layout, *, is_whole: bool) -> Layout:
    """With `is_whole`, the machine's lines fill in for those that no person has given."""
    page, read = half.page, await half.read_layout(blobs)
    affine, layout = page.earlier_images[kept.image_hash], halves.written_on(half, read)
    if is_whole and not half.written and not _has_no_text(half):
        if not read.lines and spreads.is_placed:
            read = dividing.part_on(spreads, affine, page.width, page.height).layout
        confirmed, layout = layout.lines, read.model_copy(deep=True)
        for line in confirmed:
            if (index := halves.nearest(line, read.lines)) is None:
                layout.lines.append(line)
            else:
                layout.lines[index].text = line.text
    return geometry.moved(layout, geometry.inverse(affine), kept.width, kept.height)


def _has_no_text(half: PageText) -> bool:
    return half.page.progress == PageProgress.BLANK and not (half.standing and half.standing.text)


def _action(split: Split) -> Action:
    """Verified only if a person has seen all of it."""
    was_verified = split.spread.standing and split.spread.standing.action.verdict in VERIFIED
    found = [
        half.written
        for half in split.halves
        if half.written or not (_has_no_text(half) or (was_verified and split.is_untouched(half)))
    ]
    written = list(filter(None, found))
    if len(written) < len(found) or len(split.halves) == 1:
        return Action.IMPORTED
    if not (unverified := [own for own in written if own.action.verdict not in VERIFIED]):
        return Action.CONFIRMED if all(own.action == Action.CONFIRMED for own in written) else Action.CORRECTED
    is_one_proposal = all(own.action.awaits_approval and own.credited == unverified[0].credited for own in unverified)
    return Action.PROPOSED if is_one_proposal else Action.IMPORTED


def _onto_spread(half: Page, kept: Page) -> dict[str, geometry.Affine | None]:
    """How each image that the half has had maps onto the spread."""
    back = geometry.inverse(half.earlier_images[kept.image_hash])
    earlier = half.earlier_images | {half.image_hash: geometry.UNMOVED}
    return {known: affine and geometry.after(affine, back) for known, affine in earlier.items()}


async def _take_history(change: Change, other: Page, page: Page, from_split: str | None) -> None:
    """Every text that people gave the other half is filed in the page's history."""
    theirs = select(Revision).where(Revision.page_id == other.id, Revision.text != "").order_by(Revision.number)
    for revision in (await change.session.scalars(theirs)).all():
        if revision.id != from_split:
            filed = revision.carried_into(Action.SET_ASIDE)
            filed.reading_id, filed.created_at = None, revision.created_at
            await revisions.append(Decision(change, page, revision.author, "", page.revisions), filed)
