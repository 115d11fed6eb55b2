"""Finds the pages whose scan is there twice: the same image as it came in, whatever its file is called."""

from collections.abc import Sequence
from typing import Any

from sqlalchemy import Row, func, select
from sqlalchemy.ext.asyncio import AsyncSession

from inkloop.core import limits
from inkloop.core.states import PageProgress
from inkloop.store.tables import Document, Page, Source
from inkloop.v1 import ingest_pb2 as pb

HAS_SCAN = Page.number > 0, Page.image_hash != "", Page.progress != PageProgress.BLANK
NAMING = Page.id, Page.number, Page.source_name, Page.standing_revision_id


async def listed(session: AsyncSession, document: Document, after: int) -> pb.ListDuplicatesResponse:
    """`after` is a page's number."""
    scans = await _scans(session, document)
    firsts = dict(reversed(scans))
    later = sorted(((image, row) for image, row in scans if row.number > after), key=lambda scan: scan[1].number)
    reply = pb.ListDuplicatesResponse()
    for start in range(0, len(later), limits.LIST_ITEMS):
        some = later[start : start + limits.LIST_ITEMS]
        elsewhere = await _elsewhere(session, document, {image for image, _ in some})
        for image, row in some:
            is_first = firsts[image] is row
            if (other := elsewhere.get(image) if is_first else firsts[image]) is None:
                continue
            if len(reply.duplicates) == limits.LIST_ITEMS:
                reply.next_page_token = str(reply.duplicates[-1].number)
                return reply
            reply.duplicates.add(
                page_id=row.id,
                number=row.number,
                source=row.source_name,
                worked_on=row.standing_revision_id is not None,
                other_page_id=other.id,
                other_number=other.number,
                other_source=other.source_name,
                other_document_id=other.document_id if is_first else document.id,
                other_title=other.title if is_first else document.title,
            )
    return reply


async def _scans(session: AsyncSession, document: Document) -> Sequence[tuple[str, Row[*tuple[Any, ...]]]]:
    """With their hashes, as they came in. One half of a spread stands for both."""
    columns = (*NAMING, Page.serial, Page.source_id, Page.scan_hash, Page.image_hash, Page.earlier_images)
    rows = select(*columns).outerjoin(Source, Source.id == Page.source_id).where(Page.document_id == document.id)
    in_order = rows.where(*HAS_SCAN).order_by(func.coalesce(Source.batch, -1), Page.serial, Page.number)
    found: dict[object, tuple[str, Row[*tuple[Any, ...]]]] = {}
    for row in await session.execute(in_order):
        image = row.scan_hash or next(iter(row.earlier_images), row.image_hash)
        found.setdefault((row.source_id or row.source_name, row.serial, image), (image, row))
    return list(found.values())


async def _elsewhere(session: AsyncSession, document: Document, images: set[str]) -> dict[str, Row[*tuple[Any, ...]]]:
    """For each of those images that another document has, a page of the oldest such document."""
    others = Document.workspace == document.workspace, Document.id != document.id, Document.benchmark_id.is_(None)
    rows = select(*NAMING, Page.scan_hash, Page.document_id, Document.title).join(Document)
    rows = rows.where(Page.scan_hash.in_(images), *HAS_SCAN, *others, ~Document.is_gone)
    found = await session.execute(rows.order_by(Document.created_at.desc(), Page.number.desc()))
    return {row.scan_hash: row for row in found}
