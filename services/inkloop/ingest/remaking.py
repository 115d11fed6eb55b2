"""Makes a page's missing or damaged image again, from the file that it came from.

No record says which turns and cuts led from that file to the page, but `earlier_images` holds the hash of every image
on the way. So each possible edit is tried, and followed if it gives one of those. Only an image with the page's own
hash is stored: no record changes, and a wrong guess does no harm.
"""

import logging
from bisect import bisect_left
from collections.abc import AsyncGenerator, AsyncIterator, Sequence
from contextlib import aclosing, asynccontextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from sqlalchemy import select
from sqlalchemy.ext.asyncio import AsyncSession

from inkloop import documents
from inkloop.core import geometry
from inkloop.core.page_image import PageImage
from inkloop.ingest import archive, render
from inkloop.ingest.sources import UNREADABLE, LocalFile, in_child, storage_present
from inkloop.runtime import scratch
from inkloop.runtime.children import Children
from inkloop.store import images, keys
from inkloop.store.blobs import Blobs, MissingBlob
from inkloop.store.store import Store
from inkloop.store.tables import Document, Page, Source
from inkloop.tasks import tasks
from inkloop.tasks.tasks import Claim

log = logging.getLogger(__name__)

MISORDERED_SCANS = 50  # how far to look where several files have the same name


class Scan(NamedTuple):
    source: Source
    container: Source | None
    page_index: int


@dataclass(frozen=True)
class Origin:
    """What the records say about where a page's image came from."""

    document: Document
    page: Page
    siblings: Sequence[Page]  # all that were cut from the same scan, with the page itself
    scans: Sequence[Scan]  # those that it may have come from, the likeliest first

    @classmethod
    async def of(cls, session: AsyncSession, document: Document, page: Page) -> "Origin":
        source = await session.get(Source, page.source_id) if page.source_id else None
        if source is None or page.source_index is None:
            return await cls._by_name(session, document, page)
        same = select(Page).filter_by(document_id=document.id, source_id=source.id, source_index=page.source_index)
        container = await session.get(Source, source.container_id) if source.container_id else None
        return cls(document, page, (await session.scalars(same)).all(), [Scan(source, container, page.source_index)])

    @classmethod
    async def _by_name(cls, session: AsyncSession, document: Document, page: Page) -> "Origin":
        """An earlier release's page knows only its file's name and when it came in, and others may have gone since."""
        namesakes = select(Page).filter_by(document_id=document.id, source_name=page.source_name)
        siblings = (await session.scalars(namesakes.filter_by(serial=page.serial))).all()
        serials = sorted(await session.scalars(namesakes.with_only_columns(Page.serial).distinct()))
        named = select(Source).filter_by(document_id=document.id, name=page.source_name)
        sources = (await session.scalars(named.order_by(Source.batch, Source.position))).all()
        scans: list[Scan] = []
        for source in sources:
            container = await session.get(Source, source.container_id) if source.container_id else None
            scans += [Scan(source, container, index) for index in range(source.pages_split)]
        first = bisect_left(serials, page.serial)
        last = first + len(scans) - len(serials)
        margin = MISORDERED_SCANS if len(sources) > 1 else 0
        return cls(document, page, siblings, scans[first : last + 1 + margin] + scans[max(first - margin, 0) : first])

    @property
    def hashes(self) -> set[str]:
        return {known for page in self.siblings for known in (page.image_hash, *page.earlier_images)}

    def gutters(self, image_hash: str) -> set[int]:
        """Where that image may have been cut: at an edge of one of the pages that it became."""
        return {
            round(edge)
            for page in self.siblings
            if (affine := page.earlier_images.get(image_hash))
            for edge in geometry.box_before(affine, page.width, page.height)[::2]
        }


