"""A document's trainings: the latest, and the last that won. Whatever writes does so under the document's lock."""

import time

from sqlalchemy import Select, func, select
from sqlalchemy.ext.asyncio import AsyncSession

from inkloop.core import learning
from inkloop.core.errors import WrongState
from inkloop.core.learning import UNFINISHED, TrainingState
from inkloop.core.presets.preset import LOCAL
from inkloop.documents import preset_versions
from inkloop.store.store import Change
from inkloop.store.tables import PAGE_IS_VERIFIED, Document, Page, Revision, Task, Training, new_id
from inkloop.tasks import tasks
from inkloop.tasks.tasks import Priority


async def latest(session: AsyncSession, document: Document) -> Training | None:
    return await session.scalar(_newest_first(document).limit(1))


async def winner(session: AsyncSession, document: Document) -> Training | None:
    return await session.scalar(_newest_first(document).filter_by(state=TrainingState.WON).limit(1))


async def queue_if_due(change: Change, after_pages: int) -> None:
    document = change.document
    if not after_pages or document.benchmark_id:
        return
    earlier = (await change.session.scalars(_newest_first(document))).all()
    states, pages = {training.state for training in earlier}, await _verified_pages(change.session, document.id)
    pages_last_time = earlier[0].pages if earlier and TrainingState.RETRACTED not in states else 0
    if states.isdisjoint(UNFINISHED) and learning.is_training_due(pages, pages_last_time, after_pages):
        await _queue(change, pages, delay=learning.TRAIN_DELAY_SECONDS)


async def ask_for(change: Change) -> None:
    """One that is waiting begins now, and one that is running goes on."""
    session, document = change.session, change.document
    if LOCAL not in (await preset_versions.workflow_for(session, document)).before_verifying.engines:
        raise WrongState("Only the local engine can be trained, and it does not read this document.")
    last, pages = await latest(session, document), await _verified_pages(session, document.id)
    if last is None or last.state not in UNFINISHED:
        if pages < learning.FEWEST_TO_TRAIN:
            raise WrongState(
                f"Training needs {learning.FEWEST_TO_TRAIN} verified pages, and this document has {pages}. "
                "Until then it learns from each confirmation at once."
            )
        last = await _queue(change, pages, delay=-tasks.CLOCK_SKEW_SECONDS)
    elif task := await session.scalar(select(Task).filter_by(document_id=document.id, kind="train", claim=None)):
        await tasks.hand_back(change, task, delay=-tasks.CLOCK_SKEW_SECONDS, use_attempt=True)
    last.asked = True


async def end(change: Change, training: Training, state: TrainingState, reason: str = "") -> None:
    """Only a winner keeps its weights, and it replaces the one before."""
    if state == TrainingState.WON and (before := await winner(change.session, change.document)):
        await discard(change, before)
        await change.session.delete(before)
    if state != TrainingState.WON:
        change.blobs_to_delete += filter(None, [training.blob_key])
        training.blob_key, training.held_out, training.page_ids, training.revisions = None, [], [], []
    training.state, training.reason = state, reason


async def discard(change: Change, training: Training) -> None:
    """Drops its weights. One that is under way starts over, and after a winner another is queued in time."""
    await end(change, training, TrainingState.WAITING if training.state in UNFINISHED else TrainingState.RETRACTED)
    training.steps = training.steps_done = 0


async def still_taught(session: AsyncSession, revision_ids: list[str]) -> bool:
    """Whether each stands, or has only been corrected since. An undo, a reopening or a deletion takes it back."""
    pages = select(Revision.page_id).where(Revision.id.in_(revision_ids))
    history = select(Revision.id, Revision.replaces_id, Page.standing_revision_id).join(
        Page, Page.id == Revision.page_id
    )
    found = (await session.execute(history.where(Page.id.in_(pages), Page.taught_at.is_not(None)))).all()
    replaced, taught = {row.id: row.replaces_id for row in found}, set()
    for revision_id in {row.standing_revision_id for row in found}:
        while revision_id:
            taught.add(revision_id)
            revision_id = replaced.get(revision_id)
    return taught.issuperset(revision_ids)


async def _queue(change: Change, pages: int, *, delay: float) -> Training:
    for earlier in await change.session.scalars(_newest_first(change.document)):
        if earlier.state != TrainingState.WON:
            await change.session.delete(earlier)
    training = Training(id=new_id(), document_id=change.document.id, state=TrainingState.WAITING, pages=pages)
    change.session.add(training)
    tasks.add(change, "train", Priority.CHORE, subject=training.id, due_at=time.time() + delay)
    return training


async def _verified_pages(session: AsyncSession, document_id: str) -> int:
    return await session.scalar(select(func.count()).where(Page.document_id == document_id, PAGE_IS_VERIFIED)) or 0


def _newest_first(document: Document) -> Select[Training]:
    return select(Training).filter_by(document_id=document.id).order_by(Training.created_at.desc())
