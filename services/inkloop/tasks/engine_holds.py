"""What all replicas share about an engine: whether it is held, and how many of its tasks are running."""

import time
from collections.abc import Collection, Mapping
from contextlib import suppress

from sqlalchemy import func, select
from sqlalchemy.exc import IntegrityError
from sqlalchemy.ext.asyncio import AsyncSession

from inkloop.store.database import Database
from inkloop.store.tables import EngineState, Task

FIRST_HOLD_SECONDS, LONGEST_HOLD_SECONDS = 1.0, 60.0
LONGEST_RETRY_AFTER_SECONDS = 24 * 3600.0


async def register(database: Database, name: str) -> None:
    with suppress(IntegrityError):  # another replica was first
        async with database.write() as session:
            await session.merge(EngineState(name=name))


async def hold(database: Database, name: str, reason: str, seconds: float | None) -> None:
    """Unless the provider names the seconds, they double while the trouble lasts."""
    await register(database, name)
    async with database.write() as session:
        state, now = await session.get_one(EngineState, name, with_for_update=True), time.time()
        if seconds is None and now >= state.held_until:
            lasting = now < state.held_until + LONGEST_HOLD_SECONDS / 4
            seconds = min(max(2 * state.held_seconds if lasting else 0, FIRST_HOLD_SECONDS), LONGEST_HOLD_SECONDS)
            state.held_seconds = seconds
        state.held_until = max(state.held_until, now + min(seconds or 0, LONGEST_RETRY_AFTER_SECONDS))
        state.reason = reason


async def failed_for_another(database: Database, name: str, page_id: str) -> bool:
    """Notes that it failed for this page, and tells whether it has just done so for another."""
    await register(database, name)
    async with database.write() as session:
        state, now = await session.get_one(EngineState, name, with_for_update=True), time.time()
        is_recent = now < max(state.failed_at or 0, state.held_until) + LONGEST_HOLD_SECONDS / 4
        other_page_id, state.failed_page_id, state.failed_at = state.failed_page_id, page_id, now
        return is_recent and other_page_id not in (None, page_id)


async def held(session: AsyncSession) -> dict[str, str]:
    """Their reasons, by name."""
    found = await session.scalars(select(EngineState).where(EngineState.held_until > time.time()))
    return {state.name: state.reason for state in found}


async def at_cap(session: AsyncSession, caps: Mapping[str, int]) -> set[str]:
    return {name for name, count in (await _running(session, caps)).items() if count >= caps[name]} if caps else set()


async def room(session: AsyncSession, name: str, cap: int) -> int:
    """Takes the engine's lock, so that the claims of different documents count one another."""
    await session.get_one(EngineState, name, with_for_update=True)
    return cap - (await _running(session, [name])).get(name, 0)


async def _running(session: AsyncSession, names: Collection[str]) -> dict[str, int]:
    running = select(Task.engine, func.count()).where(
        Task.engine.in_(names), Task.claim > "", Task.due_at > time.time()
    )
    return dict((await session.execute(running.group_by(Task.engine))).all())
