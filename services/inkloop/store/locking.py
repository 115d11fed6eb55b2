"""A document's lock. Only the queue takes it bare: everything else goes through `documents.change`."""

import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from sqlalchemy import text

from inkloop.core.errors import Unavailable
from inkloop.store.store import Change, Store, get_document

log = logging.getLogger(__name__)

ADD_TO_TALLY = text(
    "INSERT INTO tallies (name, reason, total) VALUES (:name, :reason, :amount)"
    " ON CONFLICT (name, reason) DO UPDATE SET total = tallies.total + excluded.total"
)


@asynccontextmanager
async def locked(store: Store, document_id: str, workspace: str | None) -> AsyncIterator[Change]:
    async with store.database.write() as session:
        change = Change(session, await get_document(session, document_id, workspace, lock=True))
        yield change
        for (name, reason), amount in sorted(change.tallies.items()):  # last and in order, since all share them
            await session.execute(ADD_TO_TALLY, {"name": name, "reason": reason, "amount": amount})
    for queue in change.queues_to_wake:
        await store.waker.wake(queue)
    try:
        for key in change.blobs_to_delete:
            await store.blobs.delete(key)
    except Unavailable:
        log.warning("Unused blobs of document %s stay until it is deleted", document_id)
