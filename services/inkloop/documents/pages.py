"""Finding a page, and numbering pages."""

import re

from sqlalchemy import ColumnElement, func, select, update
from sqlalchemy.ext.asyncio import AsyncSession

from inkloop.core import files
from inkloop.core.errors import NotFound
from inkloop.core.states import Ingest
from inkloop.store.store import Change
from inkloop.store.tables import Cursor, Document, Page

FIRST_ASIDE = -1_000_000  # the numbers of the rows that are none of a document's pages fall from here


class NotSplitYet(NotFound):
    def __init__(self, document: Document) -> None:
        super().__init__(f"The document is still being split, and has {document.pages} pages so far. Try again soon.")


async def find_page(session: AsyncSession, document: Document, reference: str) -> Page:
    """`reference` is the page's id or its number."""
    number = int(reference) if re.fullmatch(r"-?[0-9]{1,9}", reference) else None
    match = Page.id == reference if number is None else Page.number == number
    if page := await session.scalar(select(Page).where(Page.document_id == document.id, Page.number > 0, match)):
        return page
    if number and number > 0 and document.ingest == Ingest.RUNNING:
        raise NotSplitYet(document)
    choice = f"Choose from 1 to {document.pages}." if document.pages else "The document has no pages."
    raise NotFound(f"There is no page {reference[:40]}. {choice}")


async def renumber(change: Change, low: int, high: int, numbers: ColumnElement[int]) -> None:
    """By way of negative numbers, since databases check row by row that no two pages have the same."""
    pages = update(Page).filter_by(document_id=change.document.id).execution_options(synchronize_session="fetch")
    await change.session.execute(pages.where(Page.number.between(low, high)).values(number=-numbers))
    await change.session.execute(pages.where(Page.number.between(FIRST_ASIDE + 1, -1)).values(number=-Page.number))


async def make_room(change: Change, number: int, count: int) -> None:
    """For new pages from that number on. People stay with the pages that they are at."""
    document = change.document
    files.check_page_count(document.pages + count)
    if number <= document.pages:
        await renumber(change, number, document.pages, Page.number + count)
        behind = (Cursor.number > number) | ((Cursor.number == number) & Cursor.held_page_id.is_not(None))
        theirs = update(Cursor).where(Cursor.document_id == document.id, behind)
        await change.session.execute(theirs.values(number=Cursor.number + count))
    document.pages += count


async def number_aside(change: Change) -> int:
    lowest = await change.session.scalar(select(func.min(Page.number)).filter_by(document_id=change.document.id))
    return min((lowest or 0) - 1, FIRST_ASIDE)