class Remaker:
    """Keeps the last scan's file at hand, so give it the pages in the order of their `serial`."""

    def __init__(self, blobs: Blobs, children: Children, folder: Path) -> None:
        self.blobs, self.children, self.folder = blobs, children, folder
        self.at_hand: dict[str, Path] = {}  # by key

    async def remake(self, origin: Origin) -> bool:
        """Whether the page's image and thumbnail are whole at the end."""
        seen: set[str] = set()
        async with aclosing(self._starting_points(origin)) as starting_points:
            async for start in starting_points:
                waiting = [start]
                while waiting:
                    if (image := waiting.pop()).sha256 == origin.page.image_hash:
                        await images.put(self.blobs, origin.document, image)
                        return True
                    if image.sha256 in origin.hashes - seen:
                        seen.add(image.sha256)
                        waiting += await self._edits(image, origin.gutters(image.sha256))
        return False

    async def _starting_points(self, origin: Origin) -> AsyncGenerator[PageImage, None]:
        """The page's own image, if only its thumbnail is lost; earlier ones that are still stored; the scan."""
        earlier = [known for known, affine in origin.page.earlier_images.items() if affine]
        for image_hash in (origin.page.image_hash, *reversed(earlier)):
            with suppress(MissingBlob, *UNREADABLE):
                master = await images.get(self.blobs, origin.document, image_hash)
                yield await in_child(self.children, render.describe, master)
        for source, container, index in origin.scans:
            with suppress(MissingBlob, *UNREADABLE), storage_present(self.blobs):  # it is lost too, or has a password
                file = LocalFile.at(await self._file(origin.document, source, container))
                yield await in_child(self.children, render.render_page, str(file.path), file.kind or "", index, 0.0)

    async def _file(self, document: Document, source: Source, container: Source | None) -> Path:
        if container is None or await self.blobs.size(keys.source(document, source.id)) is not None:
            return await self._kept_file(document, source)
        packed, unpacked = await self._kept_file(document, container), self.folder / "entry"
        await in_child(self.children, render.release)
        await in_child(self.children, archive.extract, str(packed), source.entry, "", str(unpacked))
        return unpacked

    async def _kept_file(self, document: Document, source: Source) -> Path:
        if (key := keys.source(document, source.id)) not in self.at_hand:
            for release in (render.release, archive.release):
                await in_child(self.children, release)
            self.at_hand.clear()
            self.at_hand[key] = await self.blobs.local_file(key, self.folder / "file")
        return self.at_hand[key]

    async def _edits(self, image: PageImage, gutters: set[int]) -> list[PageImage]:
        edited = [await in_child(self.children, render.rotate, image.master, degrees) for degrees in (90, 180, 270)]
        for gutter in gutters:
            if 0 < gutter < image.width:
                edited += await in_child(self.children, render.cut, image.master, gutter / image.width)
        return edited


@asynccontextmanager
async def remaker(blobs: Blobs) -> AsyncIterator[Remaker]:
    with scratch.folder() as folder:
        async with aclosing(Children(1)) as children:
            yield Remaker(blobs, children, folder)


class RemakeImages:
    """The task, which goes through all of a document's pages."""

    def __init__(self, store: Store) -> None:
        self.store = store

    async def run(self, claim: Claim) -> None:
        document, blobs = claim.document, self.store.blobs
        async with self.store.database.read() as session:
            with_image = select(Page).filter_by(document_id=document.id).where(Page.image_hash != "")
            pages = (await session.scalars(with_image.order_by(Page.serial))).all()
        async with remaker(blobs) as maker:
            for page in pages:
                if not await images.are_whole(blobs, document, page.image_hash):
                    async with self.store.database.read() as session:
                        origin = await Origin.of(session, document, page)
                    if not await maker.remake(origin):
                        log.warning("The image of page %d cannot be made again", page.number)
        async with documents.holding(self.store, claim) as (change, task):
            await tasks.finish(change, task)

    async def give_up(self, claim: Claim, reason: str) -> None:
        async with documents.holding(self.store, claim) as (change, task):
            await tasks.finish(change, task)
