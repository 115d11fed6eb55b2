"""A page's history. Revisions are only ever appended, and one of them stands: the last that has not been undone."""

import time
from dataclasses import dataclass

from sqlalchemy import exists, select

from inkloop.core.errors import Conflict
from inkloop.core.states import VERIFIED, Action
from inkloop.core.text.typed import short
from inkloop.documents import hands, lexicon_index, name_index, record_fields, runs, search_index, texts
from inkloop.store.store import Change
from inkloop.store.tables import Page, Revision, new_id

NOBODYS = (Action.SKIPPED, Action.IMPORTED)  # replacing one of these undoes no person's text


@dataclass(frozen=True)
class Decision:
    """Who decides, on what, and in which request."""

    change: Change
    page: Page
    author: str
    request_id: str
    base_revision: int | None

    async def standing(self) -> Revision | None:
        return await texts.standing_revision(self.change.session, self.page)

    async def is_repeat(self) -> bool:
        same = exists().where(Revision.page_id == self.page.id, Revision.request_id == self.request_id)
        return bool(self.request_id and await self.change.session.scalar(select(same)))


async def append(decision: Decision, revision: Revision) -> None:
    page, standing = decision.page, await decision.standing()
    if decision.base_revision is None:
        is_anothers = standing and standing.author != decision.author and standing.action not in NOBODYS
        replaces = standing and revision.credited != standing.credited and revision.action != Action.SET_ASIDE
        if standing and is_anothers and replaces:  # an approval does not
            raise Conflict(
                f"Page {page.number} has text by {standing.credited}. "
                f"Look at it, then build on revision {page.revisions} (--base-revision) to change it."
            )
    elif decision.base_revision != page.revisions:
        raise Conflict(f"Page {page.number} is now at revision {page.revisions}. Look at it again, and build on that.")
    page.revisions += 1
    revision.id, revision.page_id, revision.number = new_id(), page.id, page.revisions
    revision.author, revision.credited = decision.author, revision.credited or decision.author
    revision.replaces_id, revision.image_hash = page.standing_revision_id, revision.image_hash or page.image_hash
    revision.request_id = short(decision.request_id, "request id") or None
    decision.change.session.add(revision)


async def let_stand(change: Change, page: Page, revision: Revision | None) -> None:
    teaches, taught = bool(revision and revision.action.teaches), page.taught_at is not None
    if teaches or taught:
        hands.outdate(change)
        change.document.retractions += taught
    if taught:
        await lexicon_index.remove_page(change, page)
        await name_index.remove_page(change, page)
    if revision and teaches:
        await lexicon_index.add_page(change, page, revision)
    page.standing_revision_id, page.verdict = (revision.id, revision.action.verdict) if revision else (None, None)
    page.taught_at = time.time() if teaches else None
    text = await texts.of_page(change.session, page)
    await search_index.update(change, [(page, search_index.searchable(text))])
    record_fields.keep_columns(change, text.preset, text.rows)
    if page.verdict in VERIFIED:
        await name_index.add_page(change, text)
    if taught:
        await runs.forget_follow_up(change, page)
    if page.verdict in VERIFIED and change.document.follows_up:
        await runs.start_follow_up(change, page)


async def reopen(decision: Decision) -> None:
    """A page's text stays, as a proposal. Single lines are simply taken back."""
    standing = await decision.standing()
    assert standing
    whole = standing.action.has_page_text
    revision = standing.carried_into(Action.REOPENED) if whole else Revision(action=Action.UNDONE)
    await append(decision, revision)
    await let_stand(decision.change, decision.page, revision if whole else None)
