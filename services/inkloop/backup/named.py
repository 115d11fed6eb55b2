"""The blobs that a document's rows name. The local engine's features are not among them: it makes those again."""

from sqlalchemy import ColumnElement, Table, select
from sqlalchemy.ext.asyncio import AsyncConnection

from inkloop.backup.schema import Tables
from inkloop.store import keys
from inkloop.store.tables import Document

KEY_COLUMNS = ("blob_key", "hand_key", "recogniser_key")


async def needed(connection: AsyncConnection, tables: Tables, document: Document) -> set[str]:
    pages = tables["pages"]
    hashes = await connection.scalars(select(pages.c.image_hash).filter_by(document_id=document.id))
    found = {key(document, image_hash) for image_hash in hashes if image_hash for key in (keys.image, keys.thumbnail)}
    for table in tables.values():
        for column in (column for column in table.columns if column.name in KEY_COLUMNS):
            found.update(await connection.scalars(select(column).where(column != "", _of(document, table, pages))))
    return found


async def originals(connection: AsyncConnection, tables: Tables, document: Document) -> tuple[list[str], list[str]]:
    """Where its files may be: as uploads, and as kept copies. No row says which have arrived."""
    sources = tables["sources"]
    listed = select(sources.c.id, sources.c.finished).filter_by(document_id=document.id, entry=0)
    found = (await connection.execute(listed)).all()
    uploads = [keys.upload(document, source.id) for source in found if not source.finished]
    return uploads, [keys.source(document, source.id) for source in found]


def _of(document: Document, table: Table, pages: Table) -> ColumnElement[bool]:
    if table.name == "documents":
        return table.c.id == document.id
    if "document_id" in table.columns:
        return table.c.document_id == document.id
    return table.c.page_id.in_(select(pages.c.id).filter_by(document_id=document.id))
