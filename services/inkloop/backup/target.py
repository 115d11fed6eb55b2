"""The database that a backup is restored into. It may hold only what services make by themselves."""

import asyncio
from collections.abc import AsyncIterator, Collection
from contextlib import asynccontextmanager

from sqlalchemy import ColumnElement, delete, exists, false, func, or_, select, text, true
from sqlalchemy.exc import DBAPIError
from sqlalchemy.ext.asyncio import AsyncConnection

from inkloop.backup import schema
from inkloop.core.errors import WrongState
from inkloop.store.database import MIGRATION_LOCK, Database

RESTORE_LOCK = MIGRATION_LOCK + 1
LOCK_TRIES = 600
LOCK_NOT_AVAILABLE = "55P03"
REMEMBERED = ("workspaces", "engine_states")  # running services count on these rows, which are only names


@asynccontextmanager
async def only_restore(database: Database) -> AsyncIterator[None]:
    """One that failed would remove the blobs of another. A folder has a lock of its own."""
    async with database.read() as session:
        if (await session.connection()).dialect.name == "postgresql" and not await session.scalar(
            select(func.pg_try_advisory_xact_lock(RESTORE_LOCK))
        ):
            raise WrongState("Another restore into this database is running. Wait for it.")
        yield


async def check_empty(connection: AsyncConnection, declared_presets: Collection[str]) -> set[str]:
    """Gives the ids of deleted documents that await their last purge."""
    if (revision := await schema.revision_of(connection)) is None:
        return set()
    tables = schema.tables(revision)
    presets = tables["preset_versions"].c
    is_work: dict[str, ColumnElement[bool]] = {
        **dict.fromkeys((*REMEMBERED, "sign_in_tries", "tallies"), false()),
        "preset_versions": ~or_(presets.built_in, presets.name.in_(declared_presets)),
        "documents": ~tables["documents"].c.deleted,
        "tasks": tables["tasks"].c.kind != "purge",
        "tokens": tables["tokens"].c.member_id.is_not(None),  # the others are the administrator's sessions
    }
    for name in sorted(tables, key=lambda name: name != "documents"):
        if await connection.scalar(select(exists().select_from(tables[name]).where(is_work.get(name, true())))):
            raise WrongState(
                f"There is work here already ({name.replace('_', ' ')}), and a restore overwrites none. "
                "Restore into a new data folder or an empty database."
            )
    return set(await connection.scalars(select(tables["documents"].c.id)))


async def clear(connection: AsyncConnection, revision: str, declared_presets: Collection[str]) -> dict[str, list[str]]:
    """Leaves empty tables of this revision, locked. Gives the names in the `REMEMBERED` ones."""
    on_postgresql = connection.dialect.name == "postgresql"
    if on_postgresql:
        await connection.execute(select(func.pg_advisory_xact_lock(MIGRATION_LOCK)))
    remembered = {}
    if current := await schema.revision_of(connection):
        tables = schema.tables(current)
        if on_postgresql:
            migrates = not current == revision == schema.revisions()[0]
            await _lock(connection, tables, "ACCESS EXCLUSIVE" if migrates else "EXCLUSIVE")
        await check_empty(connection, declared_presets)
        remembered = {name: list(await connection.scalars(select(tables[name].c.name))) for name in REMEMBERED}
        if current != revision:
            await connection.run_sync(schema.drop, current)
    await connection.run_sync(schema.upgrade, revision)
    for table in reversed(schema.tables(revision).values()):
        await connection.execute(delete(table))
    return remembered


async def _lock(connection: AsyncConnection, tables: Collection[str], mode: str) -> None:
    """All at once, since waiting with some in hand could deadlock with a service. Only a migration stops readers."""
    names = ", ".join(f'"{name}"' for name in tables)
    for _ in range(LOCK_TRIES):
        try:
            async with connection.begin_nested():
                await connection.execute(text(f"LOCK TABLE {names} IN {mode} MODE NOWAIT"))
            return
        except DBAPIError as error:
            if getattr(error.orig, "sqlstate", "") != LOCK_NOT_AVAILABLE:
                raise
        await asyncio.sleep(0.05)
    raise WrongState("Something keeps the database busy. Stop the services, and restore again.")
