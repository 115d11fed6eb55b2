"""Restores a backup, even while a new cluster's services run.

The blobs go in first, where nothing looks for them yet. Then one transaction loads, migrates and mends the rows, and
commits once the archive has proved whole. If anything fails before that, the new blobs are taken out again.
"""

import asyncio
import json
import re
from collections import defaultdict
from collections.abc import AsyncIterator, Collection, Iterator
from contextlib import suppress
from typing import Any, BinaryIO

from sqlalchemy import func, select, text
from sqlalchemy.ext.asyncio import AsyncSession

from inkloop.backup import archive, mending, rows, schema, target
from inkloop.backup.archive import Entry, Reader
from inkloop.backup.place import Place
from inkloop.backup.saving import BLOBS_AT_ONCE, Saved
from inkloop.core.errors import BadInput, InkloopError, WrongState
from inkloop.core.roles import DEFAULT_WORKSPACE
from inkloop.ingest import remaking
from inkloop.presets import declared
from inkloop.store import integrity, keys
from inkloop.store.blobs import Blobs
from inkloop.store.s3_blobs import S3Blobs
from inkloop.store.tables import Document, EngineState, Page, Workspace

KEY = re.compile(r"([\w-]+/([\w-]+)/)[\w-]+/[\w-][\w.-]*")  # none leads out of its document's folder


def opened(stream: BinaryIO) -> Reader:
    reader = Reader(stream)
    if reader.revision not in schema.revisions():
        raise WrongState(archive.NEWER)
    return reader


def check(reader: Reader) -> dict[str, list[int]]:
    """Gives the numbers of the pages whose image it lacks or holds damaged, by document."""
    lost: set[str] = set()
    for entry in _checked_blobs(reader):
        if entry.kind == "gaps" and not (gaps := json.loads(entry.content))["deleted"]:
            lost.update(gaps["missing"])
        elif entry.kind == "damaged":
            lost.add(entry.name)
    lost_images = {(key.split("/")[1], keys.image_hash_in(key)) for key in lost if "/images/" in key}
    numbers = defaultdict(list)
    for entry in reader.take("rows"):
        if lost_images and entry.name.startswith("pages/"):
            for page in rows.parse(entry.content):
                if (page["document_id"], page["image_hash"]) in lost_images:
                    numbers[page["document_id"]].append(page["number"])
    reader.finish()
    return {document_id: sorted(found) for document_id, found in numbers.items()}


def _checked_blobs(reader: Reader) -> Iterator[Entry]:
    """The archive's checksums do not show a blob that was damaged before its backup. Its kind becomes "damaged"."""
    for entry in reader.take("blobs", "large", "gaps"):
        if entry.kind == "large" and integrity.can_check(key := entry.name.rpartition("/")[0]):
            entry = Entry("blobs", key, b"".join(_pieces(entry, reader)))
        is_damaged = entry.kind == "blobs" and integrity.is_damaged(entry.name, entry.content)
        yield Entry("damaged", entry.name, b"") if is_damaged else entry


async def restore(place: Place, reader: Reader) -> Saved:
    blobs, presets = place.blobs(read_only=False), declared.load(place.config)
    async with place.database() as database, target.only_restore(database):
        async with database.read() as session:
            placing = Placing(blobs, await target.check_empty(await session.connection(), presets))
        if isinstance(blobs, S3Blobs):
            await blobs.make_bucket()
        committing = False
        try:
            gaps = await placing.put_all(reader)
            async with database.write() as session:
                await _load_rows(session, reader, presets)
                lost_images = await _remake_images(session, blobs, gaps)
                await mending.mend(session, blobs, gaps)
                totals = select(func.count(), func.coalesce(func.sum(Document.pages), 0)).where(~Document.deleted)
                documents, pages = (await session.execute(totals)).one()
                committing = True  # a commit that seems to fail may have succeeded
        except BaseException:
            if not committing:
                with suppress(InkloopError):  # what stays is of use to the next try
                    await placing.take_back()
            raise
    return Saved(documents, pages, lost_images=lost_images)


