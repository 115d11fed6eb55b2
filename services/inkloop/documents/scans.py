"""A page's scan, and the earlier ones that are kept for an undo: a spread that was split, or a scan that was replaced.

Each of those is a row of `pages` that is in no document's order and has no text. So backups, the sweep and `doctor`
treat its image like any other.
"""

import time
from typing import Any

from sqlalchemy import update

from inkloop.core import geometry
from inkloop.core.errors import WrongState
from inkloop.core.page_image import PageImage
from inkloop.core.states import VERIFIED, PageProgress
from inkloop.documents import hands, schedule, search_index, texts
from inkloop.documents.pages import number_aside
from inkloop.store.store import Change
from inkloop.store.tables import Page, Reading, Source, new_id
from inkloop.tasks.tasks import Priority

OF_SCAN = (
    *("source_name", "source_id", "source_index", "scan_hash", "scan_shape", "spread_id"),
    *("image_hash", "width", "height", "earlier_images"),
)


def take_in(page: Page, source: Source, index: int, image: PageImage | None) -> None:
    page.source_name, page.source_id, page.source_index, page.spread_id = source.name, source.id, index, None
    if image:
        page.image_hash, page.width, page.height = image.sha256, image.width, image.height
        page.scan_hash, page.scan_shape = image.sha256, image.shape._asdict()


def copy(origin: Page, target: Page) -> None:
    origin.scan_hash = origin.first_image or None
    for name in OF_SCAN:
        setattr(target, name, getattr(origin, name))


def edit(page: Page, image: PageImage, affine: geometry.Affine) -> None:
    """Gives the page an image that `affine` has made of its present one."""
    page.scan_hash = page.first_image
    earlier = {known: first and geometry.after(first, affine) for known, first in page.earlier_images.items()}
    earlier[page.image_hash] = affine
    page.image_hash, page.width, page.height = image.sha256, image.width, image.height
    remember(page, earlier)


def remember(page: Page, earlier: dict[str, Any]) -> None:
    page.earlier_images = {known: affine for known, affine in earlier.items() if known not in ("", page.image_hash)}


async def keep(change: Change, page: Page) -> Page:
    """A row for the page's present scan. The reading that it has is kept as well."""
    kept = Page(id=new_id(), document_id=page.document_id, serial=page.serial, progress=PageProgress.BLANK)
    kept.number = await number_aside(change)
    copy(page, kept)
    change.session.add(kept)
    unseen = update(Reading).filter_by(id=page.reading_id, seen_at=None)
    await change.session.execute(unseen.values(seen_at=time.time()))
    return kept


async def replace(change: Change, page: Page, source: Source, image: PageImage, by: str) -> None:
    """The text stays, and the old scan goes to the trash."""
    await _throw_away(change, page, by)
    unrelated = dict.fromkeys([*page.earlier_images, page.image_hash])
    take_in(page, source, 0, image)
    remember(page, unrelated)
    await show_reading(change, page, None)
    if image.blank and not page.standing_revision_id:
        page.progress = PageProgress.BLANK


async def restore(change: Change, kept: Page, by: str) -> None:
    """The scan that took its place goes to the trash in turn."""
    page = await change.session.get_one(Page, kept.scan_of)
    if page.trashed_at:
        raise WrongState(f"That scan's page is in the trash too. Restore {page.id} first.")
    if not kept.image_hash:
        raise WrongState("That scan's image is lost. Give the page its file again with `inkloop replace`.")
    assert kept.before_trash
    await _throw_away(change, page, by)
    unrelated = dict.fromkeys([*page.earlier_images, page.image_hash])
    copy(kept, page)
    remember(page, unrelated | kept.earlier_images)
    await show_reading(change, page, kept.before_trash["reading_id"])
    await change.session.delete(kept)


async def show_reading(change: Change, page: Page, reading_id: str | None) -> None:
    """For a page that has just been given another image: an earlier reading of that, or else a new one."""
    session, document = change.session, change.document
    await schedule.cancel_run(change, page)
    reading = await session.get(Reading, reading_id) if reading_id else None
    page.reading_id, page.progress, page.failure = None, PageProgress.PENDING, ""
    page.outdated = page.first_in_review = False
    if reading:
        reading.seen_at = time.time()  # plain text is placed by the reading that was shown last
        page.reading_id, page.progress, page.generation = reading.id, PageProgress.TRANSCRIBED, reading.generation
    elif page.verdict in VERIFIED and document.free:  # no window comes to it, and a reading gives its lines' places
        await schedule.start_runs(change, [page], Priority.WINDOW, insisted=True)
    await search_index.update(change, [(page, search_index.searchable(await texts.of_page(session, page)))])
    hands.outdate(change)


async def _throw_away(change: Change, page: Page, by: str) -> None:
    if page.image_hash:
        kept = await keep(change, page)
        kept.scan_of, kept.trashed_at, kept.trashed_by = page.id, time.time(), by
        kept.before_trash = {"number": page.number, "verified": False, "reading_id": page.reading_id}
