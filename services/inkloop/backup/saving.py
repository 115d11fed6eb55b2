"""Makes a backup while the services run.

One read transaction lasts throughout, and holds no writer up. The blobs that its rows name are copied first. Workers
may delete some of them meanwhile: those are listed as gaps, as are damaged ones, and a restore deals with them.
"""

import asyncio
import json
from collections.abc import AsyncGenerator, AsyncIterator, Callable, Sequence
from contextlib import aclosing
from dataclasses import dataclass, field
from typing import BinaryIO

from sqlalchemy import func, select
from sqlalchemy.ext.asyncio import AsyncConnection

from inkloop.backup import named, rows, schema
from inkloop.backup.archive import Writer
from inkloop.backup.place import Place
from inkloop.core.errors import Conflict, NotFound
from inkloop.store import integrity, keys
from inkloop.store.blobs import PIECE_BYTES, Blobs, DamagedBlob, MissingBlob
from inkloop.store.database import Database
from inkloop.store.tables import Document

BLOBS_AT_ONCE = 8
DOCUMENTS_AT_ONCE = 500


@dataclass
class Saved:
    documents: int = 0
    pages: int = 0
    lost: dict[str, int] = field(default_factory=dict)  # by document: blobs that its rows still name, and that are gone
    lost_images: dict[str, list[int]] = field(default_factory=dict)  # by document: the numbers of those pages


async def save(place: Place, stream: BinaryIO, on_progress: Callable[[int, int], None] = lambda *_: None) -> Saved:
    """`on_progress` takes the pages copied, and their total."""
    blobs = place.blobs(read_only=True)
    async with place.database() as database, database.read() as session:
        snapshot = await session.connection()
        if (revision := await schema.revision_of(snapshot)) is None:
            raise NotFound(f"There is no inkloop data in {place}. Check --data or --config.")
        saving = Saving(database, blobs, snapshot, schema.tables(revision), Writer(stream, revision))
        total = await snapshot.scalar(select(func.sum(saving.tables["documents"].c.pages))) or 0
        async for document in saving.documents():
            on_progress(saving.saved.pages, total)
            await saving.copy_blobs(document)
        await saving.copy_rows()
        saving.archive.finish()
    return saving.saved


@dataclass
class Saving:
    database: Database
    blobs: Blobs
    snapshot: AsyncConnection
    tables: schema.Tables
    archive: Writer
    saved: Saved = field(default_factory=Saved)

    async def documents(self) -> AsyncIterator[Document]:
        columns, last = self.tables["documents"].c, ""
        in_order = select(columns.id, columns.workspace, columns.pages).where(~columns.deleted).order_by(columns.id)
        while some := (await self.snapshot.execute(in_order.where(columns.id > last).limit(DOCUMENTS_AT_ONCE))).all():
            for row in some:
                yield Document(**row._asdict())
            last = some[-1].id

    async def copy_blobs(self, document: Document) -> None:
        missing = await self._copy(sorted(await named.needed(self.snapshot, self.tables, document)))
        uploads, kept = await named.originals(self.snapshot, self.tables, document)
        absent = await self._copy(uploads) | await self._copy(kept)  # in the order in which ingest moves them
        if missing or absent:
            await self._note_gaps(document, missing)
        self.saved.documents, self.saved.pages = self.saved.documents + 1, self.saved.pages + document.pages

    async def copy_rows(self) -> None:
        for name, table in self.tables.items():
            number = 0
            async with aclosing(rows.dump(self.snapshot, table)) as chunks:
                async for chunk in chunks:
                    self.archive.add(f"rows/{name}/{(number := number + 1):06}", chunk)

    async def _copy(self, wanted: Sequence[str]) -> set[str]:
        """Gives those that are missing or damaged."""
        missing = set()
        for start in range(0, len(wanted), BLOBS_AT_ONCE):
            some = wanted[start : start + BLOBS_AT_ONCE]
            fetched = await asyncio.gather(*map(self._if_small, some), return_exceptions=True)
            for key, content in zip(some, fetched, strict=True):
                try:
                    if isinstance(content, BaseException):
                        raise content
                    if content is None:
                        await self._copy_large(key)
                    elif integrity.is_damaged(key, content):
                        raise DamagedBlob
                    else:
                        self.archive.add(f"blobs/{key}", content)
                except MissingBlob:
                    missing.add(key)
        return missing

    async def _if_small(self, key: str) -> bytes | None:
        async with aclosing(self.blobs.pieces(key)) as pieces:
            first = await anext(pieces, b"")
            return None if await anext(pieces, b"") else first

    async def _copy_large(self, key: str) -> None:
        number = 0
        async with aclosing(self._checked_pieces(key)) as pieces:
            async for piece in pieces:
                self.archive.add(f"large/{key}/{(number := number + 1):06}", piece)
        self.archive.add(f"large/{key}/{number + 1:06}", b"")

    async def _checked_pieces(self, key: str) -> AsyncGenerator[bytes, None]:
        """An image fits in memory, so it is checked before its first piece is written."""
        if not integrity.can_check(key):
            async with aclosing(self.blobs.pieces(key)) as pieces:
                async for piece in pieces:
                    yield piece
        elif integrity.is_damaged(key, content := await self.blobs.get(key)):
            raise DamagedBlob
        else:
            for start in range(0, len(content), PIECE_BYTES):
                yield content[start : start + PIECE_BYTES]

    async def _note_gaps(self, document: Document, missing: set[str]) -> None:
        """A blob is deleted only after its rows, so the rows as they are now tell why it is missing."""
        documents = self.tables["documents"]
        async with self.database.read() as session:
            now = await session.connection()
            deleted = await now.scalar(select(documents.c.deleted).filter_by(id=document.id)) in (None, True)
            lost = missing & await named.needed(now, self.tables, document)
        if not deleted and any(map(keys.image_hash_in, missing - lost)):
            raise Conflict(f"A page of document {document.id} lost its old image during the backup. Back up again.")
        if lost:
            self.saved.lost[document.id] = len(lost)
            pages = self.tables["pages"].c
            in_order = select(pages.number, pages.image_hash).filter_by(document_id=document.id).order_by(pages.number)
            found = await self.snapshot.execute(in_order)
            if numbers := [number for number, image_hash in found if keys.image(document, image_hash) in lost]:
                self.saved.lost_images[document.id] = numbers
        if missing or deleted:
            gaps = {"deleted": deleted, "missing": sorted(missing)}
            self.archive.add(f"gaps/{document.id}", json.dumps(gaps).encode())
