"""The three adapters together, and the one way to change a document."""

import logging
from collections import defaultdict
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass, field

from sqlalchemy import text
from sqlalchemy.ext.asyncio import AsyncSession

from inkloop.core.errors import NotFound, Unavailable
from inkloop.store.blobs import Blobs
from inkloop.store.database import Database
from inkloop.store.tables import Document, Workspace
from inkloop.store.wakers import Waker

log = logging.getLogger(__name__)

ADD_TO_TALLY = text(
    "INSERT INTO tallies (name, reason, total) VALUES (:name, :reason, :amount)"
    " ON CONFLICT (name, reason) DO UPDATE SET total = tallies.total + excluded.total"
)


@dataclass
class Change:
    """A transaction that holds one document's lock, and what is to follow its commit."""

    session: AsyncSession
    document: Document
    queues_to_wake: set[str] = field(default_factory=set)
    blobs_to_delete: list[str] = field(default_factory=list)
    tallies: defaultdict[tuple[str, str], float] = field(default_factory=lambda: defaultdict(float))  # for metrics


@dataclass(frozen=True)
class Store:
    database: Database
    blobs: Blobs
    waker: Waker

    @asynccontextmanager
    async def change(self, document_id: str, workspace: str | None) -> AsyncIterator[Change]:
        """Make no gRPC, blob or engine call inside. Only workers pass no workspace."""
        async with self.database.write() as session:
            change = Change(session, await get_document(session, document_id, workspace, lock=True))
            yield change
            for (name, reason), amount in sorted(change.tallies.items()):  # last and in order, since all share them
                await session.execute(ADD_TO_TALLY, {"name": name, "reason": reason, "amount": amount})
        for queue in change.queues_to_wake:
            await self.waker.wake(queue)
        try:
            for key in change.blobs_to_delete:
                await self.blobs.delete(key)
        except Unavailable:
            log.warning("Unused blobs of document %s stay until it is deleted", document_id)


async def get_document(session: AsyncSession, document_id: str, workspace: str | None, lock: bool = False) -> Document:
    document = await session.get(Document, document_id, with_for_update=lock or None)
    if document is None or (workspace is not None and (document.workspace != workspace or document.deleted)):
        raise NotFound(f"There is no document {document_id[:40]!r}. `inkloop list` shows the ids.")
    return document


async def lock_workspace(session: AsyncSession, name: str) -> None:
    """A weak lock, which lets rows that refer to the workspace be written meanwhile."""
    await session.get_one(Workspace, name, with_for_update={"key_share": True})
