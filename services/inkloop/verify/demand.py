"""How many readings at once all documents need."""

import time

from sqlalchemy import func, or_, select
from sqlalchemy.ext.asyncio import AsyncSession

from inkloop.core import window
from inkloop.core.states import Ingest
from inkloop.documents import schedule
from inkloop.store.tables import Cursor, Document, Task


async def total(session: AsyncSession) -> int:
    now = time.time()
    active = Cursor.active_at > now - window.ACTIVE_SECONDS
    verifiers = select(func.count()).where(Cursor.document_id == Document.id, active).scalar_subquery()
    due_or_running = Task.document_id == Document.id, or_(Task.due_at <= now, Task.claim.is_not(None))
    tasks = select(func.count()).where(Task.queue == "transcribe", *due_or_running).scalar_subquery()
    in_use = or_(
        Document.has_tasks, Document.warm_until > now, Document.id.in_(select(Cursor.document_id).where(active))
    )

    slots = 0
    found = await session.execute(
        select(Document, verifiers, tasks).where(in_use, Document.stop.is_(None), ~Document.is_gone)
    )
    for document, people, waiting in found:
        all_read = document.read_all and document.ingest == Ingest.FINISHED and not waiting
        if document.done or document.ingest == Ingest.FAILED:
            people = 0
        elif document.warm_until > now and not all_read:
            people = max(people, 1)
        slots += window.demand(schedule.pace_of(document), verifiers=people, tasks=waiting, read_all=document.read_all)
    trainings = select(func.count()).select_from(Task).where(Task.queue == "train", *due_or_running)
    # Training takes only what readings leave, so it keeps one replica alive and asks for no more.
    return slots or min(await session.scalar(trainings.where(Document.has_tasks, Document.stop.is_(None))) or 0, 1)
