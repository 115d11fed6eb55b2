"""Turning, cutting and moving pages. Readings and revisions never change: the page notes where their lines now lie."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from sqlalchemy import case

from inkloop import documents
from inkloop.core import files, geometry
from inkloop.core.errors import BadInput, Conflict, WrongState
from inkloop.core.page_image import PageImage
from inkloop.core.states import PageProgress
from inkloop.documents import hands, schedule, texts
from inkloop.documents.pages import find_page, renumber
from inkloop.documents.texts import PageText
from inkloop.ingest import render
from inkloop.ingest.arranging import halves
from inkloop.ingest.sources import in_child
from inkloop.runtime.children import Children
from inkloop.store import images
from inkloop.store.store import Change, Store, get_document
from inkloop.store.tables import Document, Page, new_id
from inkloop.v1 import ingest_pb2 as pb

NARROWEST = 0.05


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
            _give_image(page, image, geometry.turn(degrees, page.width, page.height))

    async def split(self, request: pb.SplitPageRequest, workspace: str, by: str) -> None:
        document, before, master = await self._open(request, workspace)
        gutter = request.gutter if request.HasField("gutter") else None
        if gutter is not None and not NARROWEST <= gutter <= 1 - NARROWEST:
            raise BadInput(f"The gutter is a share of the page's width, from {NARROWEST} to {1 - NARROWEST}.")
        left, right = await in_child(self.children, render.cut, master, gutter)
        for image in (left, right):
            await images.put(self.store.blobs, document, image)
        both = await halves.divide(self.store.blobs, document, before, left, right, request.right_to_left)

        async with self._editing(document, before.page) as (change, page):
            if page.revisions != before.page.revisions:
                raise Conflict(f"Page {page.number} has just been given new text. Look at it, and split it again.")
            second = await _add_after(change, page)
            for target, half in zip((page, second), both, strict=True):
                _give_image(target, half.image, half.affine)
                await halves.give_text(change, target, half, before, by)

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
        raise Conflict(f"Page {page.number} has been turned or split meanwhile. Look at it again.")


def _give_image(page: Page, image: PageImage, affine: geometry.Affine) -> None:
    earlier = {known: geometry.after(first, affine) for known, first in page.earlier_images.items()}
    page.earlier_images = {
        known: transform for known, transform in (earlier | {page.image_hash: affine}).items() if known != image.sha256
    }
    page.image_hash, page.width, page.height = image.sha256, image.width, image.height


async def _add_after(change: Change, page: Page) -> Page:
    document = change.document
    files.check_page_count(document.expected_pages + 1)
    await renumber(change, page.number + 1, document.pages, Page.number + 1)
    document.pages, document.expected_pages = document.pages + 1, document.expected_pages + 1
    added = Page(id=new_id(), document_id=document.id, number=page.number + 1, progress=PageProgress.PENDING)
    added.source_name, added.image_hash, added.serial = page.source_name, page.image_hash, page.serial
    change.session.add(added)
    await change.session.flush()
    return added
