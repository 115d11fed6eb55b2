"""What a document has learned, and when that goes out of date.

A document that learns from another looks at that one whenever it is itself changed. So a confirmation costs the same
however many documents follow it, and those that nobody uses cost nothing.
"""

from sqlalchemy import update
from sqlalchemy.ext.asyncio import AsyncSession

from inkloop.core.learning import ENGINE_VERSION
from inkloop.store.store import Change
from inkloop.store.tables import Document, Page


async def catch_up(change: Change) -> None:
    document = change.document
    if document.engine_version < ENGINE_VERSION:
        await _leave_earlier_engine(change)
    if document.like_id:
        teacher = await change.session.get(Document, document.like_id)
        if teacher is None or teacher.generation != document.like_generation:
            _follow(change, teacher)


async def is_behind(session: AsyncSession, document: Document) -> bool:
    """Whether its next change will find something to catch up with."""
    teacher = await session.get(Document, document.like_id) if document.like_id else None
    return document.engine_version < ENGINE_VERSION or bool(teacher and teacher.generation != document.like_generation)


def replace(change: Change, hand_key: str | None, recogniser_key: str | None) -> None:
    document = change.document
    replaced = {document.hand_key, document.recogniser_key} - {hand_key, recogniser_key}
    change.blobs_to_delete += filter(None, replaced)
    document.hand_key, document.recogniser_key = hand_key, recogniser_key


def learn_again(change: Change) -> None:
    """For a hand that cannot be used. A refit follows."""
    document = change.document
    if document.hand_key:
        document.learned_generation = min(document.learned_generation, document.generation - 1)
    replace(change, None, None)


async def _leave_earlier_engine(change: Change) -> None:
    """What it learned does not fit this one, and what it read is stale."""
    document = change.document
    learn_again(change)
    document.engine_version = ENGINE_VERSION
    if document.learns and document.free:
        still_open = update(Page).where(Page.document_id == document.id, Page.verdict.is_(None))
        await change.session.execute(still_open.values(generation=-1))


def _follow(change: Change, teacher: Document | None) -> None:
    document = change.document
    outdate(change)
    document.retractions += 1  # for all that it knows, the teacher's change took something back
    if teacher is None or teacher.is_gone:
        replace(change, None, None)
    if teacher is None or teacher.deleted:
        document.like_id = None
    else:
        document.like_generation = teacher.generation


def outdate(change: Change) -> None:
    """After a change to anything that engines learn from or are shown. A refit follows, and readings are stale."""
    change.document.generation += 1
