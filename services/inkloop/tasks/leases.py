"""A claim lasts as long as its worker renews the lease."""

import time
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager

from sqlalchemy import select, update

from inkloop.core.errors import NotFound
from inkloop.store.locking import locked
from inkloop.store.store import Change, Store
from inkloop.store.tables import Task
from inkloop.tasks.tasks import Claim, ClaimLost


async def renew(store: Store, claim: Claim, seconds: float) -> None:
    """Takes no document's lock, or a busy document could outlast the lease."""
    ours = update(Task).filter_by(id=claim.task.id, claim=claim.task.claim)
    async with store.database.write() as session:
        if await session.scalar(ours.values(due_at=time.time() + seconds).returning(Task.id)) is None:
            raise ClaimLost


@asynccontextmanager
async def holding(store: Store, claims: Sequence[Claim]) -> AsyncIterator[tuple[Change, dict[str | None, Task]]]:
    """For claims of one document. Yields the tasks of those that still stand, by claim."""
    try:
        async with locked(store, claims[0].document.id, None) as change:
            found = await change.session.scalars(select(Task).where(Task.id.in_([claim.task.id for claim in claims])))
            ours = {claim.task.claim for claim in claims}
            if not (held := {task.claim: task for task in found if task.claim in ours}):
                raise ClaimLost
            yield change, held
    except NotFound:
        raise ClaimLost from None
