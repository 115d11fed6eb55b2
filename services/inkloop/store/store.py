"""The three adapters together."""

from collections import defaultdict
from dataclasses import dataclass, field

from sqlalchemy.ext.asyncio import AsyncSession

from inkloop.core.errors import NotFound
from inkloop.store.blobs import Blobs
from inkloop.store.database import Database
from inkloop.store.tables import Document, Workspace
from inkloop.store.wakers import Waker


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


async def get_document(session: AsyncSession, document_id: str, workspace: str | None, lock: bool = False) -> Document:
    document = await session.get(Document, document_id, with_for_update=lock or None)
    if document is None or (workspace is not None and (document.workspace != workspace or document.is_gone)):
        raise NotFound(f"There is no document {document_id[:40]!r}. `inkloop list` shows the ids.")
    return document


async def lock_workspace(session: AsyncSession, name: str) -> None:
    """A weak lock, which lets rows that refer to the workspace be written meanwhile."""
    await session.get_one(Workspace, name, with_for_update={"key_share": True})
