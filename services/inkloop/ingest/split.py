"""Splits a document's files into pages.

Each page is committed alone, with the checkpoint, so page 1 is read while the rest are split, and another worker
can go on from any page. Files are opened only in a child process, which is killed when it passes a limit.
"""

import asyncio
from collections.abc import Collection
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from sqlalchemy import select, update

from inkloop.children import ChildFailed, Children
from inkloop.core import files
from inkloop.core.errors import BadInput, TooLarge
from inkloop.core.page_image import PageImage
from inkloop.core.states import Ingest, Progress
from inkloop.ingest import sources
from inkloop.store import keys, presets, schedule, tasks
from inkloop.store.store import Change, Store
from inkloop.store.tables import Page, Source, Task
from inkloop.store.tasks import Claim, Priority

PAGE_SECONDS = 120
PAGE_MEGABYTES = 3000
UNREADABLE = (BadInput, TooLarge, ChildFailed)


class Split:
    def __init__(self, store: Store, slots: int, allowed_hosts: Collection[str]) -> None:
        self.store, self.allowed_hosts = store, allowed_hosts
        self.idle = [Children(1) for _ in range(slots)]  # one for each task, since it keeps its PDF open

    async def run(self, claim: Claim) -> None:
        async with self.store.database.read() as session:
            threshold = (await presets.of_document(session, claim.document)).settings.blank_threshold
            in_order = select(Source).where(Source.document_id == claim.document.id).order_by(Source.position)
            unsplit = [source for source in await session.scalars(in_order) if source.pages != source.pages_split]
        child = self.idle.pop()
        try:
            for source in unsplit:
                with TemporaryDirectory(prefix="inkloop-", ignore_cleanup_errors=True) as scratch:
                    await self._split_file(claim, source, child, Path(scratch, "source"), threshold)
        except BaseException:
            await child.close()  # it may hold the file open
            child = Children(1)
            raise
        finally:
            self.idle.append(child)
        async with tasks.holding(self.store, claim) as (change, task):
            await _end(change, task, await _why_nothing_came(change))

    async def give_up(self, change: Change, task: Task, reason: str) -> None:
        await _end(change, task, reason)

    async def aclose(self) -> None:
        await asyncio.gather(*(child.close() for child in self.idle))

    async def _split_file(self, claim: Claim, source: Source, child: Children, scratch: Path, threshold: float) -> None:
        try:
            path = await sources.take(self.store.blobs, claim.document, source, scratch, self.allowed_hosts)
            with path.open("rb") as file:
                kind = files.kind_of(file.read(files.HEAD_BYTES))
            pages = await _render(child, "count_pages", str(path), kind) if kind == "pdf" else 1
        except UNREADABLE as error:
            return await self._add_page(claim, source, source.pages_split + 1, f"{source.name}: {error}")

        for index in range(source.pages_split, pages):
            try:
                image = await _render(child, "render_page", str(path), kind, index, threshold)
            except UNREADABLE as error:
                place = f"{source.name}, page {index + 1}" if pages > 1 else source.name
                await self._add_page(claim, source, pages, f"{place}: {error}")
            else:
                await asyncio.gather(
                    self.store.blobs.put(keys.image(claim.document, image.sha256), image.master),
                    self.store.blobs.put(keys.thumbnail(claim.document, image.sha256), image.thumbnail),
                )
                await self._add_page(claim, source, pages, image)
        if kind == "pdf":
            await _render(child, "release")

    async def _add_page(self, claim: Claim, source: Source, pages_in_file: int, outcome: PageImage | str) -> None:
        """`outcome` is the page's image, or why it has none."""
        async with tasks.holding(self.store, claim) as (change, task):
            document, checkpoint = change.document, await change.session.get_one(Source, source.id)
            document.expected_pages += pages_in_file - (checkpoint.pages or 1)
            files.check_page_count(document.expected_pages)
            checkpoint.pages, checkpoint.pages_split = pages_in_file, checkpoint.pages_split + 1
            checkpoint.url = checkpoint.authorization = ""
            task.attempts = 1  # progress makes up for earlier failures
            document.pages += 1

            page = Page(document_id=document.id, number=document.pages, source_name=source.name)
            if isinstance(outcome, str):
                page.progress, page.failure = Progress.FAILED, outcome
            else:
                page.progress = Progress.BLANK if outcome.blank else Progress.PENDING
                page.image_hash, page.width, page.height = outcome.sha256, outcome.width, outcome.height
            change.session.add(page)
            await schedule.advance(change)
            if document.read_all:
                await schedule.freshen(change, [page], Priority.BULK)


async def _render(child: Children, function: str, *args: object) -> Any:
    return await child.call(f"inkloop.ingest.render:{function}", *args, seconds=PAGE_SECONDS, megabytes=PAGE_MEGABYTES)


async def _why_nothing_came(change: Change) -> str:
    """The first page's failure, if no page has an image."""
    best = select(Page).where(Page.document_id == change.document.id).order_by(Page.image_hash == "", Page.number)
    page = await change.session.scalar(best.limit(1))
    if page is None:
        return "The files hold no pages."
    return "" if page.image_hash else page.failure


async def _end(change: Change, task: Task, failure: str) -> None:
    change.document.ingest = Ingest.FAILED if failure else Ingest.FINISHED
    change.document.reason = failure or change.document.reason
    unfetched = update(Source).where(Source.document_id == change.document.id, Source.url != "")
    await change.session.execute(unfetched.values(url="", authorization=""))
    await tasks.finish(change, task)
    await schedule.advance(change)
