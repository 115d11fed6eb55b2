"""Lists in the order that their records were made."""

from collections.abc import Sequence
from typing import Protocol, TypeVar

from sqlalchemy import ColumnElement, select, tuple_
from sqlalchemy.ext.asyncio import AsyncSession

from inkloop.core.paging import page_size, read_token
from inkloop.store.tables import Benchmark, Charge, Document

Listed = TypeVar("Listed", Document, Charge, Benchmark)


class ListRequest(Protocol):
    page_size: int
    page_token: str


async def by_age(
    session: AsyncSession,
    table: type[Listed],
    request: ListRequest,
    *conditions: ColumnElement[bool],
    newest_first: bool = False,
) -> tuple[Sequence[Listed], str]:
    """One part, and the token for the next."""
    size, order, query = page_size(request.page_size), (table.created_at, table.id), select(table).where(*conditions)
    if request.page_token:
        created_at, _, last_id = request.page_token.partition("_")
        last = read_token(created_at), last_id
        query = query.where(tuple_(*order) < last if newest_first else tuple_(*order) > last)
    query = query.order_by(*(column.desc() if newest_first else column for column in order))
    found = (await session.scalars(query.limit(size + 1))).all()
    return found[:size], f"{found[size - 1].created_at!r}_{found[size - 1].id}" if len(found) > size else ""