async def _load_rows(session: AsyncSession, reader: Reader, declared_presets: Collection[str]) -> None:
    connection, tables = await session.connection(), schema.tables(reader.revision)
    remembered = await target.clear(connection, reader.revision, declared_presets)
    for entry in reader.take("rows"):
        await rows.load(connection, tables[entry.name.partition("/")[0]], entry.content)
    reader.finish()
    if connection.dialect.name == "postgresql":  # or its plans would be those for empty tables
        await connection.execute(text("ANALYZE " + ", ".join(f'"{name}"' for name in tables)))
    await connection.run_sync(schema.upgrade, "head")
    for name in (DEFAULT_WORKSPACE, *remembered.get("workspaces", ())):
        await session.merge(Workspace(name=name))
    for name in remembered.get("engine_states", ()):
        await session.merge(EngineState(name=name))


async def _remake_images(session: AsyncSession, blobs: Blobs, gaps: dict[str, Any]) -> dict[str, list[int]]:
    """Takes what it makes out of `gaps`. Gives the numbers of the pages that stay without an image, by document."""
    lost = defaultdict(list)
    async with remaking.remaker(blobs) as remaker:
        for document_id, found in gaps.items():
            if found["deleted"] or (document := await session.get(Document, document_id)) is None:
                continue
            missing = set(found["missing"])
            pages = await session.scalars(select(Page).filter_by(document_id=document_id).order_by(Page.serial))
            for page in pages.all():
                if missing & (own := {key(document, page.image_hash) for key in (keys.image, keys.thumbnail)}):
                    if await remaker.remake(await remaking.Origin.of(session, document, page)):
                        missing -= own
                    elif page.number > 0:
                        lost[document_id].append(page.number)
            found["missing"] = sorted(missing)
    return {document_id: sorted(numbers) for document_id, numbers in lost.items()}


class Placing:
    """Puts blobs in. Those that are there already stay: the bucket may have outlived its database."""

    def __init__(self, blobs: Blobs, being_purged: Collection[str]) -> None:
        self.blobs, self.being_purged = blobs, being_purged
        self.prefix, self.present = "", set[str]()  # of the current document
        self.new_prefixes: list[str] = []
        self.new_keys: list[str] = []  # under the other prefixes
        self.puts: set[asyncio.Task[None]] = set()

    async def put_all(self, reader: Reader) -> dict[str, Any]:
        """Gives the gaps, by document."""
        gaps: dict[str, Any] = defaultdict(lambda: {"deleted": False, "missing": []})
        for entry in _checked_blobs(reader):
            if entry.kind == "gaps":
                found = json.loads(entry.content)
                gaps[entry.name] = found | {"missing": gaps[entry.name]["missing"] + found["missing"]}
            elif entry.kind == "damaged":
                await self._is_new(entry.name)  # so that it is taken back, once it has been made again
                gaps[entry.name.split("/")[1]]["missing"].append(entry.name)
            elif entry.kind == "large":
                pieces, key = _pieces(entry, reader), entry.name.rpartition("/")[0]
                if await self._is_new(key):
                    await self.blobs.receive(key, _as_stream(pieces))
                for _ in pieces:
                    pass
            elif await self._is_new(entry.name):
                await self._wait_until(BLOBS_AT_ONCE - 1)
                self.puts.add(asyncio.create_task(self.blobs.put(entry.name, entry.content)))
        await self._wait_until(0)
        return gaps

    async def take_back(self) -> None:
        await asyncio.gather(*self.puts, return_exceptions=True)
        for prefix in self.new_prefixes:
            await self.blobs.delete_all(prefix)
        for key in self.new_keys:
            await self.blobs.delete(key)

    async def _is_new(self, key: str) -> bool:
        if not (parts := KEY.fullmatch(key)):
            raise BadInput(archive.DAMAGED)
        if parts[1] != self.prefix:
            if parts[2] in self.being_purged:
                raise WrongState(f"Document {parts[2]} was deleted here, and is purged within two hours. Restore then.")
            self.prefix, self.present = parts[1], {blob.key for blob in await self.blobs.listed(parts[1])}
            self.new_prefixes += [] if self.present else [self.prefix]
        if self.present and key not in self.present:
            self.new_keys.append(key)
        return key not in self.present

    async def _wait_until(self, running: int) -> None:
        while len(self.puts) > running:
            done, _ = await asyncio.wait(self.puts, return_when=asyncio.FIRST_COMPLETED)
            self.puts.remove(put := done.pop())
            await put


async def _as_stream(pieces: Iterator[bytes]) -> AsyncIterator[bytes]:
    for piece in pieces:
        yield piece


def _pieces(first: Entry, reader: Reader) -> Iterator[bytes]:
    yield first.content
    for entry in reader.take("large"):
        if not entry.content:
            return
        yield entry.content
    raise BadInput(archive.DAMAGED)
