"""Finds the pages that have a query's words, and the lines on them."""

import asyncio
from collections.abc import Collection

from sqlalchemy import case, func, select
from sqlalchemy.ext.asyncio import AsyncSession

from inkloop.core import search
from inkloop.core.errors import BadInput
from inkloop.core.text import short
from inkloop.store import keys
from inkloop.store.blobs import Blobs
from inkloop.store.tables import Document, Page, SearchTerm
from inkloop.v1.review_pb2 import Hit
from inkloop.verify.pages import Shown, points, with_texts

PAGES_AT_ONCE = 20
LINES_PER_PAGE = 5
MOST_WORDS = 12
MOST_SPELLINGS = 200

Spellings = dict[str, int]  # each with its distance from the word that was asked for


async def spellings(session: AsyncSession, workspace: str, query: str) -> list[Spellings]:
    words = list(dict.fromkeys(term for term, *_ in search.terms(short(query, "query"))))
    if not 0 < len(words) <= MOST_WORDS:
        raise BadInput(f"Search for 1 to {MOST_WORDS} words or numbers.")
    return [await _spellings_of(session, workspace, word) for word in words]


async def _spellings_of(session: AsyncSession, workspace: str, word: str) -> Spellings:
    found = {word: 0}
    if search.tolerance(word):
        for column, direction in ((SearchTerm.term, 1), (SearchTerm.backwards, -1)):
            start = word[::direction][: search.end_length(word)].encode()
            sharing = select(column).where(SearchTerm.workspace == workspace, column.between(start, start + b"\xff"))
            for term in (it.decode()[::direction] for it in await session.scalars(sharing.distinct())):
                if (distance := search.distance(word, term)) is not None:
                    found[term] = distance
    return dict(sorted(found.items(), key=lambda item: item[1])[:MOST_SPELLINGS])


async def pages(
    session: AsyncSession, workspace: str, words: list[Spellings], document_id: str, start: int
) -> list[Shown]:
    """One more than a reply holds, if there is one."""
    matches = []
    for word in words:
        distances = {term.encode(): distance for term, distance in word.items()}
        closest = func.min(case(*((SearchTerm.term == term, it) for term, it in distances.items()))).label("distance")
        with_word = select(SearchTerm.page_id, closest).where(SearchTerm.workspace == workspace)
        matches.append(with_word.where(SearchTerm.term.in_(distances)).group_by(SearchTerm.page_id).subquery())
    ranked = select(Page.id).join(Document).where(*([Document.id == document_id] if document_id else []))
    for match in matches:
        ranked = ranked.join(match, match.c.page_id == Page.id)
    order = (
        sum((match.c.distance for match in matches[1:]), matches[0].c.distance + 0),
        Document.created_at,
        Page.number,
    )
    ids = list(await session.scalars(ranked.order_by(*order).offset(start).limit(PAGES_AT_ONCE + 1)))
    rows = await session.execute(
        with_texts().add_columns(Document).join(Document, Document.id == Page.document_id).where(Page.id.in_(ids))
    )
    return sorted((Shown(*row) for row in rows), key=lambda it: ids.index(it.page.id))


async def hits(blobs: Blobs, found: list[Shown], words: list[Spellings]) -> list[Hit]:
    terms = {term for word in words for term in word}
    return [hit for on_page in await asyncio.gather(*(_hits_on(blobs, it, terms) for it in found)) for hit in on_page]


async def _hits_on(blobs: Blobs, shown: Shown, terms: Collection[str]) -> list[Hit]:
    page, text = shown.page, shown.text
    places: dict[int, tuple[int, int]] = {}
    for term, start, end in search.terms(text):
        if term in terms and len(places) < LINES_PER_PAGE:
            line_start = text.rfind("\n", 0, start) + 1
            places.setdefault(text.count("\n", 0, start), (start - line_start, end - line_start))
    lines = shown.placed_lines(await shown.read_lines(blobs))
    return [
        Hit(
            document_id=page.document_id,
            title=shown.document.title,
            page_id=page.id,
            number=page.number,
            label=page.label,
            verified=shown.verified,
            line=index,
            text=lines[index].text[: end + 500],
            start=start,
            end=end,
            polygon=points(lines[index].polygon),
            image_url=blobs.signed_url("GET", keys.image(shown.document, page.image_hash)) if page.image_hash else "",
            width=page.width,
            height=page.height,
        )
        for index, (start, end) in places.items()
    ]
