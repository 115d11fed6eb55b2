"""Checks of the stored files that pages' records name, in either size."""

import asyncio
from collections.abc import AsyncIterator, Sequence
from typing import NamedTuple

from sqlalchemy import ColumnElement, select

from inkloop.doctor.findings import Fault
from inkloop.ingest import remaking
from inkloop.store import integrity, keys
from inkloop.store.blobs import Blobs
from inkloop.store.database import Database
from inkloop.store.tables import Document, Page, Reading, new_id

SAMPLE_PAGES = 50
FILES_AT_ONCE = 8
PAGES_NAMED = 100


class File(NamedTuple):
    key: str
    kind: str
    document: Document
    page: Page

    def __str__(self) -> str:
        if self.kind == "hand":
            return f"the hand of {self.document.id}"
        page = self.page
        aside = "a replaced scan" if page.scan_of else "a removed page" if page.trashed_at else "a split spread"
        name = f"page {page.number}" if page.number > 0 else aside
        return f"the {self.kind} of {name} of {self.document.id}"


async def sample(database: Database, blobs: Blobs) -> str:
    """Ids are random, so the pages after a random one are a fair sample, found through an index."""
    start = new_id()
    files = await _files(database, Page.id >= start, SAMPLE_PAGES)
    files += await _files(database, Page.id < start, SAMPLE_PAGES - len({file.page.id for file in files}))
    if lost := await _lost(database, blobs, files):
        raise Fault(
            f"{len(lost)} of {len(files)} files in a sample are missing or damaged, such as {lost[0]}. "
            "Check that the files belong with this database. `inkloop doctor --all` makes images again."
        )
    return f"All {len(files)} files in a sample are whole."


async def check_and_remake_all(database: Database, blobs: Blobs) -> str:
    checked, lost = 0, list[File]()
    async for files in _all_files(database):
        checked += len(files)
        lost += await _lost(database, blobs, files)
    remade, gone = list[File](), list[File]()
    async with remaking.remaker(blobs) as remaker:
        for file in sorted(lost, key=lambda file: (file.document.id, file.page.serial)):
            is_remade = False
            if file.kind in ("image", "thumbnail"):
                async with database.read() as session:
                    origin = await remaking.Origin.of(session, file.document, file.page)
                is_remade = await remaker.remake(origin)
            (remade if is_remade else gone).append(file)
    findings = []
    if remade:
        findings.append(f"Missing or damaged, and now made again: {_named(remade)}. Check the disk.")
    if gone:
        findings.append(
            f"Missing or damaged: {_named(gone)}. An image needs a backup, or `inkloop replace` with its scan. "
            "`inkloop reread` gives a page a new reading, and a hand is learned again when it is next needed."
        )
    if findings:
        raise Fault(" ".join(findings))
    return f"All {checked:,} files are whole."


async def _all_files(database: Database) -> AsyncIterator[list[File]]:
    last = ""
    while files := await _files(database, Page.id > last, SAMPLE_PAGES):
        yield files
        last = files[-1].page.id


async def _files(database: Database, condition: ColumnElement[bool], most: int) -> list[File]:
    pages = select(Page, Document, Reading.blob_key).select_from(Page).join(Document).order_by(Page.id)
    pages = pages.outerjoin(Reading, Reading.id == Page.reading_id).where(
        Page.image_hash != "", ~Document.deleted, condition
    )
    async with database.read() as session:
        found = (await session.execute(pages.limit(most))).all()
    return [
        File(key, kind, document, page)
        for page, document, reading in found
        for key, kind in (
            (keys.image(document, page.image_hash), "image"),
            (keys.thumbnail(document, page.image_hash), "thumbnail"),
            (reading, "reading"),
            (document.hand_key, "hand"),
            (document.recogniser_key, "hand"),
        )
        if key
    ]


async def _lost(database: Database, blobs: Blobs, files: Sequence[File]) -> list[File]:
    turns = asyncio.Semaphore(FILES_AT_ONCE)

    async def is_whole(key: str) -> bool:
        async with turns:
            return await integrity.is_whole(blobs, key)

    distinct = list({file.key for file in files})
    verdicts = await asyncio.gather(*map(is_whole, distinct))
    if not (lost := {key for key, whole in zip(distinct, verdicts, strict=True) if not whole}):
        return []
    page_ids = {file.page.id for file in files}
    current = await _files(database, Page.id.in_(page_ids), len(page_ids))  # a worker may have replaced one
    return [file for file in current if file.key in lost]


def _named(files: Sequence[File]) -> str:
    in_order = sorted(files, key=lambda file: (file.document.id, file.page.number))
    names = list(dict.fromkeys(map(str, in_order)))
    more = f" and {len(names) - PAGES_NAMED:,} more" if len(names) > PAGES_NAMED else ""
    return ", ".join(names[:PAGES_NAMED]) + more
