"""Turning, cutting and moving pages. Readings and revisions never change: the page notes where their lines now lie."""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from sqlalchemy import case, update

from inkloop import documents
from inkloop.core import files, geometry
from inkloop.core.errors import BadInput, Conflict, WrongState
from inkloop.core.layout import Layout
from inkloop.core.states import UNDER_WAY, Ingest, PageProgress
from inkloop.documents import hands, scans, schedule, texts
from inkloop.documents.pages import find_page, make_room, renumber
from inkloop.documents.texts import PageText
from inkloop.ingest import render
from inkloop.ingest.arranging import halves, spreads
from inkloop.ingest.sources import in_child
from inkloop.runtime.children import Children
from inkloop.store import images
from inkloop.store.store import Change, Store, get_document
from inkloop.store.tables import Cursor, Document, Page, new_id
from inkloop.tasks.tasks import Priority
from inkloop.v1 import ingest_pb2 as pb

NARROWEST = 0.05
READING_SECONDS = 20  # shorter than proxies' usual patience


class Arranging:
    def __init__(self, store: Store, children: Children) -> None:
        self.store, self.children = store, children

    async def rotate(self, request: pb.RotatePageRequest, workspace: str) -> None:
        document, before, master = await self._open(request, workspace)
        if (degrees := request.degrees % 360) not in (90, 180, 270):
            raise BadInput("A page turns by 90, 180 or 270 degrees, clockwise.")
        image = await in_child(self.children, render.rotate, master, degrees)
        await images.put(self.store.blobs, document, image)
        async with self._editing(document, before.page) as (_, page):
            scans.edit(page, image, geometry.turn(degrees, page.width, page.height))

    async def split(self, request: pb.SplitPageRequest, workspace: str, by: str) -> None:
        document, before, master = await self._open(request, workspace)
        gutter = request.gutter if request.HasField("gutter") else None
        if gutter is not None and not NARROWEST <= gutter <= 1 - NARROWEST:
            raise BadInput(f"The gutter is a share of the page's width, from {NARROWEST} to {1 - NARROWEST}.")
        before, read = await self._placed(before)
        cut = await in_child(self.children, render.cut, master, gutter)
        both = await halves.divide(self.store.blobs, before, read, cut, first=int(request.right_to_left))
        for image in cut:
            await images.put(self.store.blobs, document, image)

        async with self._editing(document, before.page) as (change, page):
            if (page.revisions, page.standing_revision_id) != (before.page.revisions, before.page.standing_revision_id):
                raise Conflict(f"Page {page.number} has just been given new text. Look at it, and split it again.")
            before.page.reading_id = page.reading_id  # a newer one may have come
            kept, second = await scans.keep(change, page), await _add_after(change, page)
            for target, half in zip((page, second), both, strict=True):
                scans.edit(target, half.image, half.affine)
                await halves.give_text(change, target, half, before, by)
            spreads.note(kept, before.page, (page, second))
            await _drop_held_readings(change, page)

    async def undo_split(self, request: pb.UndoSplitRequest, workspace: str, by: str) -> None:
        async with self.store.database.read() as session:
            document = await get_document(session, request.document_id, workspace)
            page = await find_page(session, document, request.page)
            _check_image(page, request.image_hash or page.image_hash)
            split = await spreads.Split.of(session, page)
        joined = await spreads.joined_revision(self.store.blobs, split)
        async with self._editing(document, split.halves[0].page) as (change, page):
            if change.document.ingest == Ingest.RUNNING:
                raise WrongState("The document's files are still being split into pages. Try again when that is done.")
            await spreads.undo(change, split, joined, by)
            await _drop_held_readings(change, page)

    async def move(self, request: pb.MovePagesRequest, workspace: str) -> None:
        async with documents.change(self.store, request.document_id, workspace) as change:
            first, last = (await find_page(change.session, change.document, request.page)).number, change.document.pages
            count, to = request.count or 1, request.to
            if not 0 < count <= last - first + 1:
                raise BadInput(f"From page {first}, 1 to {last - first + 1} pages can move.")
            if not 0 < to <= last - count + 1:
                raise BadInput(f"Choose a new number from 1 to {last - count + 1}.")
            moving = Page.number.between(first, first + count - 1)
            numbers = Page.number + case((moving, to - first), else_=count if to < first else -count)
            await renumber(change, min(first, to), max(first, to) + count - 1, numbers)
            hands.outdate(change)

    async def _open(
        self, request: pb.RotatePageRequest | pb.SplitPageRequest, workspace: str
    ) -> tuple[Document, PageText, bytes]:
        async with self.store.database.read() as session:
            document = await get_document(session, request.document_id, workspace)
            text = await texts.of_page(session, page := await find_page(session, document, request.page))
        if not page.image_hash:
            raise WrongState(f"Page {page.number} has no image: {page.failure}")
        _check_image(page, request.image_hash or page.image_hash)
        return document, text, await images.get(self.store.blobs, document, page.image_hash)

    async def _placed(self, text: PageText) -> tuple[PageText, Layout]:
        """A page with its reading's layout. It is read first, if nothing says where a person's lines lie."""
        read = await text.read_layout(self.store.blobs)
        written = halves.written_on(text, read)
        if text.reading or written.is_placed or not written.text.strip():
            return text, read
        text = await self._read(text)
        return text, await text.read_layout(self.store.blobs)

    async def _read(self, text: PageText) -> PageText:
        document, before, deadline = text.document, text.page, time.monotonic() + READING_SECONDS
        reason = f"Page {before.number} has to be read first, to find where its lines lie"
        async with documents.change(self.store, document.id, document.workspace) as change:
            if change.document.stop:
                raise WrongState(f"{reason}, and the document is stopped. Resume it, and split the page again.")
            page = await find_page(change.session, change.document, before.id)
            if page.progress in UNDER_WAY:
                await schedule.freshen(change, [page], Priority.AWAITED)
            elif page.reading_id is None:
                await schedule.start_runs(change, [page], Priority.AWAITED, insisted=True)
        while time.monotonic() < deadline:
            async with self.store.database.read() as session:
                _check_image(page := await find_page(session, document, before.id), before.image_hash)
                if page.progress not in UNDER_WAY:
                    return await texts.of_page(session, page)
            await asyncio.sleep(0.1)
        raise WrongState(f"{reason}. That is under way. Split it again in a moment.")

    @asynccontextmanager
    async def _editing(self, document: Document, before: Page) -> AsyncIterator[tuple[Change, Page]]:
        async with documents.change(self.store, document.id, document.workspace) as change:
            page = await find_page(change.session, change.document, before.id)
            _check_image(page, before.image_hash)
            await schedule.cancel_run(change, page)  # it is reading the old image
            yield change, page
            hands.outdate(change)


def _check_image(page: Page, expected_hash: str) -> None:
    if page.image_hash != expected_hash:
        raise Conflict(f"Page {page.number} has been given another image meanwhile. Look at it again.")


async def _add_after(change: Change, page: Page) -> Page:
    document = change.document
    document.expected_pages += 1
    files.check_page_count(document.expected_pages)
    await make_room(change, page.number + 1, 1)
    added = Page(id=new_id(), document_id=document.id, number=page.number + 1, progress=PageProgress.PENDING)
    added.serial = page.serial
    scans.copy(page, added)
    change.session.add(added)
    await change.session.flush()
    return added


async def _drop_held_readings(change: Change, page: Page) -> None:
    """They are readings of more than the page now is, or of less."""
    holding = update(Cursor).filter_by(document_id=page.document_id, held_page_id=page.id)
    await change.session.execute(holding.values(held_reading_id=None))
