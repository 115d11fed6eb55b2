"""Takes pages out of a document, and puts them back as they were."""

import time
from collections.abc import Sequence

from sqlalchemy import delete, exists, select

from inkloop.core.errors import WrongState
from inkloop.core.states import VERIFIED, Ingest, PageProgress
from inkloop.documents import hands, revisions, schedule, search_index
from inkloop.documents.pages import make_room, number_aside, renumber
from inkloop.store import keys
from inkloop.store.store import Change
from inkloop.store.tables import Page, Revision, StepResult

SET_ASIDE = {"progress": PageProgress.BLANK, "flag": "", "first_in_review": False, "outdated": False}


async def remove(change: Change, pages: Sequence[Page], by: str) -> None:
    """The last goes first, so that each remembers the page that really stood before it."""
    session, document = change.session, change.document
    if document.ingest == Ingest.RUNNING:
        raise WrongState("The document is still being split. Remove pages when that is done.")
    if len(pages) == document.pages:
        raise WrongState("That would leave the document with no page. Delete the document instead.")
    for page in sorted(pages, key=lambda page: -page.number):
        await schedule.cancel_run(change, page)
        number = page.number
        page.before_trash = {name: getattr(page, name) for name in SET_ASIDE} | {
            "number": number,
            "after": await session.scalar(select(Page.id).filter_by(document_id=document.id, number=number - 1)),
            "revision_id": page.standing_revision_id,
            "verified": page.verdict in VERIFIED,
        }
        await revisions.let_stand(change, page, None)
        await search_index.update(change, [(page, "")])
        for name, value in SET_ASIDE.items():
            setattr(page, name, value)
        page.trashed_at, page.trashed_by = time.time(), by
        page.number = await number_aside(change)
        await renumber(change, number + 1, document.pages, Page.number - 1)
        document.pages -= 1
        document.expected_pages -= 1
    hands.outdate(change)


async def restore(change: Change, page: Page) -> None:
    session, document, before = change.session, change.document, page.before_trash
    assert before
    number = await _place_for(change, page)
    await make_room(change, number, 1)
    document.expected_pages += 1
    for name in SET_ASIDE:
        setattr(page, name, before[name])
    page.number, page.progress = number, PageProgress(before["progress"])
    page.trashed_at = page.trashed_by = page.before_trash = None
    revision = await session.get_one(Revision, before["revision_id"]) if before["revision_id"] else None
    await revisions.let_stand(change, page, revision)
    hands.outdate(change)


async def erase(change: Change, page: Page) -> None:
    """With the earlier images that only it could bring back. The sweep finds what else was derived from them."""
    session, document = change.session, change.document
    change.blobs_to_delete += filter(
        None, await session.scalars(select(StepResult.blob_key).filter_by(page_id=page.id))
    )
    await session.execute(delete(Page).filter_by(id=page.id))
    shared = exists().where(Page.document_id == document.id, Page.image_hash == page.image_hash)
    if page.image_hash and not await session.scalar(select(shared)):
        change.blobs_to_delete += [keys.image(document, page.image_hash), keys.thumbnail(document, page.image_hash)]
    document.served_at = time.time()
    ours = select(Page).filter_by(document_id=document.id)
    for scan in (await session.scalars(ours.filter_by(scan_of=page.id))).all():
        await erase(change, scan)
    if page.spread_id and not await session.scalar(select(ours.filter_by(spread_id=page.spread_id).exists())):
        for spread in (await session.scalars(ours.filter_by(id=page.spread_id))).all():
            await erase(change, spread)


async def _place_for(change: Change, page: Page) -> int:
    """After the nearest page before it that is still there, wherever that has been moved."""
    assert page.before_trash
    earlier: Page | None = page
    while earlier and earlier.before_trash:
        if earlier.before_trash["after"] is None:
            return 1
        earlier = await change.session.get(Page, earlier.before_trash["after"])
    return earlier.number + 1 if earlier else min(int(page.before_trash["number"]), change.document.pages + 1)
