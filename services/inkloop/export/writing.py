"""The tasks that write an export and, a week later, remove it."""

import asyncio
import time
from collections.abc import Collection, Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from inkloop import documents
from inkloop.core.formats import ENDINGS
from inkloop.documents import preset_versions
from inkloop.documents.views import document_message
from inkloop.export.bridge import Bridge
from inkloop.export.edition import Edition
from inkloop.export.formats import FORMATS
from inkloop.rpc.verify_client import VerifyClient
from inkloop.runtime import safe_http
from inkloop.store import keys
from inkloop.store.store import Change, Store
from inkloop.store.tables import Export, Task
from inkloop.tasks import tasks
from inkloop.tasks.tasks import Claim, Priority
from inkloop.v1.verify_pb2 import Page

KEEP_SECONDS = 7 * 24 * 3600
PROGRESS_SECONDS = 0.5


class WriteExport:
    def __init__(self, store: Store, verify: VerifyClient, allowed_hosts: Collection[str]) -> None:
        self.store, self.verify, self.allowed_hosts = store, verify, allowed_hosts

    async def run(self, claim: Claim) -> None:
        async with self.store.database.read() as session:
            export = await session.get_one(Export, claim.task.subject)
        key = keys.export(claim.document, claim.task.claim, ENDINGS[export.format])
        with TemporaryDirectory(prefix="inkloop-") as scratch:
            file = Path(scratch, "export")
            written = await self._write(file, claim, export)
            if export.destination_url:
                await asyncio.to_thread(safe_http.send, file, export.destination_url, self.allowed_hosts)
            await self.store.blobs.put(key, file)
        async with documents.holding(self.store, claim) as (change, task):
            export = await change.session.get_one(Export, export.id)
            export.blob_key, export.pages_written = key, written
            await _finish(change, task)

    async def give_up(self, claim: Claim, reason: str) -> None:
        async with documents.holding(self.store, claim) as (change, task):
            (await change.session.get_one(Export, task.subject)).failure = reason
            await _finish(change, task)

    async def _write(self, file: Path, claim: Claim, export: Export) -> int:
        """Returns how many pages it wrote."""
        async with self.store.database.read() as session:
            document = await document_message(session, claim.document)
            workflow = await preset_versions.workflow(session, claim.document.preset_id, claim.document.preset_hash, "")
        shape = workflow.preset.record_shape
        form, bridge, written = FORMATS[export.format], Bridge(), 0
        stream = self.verify.pages(claim.document, with_lines=form.needs_lines, verified_only=export.verified_only)

        def pages() -> Iterator[Page]:
            nonlocal written
            reported = time.monotonic()
            while page := bridge.wait_for(lambda: anext(stream, None)):
                yield page
                written += 1
                if time.monotonic() > reported + PROGRESS_SECONDS:
                    bridge.wait_for(partial(self._report, claim, written))
                    reported = time.monotonic()

        def image(page: Page) -> bytes:
            return bridge.wait_for(lambda: self.store.blobs.get(keys.image(claim.document, page.image_hash)))

        fields = None if shape is None else list(shape.get("properties", {}))
        edition = Edition(document, pages(), image, fields, export.verified_only, workflow.derived_fields())
        await bridge.run(lambda: form.write(file, edition))
        return written

    async def _report(self, claim: Claim, written: int) -> None:
        async with documents.holding(self.store, claim) as (change, task):
            (await change.session.get_one(Export, task.subject)).pages_written = written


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
        async with documents.holding(self.store, claim) as (change, task):
            export = await change.session.get_one(Export, task.subject)
            change.blobs_to_delete += filter(None, [export.blob_key])
            await change.session.delete(export)
            await tasks.finish(change, task)

    async def give_up(self, claim: Claim, reason: str) -> None:
        async with documents.holding(self.store, claim) as (change, task):
            await tasks.start_over(change, task, delay=KEEP_SECONDS)
