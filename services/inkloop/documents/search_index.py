"""The index of the text that each page shows. Terms are bytes, so that ranges mean the same in every database."""

from collections.abc import Sequence

from sqlalchemy import bindparam, delete, insert, select

from inkloop.core import tags
from inkloop.core.text import search
from inkloop.documents.texts import PageText
from inkloop.store.store import Change
from inkloop.store.tables import Document, Page, SearchTerm

PAGES_PER_DOCUMENT = 2**15


def first_rank(document: Document) -> int:
    """Ranks order pages by their document's age and then as they came in, and never change."""
    return int(document.created_at * 1000) * PAGES_PER_DOCUMENT


def searchable(text: PageText) -> str:
    """With its tags' expansions, notes and usual forms."""
    return "\n".join([text.text, *(passage.value for passage in tags.passages(text.stored_layout))])


async def update(change: Change, shown: Sequence[tuple[Page, str]]) -> None:
    document, connection = change.document, await change.session.connection()
    if document.benchmark_id or not shown:
        return
    wanted = {(page.id, term.encode()): (page, term) for page, text in shown for term in search.distinct_terms(text)}
    of_pages = select(SearchTerm.page_id, SearchTerm.term).where(SearchTerm.page_id.in_([page.id for page, _ in shown]))
    indexed = set(map(tuple, await connection.execute(of_pages)))
    if gone := indexed - wanted.keys():
        one = delete(SearchTerm).where(SearchTerm.page_id == bindparam("page"), SearchTerm.term == bindparam("gone"))
        await connection.execute(one, [{"page": page_id, "gone": term} for page_id, term in gone])
    rows = [
        {
            "page_id": page.id,
            "term": key[1],
            "backwards": term[::-1].encode(),
            "workspace": document.workspace,
            "rank": first_rank(document) + page.serial,
        }
        for key, (page, term) in wanted.items()
        if key not in indexed
    ]
    if rows:
        await connection.execute(insert(SearchTerm), rows)
