"""What follows from a paid call that fails: the page waits or fails, the engine is held, or the document pauses."""

from dataclasses import dataclass
from typing import NoReturn

from sqlalchemy import ColumnElement, exists, func, select
from sqlalchemy.ext.asyncio import AsyncSession

from inkloop import documents
from inkloop.core.errors import BadInput, InkloopError
from inkloop.core.failures import CallFailed, FailureKind
from inkloop.core.states import Stop
from inkloop.documents.charges import UNANSWERED
from inkloop.engines.engine import Job
from inkloop.store.store import Store
from inkloop.store.tables import Charge, Page
from inkloop.tasks import engine_holds
from inkloop.tasks.worker import Postponed

FAULTS = (FailureKind.DOWN, FailureKind.SERVER_ERROR, FailureKind.TIMED_OUT)
MOST_BILLED_TRIES, MOST_FREE_TRIES = 3, 10
TRIES_OF_NEW_ENGINE = 4  # enough for a server that is still starting
WAIT_SECONDS = 2  # so that another page tries first


@dataclass(frozen=True)
class History:
    """Of a page's present run, from its first failed call on."""

    tries: int
    others_answered: bool
    others_failed: bool
    ever_answered: bool  # for any document


async def hold_engine(store: Store, engine: str, page: Page, failure: CallFailed) -> None:
    """At once if the fault is plainly the engine's, and otherwise once a second page has met it."""
    if failure.kind not in (FailureKind.RATE_LIMITED, FailureKind.DOWN, FailureKind.SERVER_ERROR):
        return
    is_plain = failure.kind == FailureKind.RATE_LIMITED or failure.unreachable
    if is_plain or await engine_holds.failed_for_another(store.database, engine, page.id):
        await engine_holds.hold(store.database, engine, failure.reason, failure.retry_after)


async def act_on(store: Store, engine: str, job: Job, failure: CallFailed) -> NoReturn:
    reason = failure.reason
    if failure.kind == FailureKind.UNUSABLE:
        await _pause(store, job, reason)
    if failure.kind == FailureKind.REJECTED:
        raise BadInput(reason)
    if failure.kind == FailureKind.RATE_LIMITED:
        raise Postponed(0, reason)

    async with store.database.read() as session:
        history = await _history(session, engine, job.page)
    is_spent = history.tries >= (MOST_BILLED_TRIES if failure.maybe_billed else MOST_FREE_TRIES)
    timed_out = failure.kind == FailureKind.TIMED_OUT
    if not history.ever_answered and (timed_out or is_spent or history.tries >= TRIES_OF_NEW_ENGINE):
        await _pause(store, job, f"{reason} It has never answered. Check it, then resume.")
    if failure.unreachable:
        raise Postponed(0, reason)
    if is_spent and history.others_failed and not history.others_answered:
        await _pause(store, job, f"{reason} It fails for every page. Resume when it works again.")
    if is_spent:
        raise BadInput(reason)
    if timed_out or (history.others_answered and failure.kind == FailureKind.SERVER_ERROR):
        raise InkloopError(reason)  # which uses one of the step's attempts
    raise Postponed(
        min(failure.retry_after or 0, engine_holds.LONGEST_RETRY_AFTER_SECONDS) + WAIT_SECONDS * (history.tries - 1),
        reason,
    )


async def _pause(store: Store, job: Job, reason: str) -> NoReturn:
    async with documents.change(store, job.document.id, job.document.workspace) as change:
        change.document.stop, change.document.reason = Stop.PAUSED, reason
    raise Postponed(0)


async def _history(session: AsyncSession, engine: str, page: Page) -> History:
    async def any_call(*conditions: ColumnElement[bool]) -> bool:
        return bool(await session.scalar(select(exists().where(Charge.engine == engine, *conditions))))

    ours, failed, answered = (
        Charge.document_id == page.document_id,
        Charge.outcome.in_(FAULTS),
        Charge.outcome.not_in(UNANSWERED),
    )
    own = select(func.count(), func.min(Charge.created_at)).where(ours, failed, Charge.engine == engine)
    tries, first = (
        await session.execute(own.where(Charge.page_id == page.id, Charge.created_at >= page.queued_at))
    ).one()
    others = ours, Charge.page_id != page.id, Charge.created_at > (first or 0)
    return History(
        tries=tries,
        others_answered=await any_call(*others, answered),
        others_failed=await any_call(*others, failed),
        ever_answered=await any_call(ours, answered) or await any_call(answered),
    )
