"""The tasks that write an export and, a week later, remove it."""

import time
from collections.abc import AsyncIterator, Collection, Iterator, Sequence
from pathlib import Path

from anyio import from_thread
from sqlalchemy import select

from inkloop import documents
from inkloop.core.formats import ENDINGS
from inkloop.documents import preset_versions, record_fields
from inkloop.documents.views import document_message
from inkloop.export.edition import Edition
from inkloop.export.formats import FORMATS
from inkloop.rpc.verify_client import VerifyClient
from inkloop.runtime import safe_http, scratch
from inkloop.runtime.encryption import Encryption, is_encrypted
from inkloop.runtime.threads import in_own_thread
from inkloop.store import images, keys
from inkloop.store.blobs import MissingBlob
from inkloop.store.store import Change, Store
from inkloop.store.tables import Export, Task
from inkloop.tasks import tasks
from inkloop.tasks.tasks import Claim, Priority
from inkloop.v1.verify_pb2 import Page

KEEP_SECONDS = 7 * 24 * 3600
PROGRESS_SECONDS = 0.5
PAGES_NAMED = 100


class WriteExport:
    def __init__(
        self, store: Store, verify: VerifyClient, allowed_hosts: Collection[str], encryption: Encryption
    ) -> None:
        self.store, self.verify, self.allowed_hosts, self.encryption = store, verify, allowed_hosts, encryption

    async def run(self, claim: Claim) -> None:
        async with self.store.database.read() as session:
            export = await session.get_one(Export, claim.task.subject)
        key = keys.export(claim.document, claim.task.claim, ENDINGS[export.format])
        with scratch.folder() as folder:
            feed = await self._write(file := folder / "export", claim, export)
            if url := export.destination_url:
                if is_encrypted(url):
                    url = self.encryption.decrypt(url, "Its destination was given to another server. Export it again.")
                await safe_http.send(file, url, self.allowed_hosts)
            await self.store.blobs.put(key, file)
        async with documents.holding(self.store, claim) as (change, task):
            export = await change.session.get_one(Export, export.id)
            export.blob_key, export.pages_written = key, feed.written
            if feed.lost_images:
                export.failure = _about_lost_images(feed.lost_images)
                if not await tasks.any_task(change.session, change.document, Task.kind == "remake"):
                    tasks.add(change, "remake", Priority.BULK)
            await _finish(change, task)

    async def give_up(self, claim: Claim, reason: str) -> None:
        async with documents.holding(self.store, claim) as (change, task):
            (await change.session.get_one(Export, task.subject)).failure = reason
            await _finish(change, task)

    async def _write(self, file: Path, claim: Claim, export: Export) -> "Feed":
        async with self.store.database.read() as session:
            document = await document_message(session, claim.document)
            workflow = await preset_versions.workflow(session, claim.document.preset_id, claim.document.preset_hash, "")
            shape = await record_fields.schema_of(session, claim.document)
        form = FORMATS[export.format]
        with_lines = form.needs_lines or (form.shows_tables and shape is not None)  # a table gives a document columns
        stream = self.verify.pages(claim.document, with_lines=with_lines, verified_only=export.verified_only)
        feed = Feed(self.store, claim, stream)
        fields = None if shape is None else list(shape.get("properties", {}))
        edition = Edition(document, feed.pages(), feed.image, fields, export.verified_only, workflow.derived_fields())
        await in_own_thread(lambda: form.write(file, edition))
        return feed


class Feed:
    """Gives a format's thread its pages and images, which the event loop fetches."""

    def __init__(self, store: Store, claim: Claim, stream: AsyncIterator[Page]) -> None:
        self.store, self.claim, self.stream = store, claim, stream
        self.written = 0
        self.lost_images: list[int] = []  # pages' numbers

    def pages(self) -> Iterator[Page]:
        reported = time.monotonic()
        while page := from_thread.run(self._next_page):
            yield page
            from_thread.check_cancelled()
            self.written += 1
            if time.monotonic() > reported + PROGRESS_SECONDS:
                from_thread.run(self._report_progress)
                reported = time.monotonic()

    def image(self, page: Page) -> bytes | None:
        try:
            return from_thread.run(images.get, self.store.blobs, self.claim.document, page.image_hash)
        except MissingBlob:
            self.lost_images.append(page.number)
            return None

    async def _next_page(self) -> Page | None:
        return await anext(self.stream, None)

    async def _report_progress(self) -> None:
        async with documents.holding(self.store, self.claim) as (change, task):
            (await change.session.get_one(Export, task.subject)).pages_written = self.written


def _about_lost_images(numbers: Sequence[int]) -> str:
    named = ", ".join(map(str, numbers[:PAGES_NAMED]))
    more = f" and {len(numbers) - PAGES_NAMED:,} more" if len(numbers) > PAGES_NAMED else ""
    return (
        f"Pages written without their image, which is missing or damaged: {named}{more}. "
        "inkloop now tries to make those images again from the scans. Export again in a moment."
    )


async def _finish(change: Change, task: Task) -> None:
    await tasks.finish(change, task)
    export = await change.session.get_one(Export, task.subject)
    export.destination_url = ""
    for expiring in await _superseded(change, export) if export.blob_key and export.keep else [export]:
        expiring.keep = False
        tasks.add(change, "expire", Priority.CHORE, subject=expiring.id, due_at=time.time() + KEEP_SECONDS)


async def _superseded(change: Change, export: Export) -> Sequence[Export]:
    alike = select(Export).filter_by(document_id=export.document_id, format=export.format, series=export.series)
    earlier = alike.where(Export.keep, Export.blob_key.is_not(None), Export.created_at < export.created_at)
    return (await change.session.scalars(earlier)).all() if export.series else []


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
