"""Splits a document's files into pages.

One asyncio task unpacks the files and stores the images. Another commits the pages that are ready, with the
checkpoint, a few times a second. So page 1 is read while the rest are split, and another worker can go on from any
page. Files are opened only in a child process, which is killed when it passes a limit.
"""

import asyncio
from collections.abc import AsyncIterator, Collection
from contextlib import suppress
from dataclasses import replace

from sqlalchemy import select

from inkloop import documents
from inkloop.documents import preset_versions
from inkloop.ingest import new_pages
from inkloop.ingest.outcomes import Outcome, Split
from inkloop.ingest.sources import SourceFiles
from inkloop.ingest.unpacking import Unpacking
from inkloop.runtime import scratch
from inkloop.runtime.children import Children
from inkloop.runtime.encryption import Encryption
from inkloop.store import images
from inkloop.store.store import Store
from inkloop.store.tables import Source
from inkloop.tasks.tasks import Claim

COMMIT_SECONDS = 0.3
MOST_READY = 100  # keeps each transaction short


class SplitFiles:
    def __init__(self, store: Store, slots: int, allowed_hosts: Collection[str], encryption: Encryption) -> None:
        self.store, self.allowed_hosts, self.encryption = store, allowed_hosts, encryption
        self.idle = [Children(1) for _ in range(slots)]  # one for each task, since it keeps its PDF open

    async def run(self, claim: Claim) -> None:
        document = claim.document
        async with self.store.database.read() as session:
            threshold = (await preset_versions.of_document(session, document)).settings.blank_threshold
            batch = select(Source).filter_by(document_id=document.id, batch=document.batches - 1, container_id=None)
            sources = (await session.scalars(batch.order_by(Source.position))).all()
        child = self.idle.pop()
        try:
            with scratch.folder() as folder:
                source_files = SourceFiles(
                    self.store.blobs, document, child, folder, self.allowed_hosts, self.encryption
                )
                await self._take_in(claim, Unpacking(self.store, claim, threshold).outcomes(source_files, sources))
        except BaseException:
            await child.aclose()  # it may hold a file open
            child = Children(1)
            raise
        finally:
            self.idle.append(child)
        async with documents.holding(self.store, claim) as (change, task):
            await new_pages.end(change, task, "")

    async def give_up(self, claim: Claim, reason: str) -> None:
        async with documents.holding(self.store, claim) as (change, task):
            await new_pages.end(change, task, reason)

    async def aclose(self) -> None:
        await asyncio.gather(*(child.aclose() for child in self.idle))

    async def _take_in(self, claim: Claim, outcomes: AsyncIterator[Outcome]) -> None:
        ready: asyncio.Queue[Outcome] = asyncio.Queue(MOST_READY)
        storing = asyncio.create_task(self._store_images(claim, outcomes, ready))
        try:
            while not (storing.done() and ready.empty()):
                first = asyncio.create_task(ready.get())
                try:
                    await asyncio.wait([first, storing], return_when=asyncio.FIRST_COMPLETED)
                finally:
                    nothing_came = first.cancel()
                if nothing_came:
                    continue
                found = [first.result(), *(ready.get_nowait() for _ in range(ready.qsize()))]
                async with documents.holding(self.store, claim) as (change, task):
                    task.attempts = 1  # progress makes up for earlier failures
                    await new_pages.record(change, found)
                await asyncio.wait([storing], timeout=0 if len(found) >= MOST_READY else COMMIT_SECONDS)
            await storing
        finally:
            storing.cancel()
            with suppress(Exception, asyncio.CancelledError):
                await storing

    async def _store_images(
        self, claim: Claim, outcomes: AsyncIterator[Outcome], ready: asyncio.Queue[Outcome]
    ) -> None:
        async for outcome in outcomes:
            if isinstance(outcome, Split) and outcome.image:
                await images.put(self.store.blobs, claim.document, outcome.image)
                outcome = replace(outcome, image=replace(outcome.image, master=b"", thumbnail=b""))
            await ready.put(outcome)
