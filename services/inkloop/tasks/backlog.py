"""What documents' tasks amount to, for those who watch them."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from sqlalchemy import func, select
from sqlalchemy.ext.asyncio import AsyncSession

from inkloop.store.tables import Document, Task
from inkloop.tasks import engine_holds
from inkloop.tasks.tasks import Priority


@dataclass
class Backlog:
    busy: bool = False
    following_up: bool = False
    setback: str = ""  # why some of it is held up


async def of_documents(session: AsyncSession, documents: Sequence[Document]) -> Mapping[str, Backlog]:
    found = defaultdict[str, Backlog](Backlog)
    stopped = {document.id: bool(document.stop) for document in documents if document.has_tasks}
    if not stopped:
        return found
    held = await engine_holds.held(session)
    groups = Task.document_id, Task.kind, Task.queue, Task.engine
    sums = select(*groups, func.count(Task.claim), func.max(Task.setback)).group_by(*groups)
    awaited = sums.where(Task.document_id.in_(stopped), Task.priority != Priority.CHORE)
    for document_id, kind, queue, engine, running, setback in await session.execute(awaited):
        backlog = found[document_id]
        backlog.following_up |= kind == "follow-up"
        if running or not (stopped[document_id] and queue == "transcribe"):
            backlog.busy = True
            if reason := held.get(engine) or setback:
                backlog.setback = f"{reason} The work goes on by itself."
    return found
