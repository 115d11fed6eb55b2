"""The index of the text that each page shows. Terms are bytes, so that ranges mean the same in every database."""

from sqlalchemy import delete, insert, select

from inkloop.core import search
from inkloop.store import texts
from inkloop.store.store import Change
from inkloop.store.tables import Page, SearchTerm

TERMS_PER_STATEMENT = 2000


async def update(change: Change, page: Page) -> None:
    if change.document.benchmark_id:
        return
    session = change.session
    terms = {term.encode(): term for term, *_ in search.terms((await texts.of_page(session, page)).text)}
    indexed = set(await session.scalars(select(SearchTerm.term).filter_by(page_id=page.id)))

    gone = list(indexed - terms.keys())
    for start in range(0, len(gone), TERMS_PER_STATEMENT):
        these = SearchTerm.page_id == page.id, SearchTerm.term.in_(gone[start : start + TERMS_PER_STATEMENT])
        await session.execute(delete(SearchTerm).where(*these), execution_options={"synchronize_session": False})
    if new := terms.keys() - indexed:
        of_page = {"page_id": page.id, "workspace": change.document.workspace}
        await session.execute(
            insert(SearchTerm), [{**of_page, "term": it, "backwards": terms[it][::-1].encode()} for it in new]
        )
