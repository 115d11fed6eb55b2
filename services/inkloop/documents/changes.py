"""The only way to alter a document or its pages: one transaction under its lock, which schedules what follows.

Make no gRPC, blob or engine call inside one. Build a reply after it, from the records that it leaves up to date.
"""

from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager

from inkloop.documents import hands, schedule
from inkloop.store.locking import locked
from inkloop.store.store import Change, Store
from inkloop.store.tables import Task
from inkloop.tasks import leases
from inkloop.tasks.tasks import Claim


@asynccontextmanager
async def change(store: Store, document_id: str, workspace: str | None) -> AsyncIterator[Change]:
    """Only the server's own work passes no workspace, and it finds deleted documents too."""
    async with locked(store, document_id, workspace) as opened, _scheduling(opened):
        yield opened


@asynccontextmanager
async def holding(store: Store, claim: Claim) -> AsyncIterator[tuple[Change, Task]]:
    """A change that happens only if the worker's claim still stands."""
    async with holding_any(store, [claim]) as (opened, held):
        yield opened, held[claim.task.claim]


@asynccontextmanager
async def holding_any(store: Store, claims: Sequence[Claim]) -> AsyncIterator[tuple[Change, dict[str | None, Task]]]:
    """For claims of one document. Yields the tasks of those that still stand, by claim."""
    async with leases.holding(store, claims) as (opened, held), _scheduling(opened):
        yield opened, held


@asynccontextmanager
async def _scheduling(opened: Change) -> AsyncIterator[None]:
    if not opened.document.is_gone:
        await hands.catch_up(opened)
    yield
    if not opened.document.is_gone:
        await schedule.advance(opened)
