"""GetPage. It only reads, unless the page has to be queued or a verifier sees its reading for the first time."""

import asyncio
import time
from contextlib import suppress
from dataclasses import replace

from sqlalchemy.ext.asyncio import AsyncSession

from inkloop import documents
from inkloop.core.errors import WrongState
from inkloop.core.roles import Caller, Role
from inkloop.core.states import UNDER_WAY
from inkloop.documents import hands, schedule
from inkloop.documents.pages import NotSplitYet, find_page
from inkloop.store.store import Store, get_document
from inkloop.store.tables import Document, Page
from inkloop.tasks.tasks import Priority
from inkloop.v1 import verify_pb2 as pb
from inkloop.verify import cursors
from inkloop.verify.pages import Shown, is_settled, show

WAIT_SECONDS = 20  # shorter than proxies' usual patience


async def get_page(store: Store, who: Caller, request: pb.GetPageRequest) -> pb.Page:
    if request.wait:
        await _wait_until_settled(store, who, request)
    async with store.database.read() as session:
        document = await get_document(session, request.document_id, who.workspace)
        page = await find_page(session, document, request.page)
        held = None if request.wait else await cursors.held_reading(session, who.name, page)
        shown = await show_to(session, document, page, who.name, held, mark_seen=False)
    is_first_sight = who.role != Role.VIEWER and shown.reading and shown.reading.seen_at is None
    if is_first_sight or (page.reading_id is None and _can_hurry(who, document, page)):
        async with documents.change(store, document.id, who.workspace) as change:
            document, page = change.document, await find_page(change.session, change.document, page.id)
            if page.reading_id is None:
                await schedule.freshen(change, [page], Priority.AWAITED)
            shown = await show_to(change.session, document, page, who.name, held)
    if request.wait and document.stop and not is_settled(document, page):
        raise WrongState(
            f"Page {page.number} is unread, and the document is stopped. {document.reason or 'Resume it first.'}"
        )
    message = await shown.message_with_lines(store.blobs)
    message.settled |= _nothing_is_coming(who, document, page)
    return message


async def show_to(
    session: AsyncSession, document: Document, page: Page, name: str, reading_id: str | None, *, mark_seen: bool = True
) -> Shown:
    holders = await cursors.holders(session, document, name)
    shown = await show(session, document, page, reading_id, mark_seen=mark_seen)
    return replace(shown, held_by=holders.get(page.id, ""))


async def _wait_until_settled(store: Store, who: Caller, request: pb.GetPageRequest) -> None:
    started = time.monotonic()
    while (waited := time.monotonic() - started) < WAIT_SECONDS:
        with suppress(NotSplitYet):
            async with store.database.read() as session:
                document = await get_document(session, request.document_id, who.workspace)
                page = await find_page(session, document, request.page)
                is_behind = document.free and await hands.is_behind(session, document)
            if (
                document.stop
                or _nothing_is_coming(who, document, page)
                or (is_settled(document, page) and not is_behind)
            ):
                return
            if is_behind or _can_hurry(who, document, page):
                async with documents.change(store, document.id, who.workspace) as change:
                    page = await find_page(change.session, change.document, page.id)
                    await schedule.freshen(change, [page], Priority.AWAITED)
        await asyncio.sleep(min(0.02 + waited / 20, 0.25))


def _may_ask(who: Caller, document: Document) -> bool:
    """A viewer spends nothing."""
    return document.free or who.role != Role.VIEWER


def _can_hurry(who: Caller, document: Document, page: Page) -> bool:
    is_waiting_its_turn = page.progress in UNDER_WAY and page.priority > Priority.AWAITED
    return _may_ask(who, document) and (is_waiting_its_turn or schedule.needs_reading(document, page))


def _nothing_is_coming(who: Caller, document: Document, page: Page) -> bool:
    return not _may_ask(who, document) and page.progress not in UNDER_WAY
