"""Where each verifier is, and the reading that they hold."""

import time

from sqlalchemy import exists, select, true
from sqlalchemy.ext.asyncio import AsyncSession

from inkloop.core.errors import NotFound
from inkloop.core.states import AWAITING_APPROVAL, Ingest
from inkloop.core.window import ACTIVE_SECONDS
from inkloop.documents import schedule
from inkloop.documents.pages import NotSplitYet
from inkloop.store.store import Change
from inkloop.store.tables import Cursor, Document, Page, Reading, Revision

HOLD_SECONDS = 600


async def move(change: Change, verifier: str, number: int) -> Cursor:
    """Also lets go of the page that they held."""
    cursor = await change.session.get(Cursor, (change.document.id, verifier))
    if cursor is None:
        change.session.add(cursor := Cursor(document_id=change.document.id, verifier=verifier))
    if cursor.number != number:
        cursor.number, cursor.arrived_at = number, time.time()
    cursor.active_at, cursor.held_page_id, cursor.held_reading_id = time.time(), None, None
    return cursor


async def seconds_spent(change: Change, verifier: str, seen_at: float | None) -> float | None:
    """From when the verifier had both come to the page and been shown it. Nothing, if they took a break."""
    if seen_at is None:
        return None
    cursor = await change.session.get(Cursor, (change.document.id, verifier))
    seconds = time.time() - max(seen_at, cursor.arrived_at if cursor else 0)
    return seconds if 0 <= seconds < ACTIVE_SECONDS else None


async def hold(change: Change, verifier: str, page: Page, reading_id: str | None) -> str | None:
    """Gives the reading that the verifier is to see."""
    if reading_id and not await change.session.scalar(select(Reading.id).filter_by(id=reading_id, page_id=page.id)):
        raise NotFound(f"Page {page.number} has no reading {reading_id[:40]!r}. Get the page again.")
    reading_id = reading_id or await held_reading(change.session, verifier, page) or page.reading_id
    cursor = await move(change, verifier, page.number)
    cursor.held_page_id, cursor.held_reading_id = page.id, reading_id
    return reading_id


async def held_reading(session: AsyncSession, verifier: str, page: Page) -> str | None:
    cursor = await session.get(Cursor, (page.document_id, verifier))
    if cursor and cursor.held_page_id == page.id and cursor.active_at > time.time() - HOLD_SECONDS:
        return cursor.held_reading_id
    return None


async def let_go(change: Change, verifier: str, page: Page) -> None:
    if await held_reading(change.session, verifier, page):
        await move(change, verifier, page.number)


async def holders(session: AsyncSession, document: Document, verifier: str) -> dict[str | None, str]:
    """The other verifiers, by the page that each has open."""
    others = select(Cursor).where(Cursor.document_id == document.id, Cursor.verifier != verifier)
    recent = await session.scalars(others.where(Cursor.active_at > time.time() - HOLD_SECONDS))
    return {cursor.held_page_id: cursor.verifier for cursor in recent if cursor.held_page_id}


async def next_page(change: Change, verifier: str) -> Page:
    """The next open page that nobody else holds, and that does not await approval of the verifier's own text."""
    cursor = await change.session.get(Cursor, (change.document.id, verifier))
    free = Page.id.not_in(list(await holders(change.session, change.document, verifier)))
    own = exists().where(Revision.id == Page.standing_revision_id, Revision.credited == verifier)
    own = own.where(Revision.action.in_(AWAITING_APPROVAL))
    for start, doubted in ((1, [Page.first_in_review == true()]), (cursor.number if cursor else 1, [])):
        for page in await schedule.open_pages(change, start, 1, free, ~own, *doubted):
            return page
    if change.document.ingest == Ingest.RUNNING:
        raise NotSplitYet(change.document)
    raise NotFound("No page is left for you to verify. Name a page to open it again.")
