"""The tasks that write an export and, a week later, remove it."""

import asyncio
import time
from collections.abc import AsyncIterator, Collection
from pathlib import Path
from tempfile import TemporaryDirectory

from inkloop import outside
from inkloop.core.formats import ENDINGS
from inkloop.export.formats import WRITERS
from inkloop.rpc.verify_client import VerifyClient
from inkloop.store import keys, tasks
from inkloop.store.store import Change, Store
from inkloop.store.tables import Export, Task
from inkloop.store.tasks import Claim, Priority
from inkloop.store.views import document_message
from inkloop.v1.verify_pb2 import Page

KEEP_SECONDS = 7 * 24 * 3600
PROGRESS_PAGES = 500


class WriteExport:
    def __init__(self, store: Store, verify: VerifyClient, allowed_hosts: Collection[str]) -> None:
        self.store, self.verify, self.allowed_hosts = store, verify, allowed_hosts

    async def run(self, claim: Claim) -> None:
        async with self.store.database.read() as session:
            export = await session.get_one(Export, claim.task.subject)
            document = await document_message(session, claim.document)
        key = keys.export(claim.document, claim.task.claim, ENDINGS[export.format])
        with TemporaryDirectory(prefix="inkloop-") as scratch:
            file = Path(scratch, "export")
            await WRITERS[export.format](file, document, self._pages(claim))
            if export.destination_url:
                await asyncio.to_thread(outside.send, file, export.destination_url, self.allowed_hosts)
            await self.store.blobs.put(key, file)
        async with tasks.holding(self.store, claim) as (change, task):
            export = await change.session.get_one(Export, export.id)
            export.blob_key, export.pages_written = key, document.pages
            await _finish(change, task)

    async def give_up(self, change: Change, task: Task, reason: str) -> None:
        (await change.session.get_one(Export, task.subject)).failure = reason
        await _finish(change, task)

    async def _pages(self, claim: Claim) -> AsyncIterator[Page]:
        async for page in self.verify.pages(claim.document):
            yield page
            if page.number % PROGRESS_PAGES == 0:
                async with tasks.holding(self.store, claim) as (change, task):
                    (await change.session.get_one(Export, task.subject)).pages_written = page.number


async def _finish(change: Change, task: Task) -> None:
    await tasks.finish(change, task)
    export = await change.session.get_one(Export, task.subject)
    export.destination_url = ""
    if export.failure or not export.keep:
        tasks.add(change, "expire", Priority.CHORE, subject=export.id, due_at=time.time() + KEEP_SECONDS)


class ExpireExport:
    def __init__(self, store: Store) -> None:
        self.store = store

    async def run(self, claim: Claim) -> None:
        async with tasks.holding(self.store, claim) as (change, task):
            export = await change.session.get_one(Export, task.subject)
            change.blobs_to_delete += filter(None, [export.blob_key])
            await change.session.delete(export)
            await tasks.finish(change, task)

    async def give_up(self, change: Change, task: Task, reason: str) -> None:
        await tasks.start_over(change, task, delay=KEEP_SECONDS)
