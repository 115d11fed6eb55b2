"""Deleted documents, removed pages and replaced scans rest for 30 days, out of lists, search and learning."""

import logging
import time
from collections.abc import Sequence
from contextlib import suppress

from sqlalchemy import Row, Select, func, null, select, union_all
from sqlalchemy.ext.asyncio import AsyncSession

from inkloop.core.errors import NotFound, WrongState
from inkloop.documents import changes, deletion, hands, removed_pages, scans
from inkloop.documents.views import moment
from inkloop.store.store import Store
from inkloop.store.tables import PAGE_IS_VERIFIED, Document, Page, Task
from inkloop.tasks import tasks
from inkloop.v1.ingest_pb2 import TrashItem

log = logging.getLogger(__name__)

KEPT_SECONDS = 30 * 24 * 3600

Item = Row[str, str | None, float]  # a document's id, a page's id if only that is in the trash, and since when


async def throw_away(store: Store, document_id: str, workspace: str, by: str) -> None:
    async with changes.change(store, document_id, workspace) as change:
        document = change.document
        for task in await change.session.scalars(
            select(Task).filter_by(document_id=document.id).where(Task.claim > "")
        ):
            await tasks.hand_back(change, task, delay=0, use_attempt=False)
        document.trashed_at, document.trashed_by = time.time(), by
        document.request_id = None  # the same request now makes a new document
        hands.outdate(change)
        await tasks.recount(change)
    log.info("Document %s was moved to the trash", document_id)
    await deletion.release_followers(store, document_id)


async def restore(store: Store, item: Item, by: str) -> None:
    document_id, page_id, _ = item
    async with changes.change(store, document_id, None) as change:
        page = await change.session.get(Page, page_id) if page_id else None
        if page_id and change.document.is_gone:
            raise WrongState(f"That page's document is in the trash too. Restore {document_id} first.")
        if page and page.scan_of:
            await scans.restore(change, page, by)
        elif page and page.trashed_at:
            await removed_pages.restore(change, page)
        elif change.document.is_in_trash:
            change.document.trashed_at = change.document.trashed_by = None
            hands.outdate(change)
            await tasks.recount(change)
            change.queues_to_wake.update(tasks.QUEUES.values())
    log.info("%s was restored from the trash", page_id or document_id)


async def erase(store: Store, item: Item, wait_seconds: float = deletion.WAIT_SECONDS) -> None:
    """Leaves it alone if it has been restored meanwhile."""
    document_id, page_id, _ = item
    with suppress(NotFound):
        if page_id is None:
            return await deletion.delete_forever(
                store, document_id, lambda document: document.is_in_trash, wait_seconds
            )
        async with changes.change(store, document_id, None) as change:
            if (page := await change.session.get(Page, page_id)) and page.trashed_at:
                await removed_pages.erase(change, page)
        log.info("Page %s was deleted for good", page_id)


async def empty(store: Store, items: Sequence[Item]) -> None:
    """What takes longer than a caller waits is left to the documents' own tasks."""
    deadline = time.monotonic() + deletion.WAIT_SECONDS
    for item in items:
        await erase(store, item, wait_seconds=max(deadline - time.monotonic(), 0))


async def find(session: AsyncSession, workspace: str, item_id: str) -> Item:
    found = contents(workspace).subquery()
    named = select(found).where(func.coalesce(found.c.page_id, found.c.document_id) == item_id)
    if (item := (await session.execute(named)).first()) is None:
        raise NotFound(f"The trash holds no {item_id[:40]!r}. `inkloop trash list` shows the ids.")
    return item


def contents(workspace: str | None, before: float | None = None) -> Select[str, str | None, float]:
    """The last to be deleted comes first."""
    ours = [~Document.deleted, *([Document.workspace == workspace] if workspace else [])]
    documents = select(Document.id.label("document_id"), null().label("page_id"), Document.trashed_at)
    pages = select(Page.document_id, Page.id, Page.trashed_at).join(Document)
    both = union_all(
        documents.where(*ours, Document.trashed_at.is_not(None)), pages.where(*ours, Page.trashed_at.is_not(None))
    ).subquery()
    items = select(both.c.document_id, both.c.page_id, both.c.trashed_at).order_by(both.c.trashed_at.desc())
    return items.where(both.c.trashed_at < before) if before else items


async def messages(session: AsyncSession, items: Sequence[Item]) -> list[TrashItem]:
    ids = {document_id for document_id, _, _ in items}
    documents = {found.id: found for found in await session.scalars(select(Document).where(Document.id.in_(ids)))}
    removed = select(Page).where(Page.id.in_([page_id for _, page_id, _ in items if page_id]))
    pages = {page.id: page for page in await session.scalars(removed)}
    counts = select(Page.document_id, func.count()).where(Page.document_id.in_(ids), PAGE_IS_VERIFIED)
    verified = dict((await session.execute(counts.group_by(Page.document_id))).all())
    found = []
    for document_id, page_id, since in items:
        document = documents[document_id]
        message = TrashItem(
            id=page_id or document_id,
            document_id=document_id,
            title=document.title,
            pages=document.pages,
            verified_pages=verified.get(document_id, 0),
            deleted_by=document.trashed_by or "",
            delete_time=moment(since),
            expire_time=moment(since + KEPT_SECONDS),
        )
        if page_id and (before := pages[page_id].before_trash):
            message.page_number, message.pages, message.verified_pages = before["number"], 1, int(before["verified"])
            message.deleted_by, message.is_scan = pages[page_id].trashed_by or "", bool(pages[page_id].scan_of)
        found.append(message)
    return found
