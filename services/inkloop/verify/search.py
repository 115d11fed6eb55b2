"""Finds the pages that have a query's words, and the lines on them."""

import asyncio
from collections.abc import Collection, Sequence
from functools import cache
from itertools import islice

from sqlalchemy import ColumnElement, Select, bindparam, exists, func, select
from sqlalchemy.ext.asyncio import AsyncSession
from sqlalchemy.orm import aliased

from inkloop.core.errors import BadInput
from inkloop.core.text import matches, search
from inkloop.core.text.typed import short
from inkloop.documents import preset_versions
from inkloop.documents.search_index import PAGES_PER_DOCUMENT, first_rank
from inkloop.rpc.layouts import points
from inkloop.store import keys
from inkloop.store.blobs import Blobs
from inkloop.store.tables import Document, Page, SearchTerm
from inkloop.v1.review_pb2 import Hit
from inkloop.verify.pages import Shown, with_texts

PAGES_AT_ONCE = 20
LINES_PER_PAGE = 5
MOST_WORDS = 12
MOST_SPELLINGS = 200
MOST_PAGES = 100_000
COMMON_PAGES = 500  # a word's pages are counted no further

Spellings = dict[str, int]  # each with its distance from the word that was asked for


async def pages(
    session: AsyncSession, workspace: str, query: str, document: Document | None, start: int
) -> tuple[list[Shown], set[str]]:
    """One more page than a reply holds, if there is one, and the terms to show on them.

    Pages with every word as it was typed come first. Each list is read from an index, only as far as needed.
    """
    words = sorted(search.distinct_terms(short(query, "query")))
    if not 0 < len(words) <= MOST_WORDS:
        raise BadInput(f"Search for 1 to {MOST_WORDS} words or numbers.")
    needed, spellings = min(start, MOST_PAGES) + PAGES_AT_ONCE + 1, [{word: 0} for word in words]
    ids = await _matching(session, workspace, document, spellings, needed)
    if len(ids) < needed and any(map(search.tolerance, words)):
        spellings = [await _spellings_of(session, workspace, word) for word in words]
        ids = list(dict.fromkeys(ids + await _matching(session, workspace, document, spellings, needed + len(ids))))
    ids = ids[start:needed]
    rows = await session.execute(
        with_texts().add_columns(Document).join(Document, Document.id == Page.document_id).where(Page.id.in_(ids))
    )
    found = [
        Shown(
            page, reading, standing, follow_up, its_document, await preset_versions.of_document(session, its_document)
        )
        for page, reading, standing, follow_up, its_document in rows
    ]
    found.sort(key=lambda shown: ids.index(shown.page.id))
    return found, {term for word in spellings for term in word}


async def _matching(
    session: AsyncSession, workspace: str, document: Document | None, words: list[Spellings], most: int
) -> list[str]:
    """Goes through the pages of the rarest word, its closest spellings first."""
    scope = [SearchTerm.workspace == workspace]
    if document:
        scope.append(SearchTerm.rank.between(first_rank(document), first_rank(document) + PAGES_PER_DOCUMENT - 1))
    rarity = [await _pages_with(session, scope, word) if len(words) > 1 else 0 for word in words]
    rarest, other = words[rarity.index(min(rarity))], aliased(SearchTerm) if len(words) > 1 else SearchTerm
    if document:  # two documents of the same millisecond share their ranks
        scope.append(exists().where(Page.id == SearchTerm.page_id, Page.document_id == document.id))
    elif await session.scalar(select(exists(thrown_away := _thrown_away(workspace)))):
        scope.append(~exists().where(Page.id == SearchTerm.page_id, Page.document_id.in_(thrown_away)))
    for word in (word for word in words if word is not rarest):
        scope.append(
            exists().where(other.page_id == SearchTerm.page_id, other.term.in_([term.encode() for term in word]))
        )

    found: list[tuple[int, int, str]] = []
    for term, distance in rarest.items():
        if len({page_id for closer, _, page_id in found if closer < distance}) >= most:
            break
        with_term = select(SearchTerm.rank, SearchTerm.page_id).where(SearchTerm.term == term.encode(), *scope)
        in_order = with_term.order_by(SearchTerm.rank, SearchTerm.page_id).limit(most)
        found += [(distance, rank, page_id) for rank, page_id in await session.execute(in_order)]
    return list(dict.fromkeys(page_id for *_, page_id in sorted(found)))[:most]


def _thrown_away(workspace: str) -> Select[str]:
    """Their terms stay in the index, so that a document goes into the trash and out of it at once."""
    return select(Document.id).where(Document.trashed_at > 0, Document.workspace == workspace)


async def _pages_with(session: AsyncSession, scope: Sequence[ColumnElement[bool]], word: Spellings) -> int:
    some = (
        select(SearchTerm.rank).where(SearchTerm.term.in_([term.encode() for term in word]), *scope).limit(COMMON_PAGES)
    )
    return await session.scalar(select(func.count()).select_from(some.subquery())) or 0


async def _spellings_of(session: AsyncSession, workspace: str, word: str) -> Spellings:
    found = {word: 0}
    for column, direction in (("term", 1), ("backwards", -1)) if search.tolerance(word) else ():
        start = word[::direction][: search.end_length(word)].encode()
        sharing = await session.scalars(
            _distinct(column), {"workspace": workspace, "low": start, "high": start + b"\xff"}
        )
        for term in (spelling.decode()[::direction] for spelling in sharing):
            if (distance := search.distance(word, term)) is not None:
                found[term] = distance
    return dict(sorted(found.items(), key=lambda item: item[1])[:MOST_SPELLINGS])


@cache
def _distinct(name: str) -> Select[bytes]:
    """Skips through the index from each term to the next. DISTINCT would read every page's entry."""
    column = getattr(SearchTerm, name)
    within = select(column).where(SearchTerm.workspace == bindparam("workspace"), column <= bindparam("high"))
    first = within.order_by(column).limit(1)
    terms = select(first.where(column >= bindparam("low")).scalar_subquery().label("term")).cte(recursive=True)
    following = first.where(column > terms.c.term).correlate(terms).scalar_subquery()
    terms = terms.union_all(select(following).where(terms.c.term.is_not(None)))
    return select(terms.c.term).where(terms.c.term.is_not(None))


async def hits(blobs: Blobs, found: list[Shown], terms: Collection[str]) -> list[Hit]:
    return [
        hit for on_page in await asyncio.gather(*(_hits_on(blobs, shown, terms) for shown in found)) for hit in on_page
    ]


async def _hits_on(blobs: Blobs, shown: Shown, terms: Collection[str]) -> list[Hit]:
    page, layout = shown.page, shown.layout(await shown.read_layout(blobs))
    image_url = blobs.signed_url("GET", keys.image(shown.document, page.image_hash)) if page.image_hash else ""
    return [
        Hit(
            document_id=page.document_id,
            title=shown.document.title,
            page_id=page.id,
            number=page.number,
            label=page.label,
            verified=shown.verified,
            line=place.index,
            text=place.text[: place.end + 500],
            start=place.start,
            end=place.end,
            polygon=points(place.line.polygon),
            image_url=image_url,
            width=page.width,
            height=page.height,
        )
        for place in islice(matches.of(layout, terms), LINES_PER_PAGE)
    ]
