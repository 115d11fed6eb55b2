"""Readings that a person asks for, outside the window."""

from sqlalchemy import func, select

from inkloop.core import files
from inkloop.core.errors import BadInput, WrongState
from inkloop.core.states import UNDER_WAY, VERIFIED, PageProgress
from inkloop.documents import runs, schedule
from inkloop.store.store import Change
from inkloop.store.tables import PAGE_IS_OPEN, PAGE_IS_VERIFIED, FollowUp, Page
from inkloop.tasks.tasks import Priority


async def reread(change: Change, page: Page) -> None:
    if page.verdict in VERIFIED and change.document.follows_up:
        return await _follow_up_again(change, page)
    if page.verdict in VERIFIED:
        raise WrongState(f"Page {page.number} is verified, so a new reading would not be shown. Undo that first.")
    if not page.image_hash:
        raise _no_image(page)
    if page.progress in UNDER_WAY:
        await schedule.freshen(change, [page], Priority.AWAITED)
    else:
        await schedule.start_runs(change, [page], Priority.AWAITED, insisted=True)


def _no_image(page: Page) -> WrongState:
    is_locked = files.needs_password(page.failure.removeprefix(page.source_name))
    remedy = "`inkloop retry` takes the password." if is_locked else "`inkloop replace` gives it another scan."
    return WrongState(f"Page {page.number} has no image to read: {page.failure} {remedy}")


async def _follow_up_again(change: Change, page: Page) -> None:
    await runs.forget_follow_up(change, page)
    await runs.start_follow_up(change, page)


async def reread_all(change: Change, *, failed: bool, outdated: bool, verified: bool) -> int:
    if not (failed or outdated or verified):
        raise BadInput("Say which pages to read again: the failed, outdated or verified ones.")
    if verified and not change.document.follows_up:
        raise WrongState("This document's preset has no steps after verification, so verified pages stay as they are.")
    again = select(Page).where(Page.document_id == change.document.id, PAGE_IS_VERIFIED)
    again = again if verified else again.join(FollowUp).where(FollowUp.failure != "")
    followed = (
        (await change.session.scalars(again)).all() if change.document.follows_up and (verified or failed) else []
    )
    for page in followed:
        await _follow_up_again(change, page)
    unverified = select(Page).where(Page.document_id == change.document.id, Page.verdict.is_(None))
    idle = await change.session.scalars(unverified.where(Page.image_hash != "", Page.progress.not_in(UNDER_WAY)))
    pages = [page for page in idle if (failed and page.progress == PageProgress.FAILED) or (outdated and page.outdated)]
    without_image = unverified.where(Page.image_hash == "", Page.number > 0).order_by(Page.number).limit(1)
    if failed and not (pages or followed) and (first := await change.session.scalar(without_image)):
        raise _no_image(first)
    await schedule.start_runs(change, pages, Priority.BULK, insisted=True)
    return len(pages) + len(followed)


async def transcribe_rest(change: Change) -> int:
    """Gives the number of pages that are now to be read. The schedule queues them."""
    document = change.document
    document.read_all, document.rest_generation = True, document.generation if document.free else 0
    rest = select(func.count()).where(Page.document_id == document.id, PAGE_IS_OPEN, schedule.is_in_rest(document))
    return await change.session.scalar(rest) or 0
