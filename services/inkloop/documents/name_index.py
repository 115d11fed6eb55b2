"""Keeps a document's index of names, and its columns' values, to what its verified pages say now."""

from collections.abc import Collection

from sqlalchemy import delete, func, insert, select
from sqlalchemy.ext.asyncio import AsyncSession

from inkloop.core import tags
from inkloop.core.layout import PERSON, PLACE
from inkloop.documents.texts import PageText
from inkloop.store.store import Change
from inkloop.store.tables import Document, IndexEntry, Page

CELL = "cell"
LONGEST = 200  # characters; more is no name, and nothing that a person would have completed


async def remove_page(change: Change, page: Page) -> None:
    await change.session.execute(delete(IndexEntry).filter_by(page_id=page.id))


async def add_page(change: Change, text: PageText) -> None:
    names = (passage for passage in tags.passages(text.stored_layout) if passage.kind in (PERSON, PLACE))
    entries = [(name.kind, " ".join(name.value.split()) or name.words, name.words) for name in names]
    entries += [(CELL, column, value) for row in text.rows or () for column, value in row.items()]
    of_page = {"page_id": text.page.id, "document_id": change.document.id}
    rows = [
        {**of_page, "number": number, "kind": kind, "heading": heading, "words": words}
        for number, (kind, heading, words) in enumerate(entries)
        if words and max(len(heading), len(words)) <= LONGEST
    ]
    if rows:
        await change.session.execute(insert(IndexEntry), rows)


async def names(
    session: AsyncSession, document: Document, start: int, most: int
) -> dict[tuple[str, str], list[tuple[str, int]]]:
    """By kind and name: each spelling, with the number of its page."""
    are_names = IndexEntry.document_id == document.id, IndexEntry.kind.in_((PERSON, PLACE))
    some = select(IndexEntry.kind, IndexEntry.heading).where(*are_names).distinct()
    wanted = some.order_by(IndexEntry.kind, IndexEntry.heading).offset(start).limit(most).subquery()
    entries = select(IndexEntry.kind, IndexEntry.heading, IndexEntry.words, Page.number).join(Page).where(*are_names)
    entries = entries.join(wanted, (wanted.c.kind == IndexEntry.kind) & (wanted.c.heading == IndexEntry.heading))
    found: dict[tuple[str, str], list[tuple[str, int]]] = {}
    for kind, name, words, number in await session.execute(
        entries.order_by(IndexEntry.kind, IndexEntry.heading, Page.number)
    ):
        found.setdefault((kind, name), []).append((words, number))
    return found


async def column_values(session: AsyncSession, document: Document, column: str, most: int) -> Collection[str]:
    headings = [column, *(old for old, now in document.renamed_fields.items() if now == column)]
    cells = (
        select(IndexEntry.words).filter_by(document_id=document.id, kind=CELL).where(IndexEntry.heading.in_(headings))
    )
    commonest = cells.group_by(IndexEntry.words).order_by(func.count().desc(), IndexEntry.words)
    return (await session.scalars(commonest.limit(most))).all()
