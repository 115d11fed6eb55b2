"""The database adapter: SQLite or PostgreSQL behind the same sessions.

On PostgreSQL, writers of one document queue on its row lock. SQLite has one writer at a time: writers queue on a lock
in this process, and `BEGIN IMMEDIATE` keeps other processes out. Readers wait for nobody on either.
"""

import asyncio
import shutil
import sqlite3
from collections.abc import AsyncIterator, Collection, Iterator
from contextlib import (
    AbstractAsyncContextManager,
    AbstractContextManager,
    asynccontextmanager,
    contextmanager,
    nullcontext,
    suppress,
)
from pathlib import Path
from typing import Any

from alembic import command
from alembic.config import Config as AlembicConfig
from alembic.runtime.migration import MigrationContext
from alembic.script import ScriptDirectory
from alembic.util import CommandError
from asyncpg import PostgresError
from sqlalchemy import URL, Connection, event, func, make_url, select, text
from sqlalchemy.engine import ExceptionContext
from sqlalchemy.exc import ArgumentError, DBAPIError, DisconnectionError, InterfaceError, OperationalError
from sqlalchemy.exc import TimeoutError as PoolTimeout
from sqlalchemy.ext.asyncio import AsyncEngine, AsyncSession, create_async_engine
from sqlalchemy.orm import Session

from inkloop.core.errors import BadInput, InkloopError, Unavailable, WrongState
from inkloop.store import reserve
from inkloop.store.tables import Cursor, PresetVersion, Reading, Revision

MIGRATION_LOCK = 0x696E6B6C
BUSY_SECONDS = 30
POSTGRESQL_CONNECTIONS, KEPT_CONNECTIONS = 10, 3  # an idle replica leaves the others to the busy ones
SQLITE_CONNECTIONS = 15  # all are kept, since a new one starts a thread and parses the schema and every statement again
VALUES_PER_STATEMENT = 2000
VACUUM_PAGES = 1000  # at once, so that other writers come in between
# SQLSTATEs: a broken connection, a standby, an ended idle transaction, a deadlock, a full disk, a shutdown, bad I/O.
OUTAGES = ("08", "25006", "25P03", "40", "53", "57", "58")


class RetainingSession(Session):
    """A session forgets a record that nobody refers to, and a change would fetch the same few again and again."""


@event.listens_for(RetainingSession, "loaded_as_persistent")
@event.listens_for(RetainingSession, "pending_to_persistent")
def _keep(session: Session, record: object) -> None:
    if isinstance(record, Cursor | PresetVersion | Reading | Revision):
        session.info.setdefault("kept", []).append(record)


class Database:
    def __init__(
        self, reader: AsyncEngine, writer: AsyncEngine, turn: AbstractAsyncContextManager[Any], file: Path | None = None
    ) -> None:
        self.reader, self.writer, self.turn, self.file = reader, writer, turn, file

    @classmethod
    def sqlite(cls, file: Path) -> "Database":
        """Makes the file if there is none. No connection does, since its path may by then be an empty mount point."""
        if not file.exists():
            file.touch(mode=0o600)
        url = URL.create("sqlite+aiosqlite", database=file.absolute().as_uri(), query={"mode": "rw", "uri": "true"})
        reader, writer = (
            create_async_engine(
                url,
                connect_args={"timeout": BUSY_SECONDS, "isolation_level": None},
                pool_size=SQLITE_CONNECTIONS,
                max_overflow=0,
                pool_use_lifo=True,  # the latest has the warmest cache
                hide_parameters=True,
            )
            for _ in range(2)
        )
        for engine in (reader, writer):
            _follow_file(engine, file)
        event.listen(writer.sync_engine, "connect", _configure_sqlite)
        event.listen(writer.sync_engine, "begin", lambda connection: connection.exec_driver_sql("BEGIN IMMEDIATE"))
        event.listen(reader.sync_engine, "begin", lambda connection: connection.exec_driver_sql("BEGIN"))
        return cls(reader, writer, asyncio.Lock(), file)

    @classmethod
    def postgresql(cls, address: str, idle_seconds: float = 0) -> "Database":
        """A transaction that has been silent for `idle_seconds` is ended, so a frozen process keeps no lock."""
        try:
            dsn = make_url(address).set(drivername="postgresql").render_as_string(hide_password=False)
        except (ArgumentError, ValueError):
            raise BadInput("`database_url` must look like postgresql://USER:PASSWORD@HOST:PORT/DATABASE.") from None
        # asyncpg parses the address itself, so that libpq's options, such as sslmode, work.
        writer = create_async_engine(
            "postgresql+asyncpg://",
            connect_args={"dsn": dsn, "timeout": 10},
            pool_size=KEPT_CONNECTIONS,
            max_overflow=POSTGRESQL_CONNECTIONS - KEPT_CONNECTIONS,
            hide_parameters=True,
        )
        limit = f"SET idle_in_transaction_session_timeout = {round(idle_seconds * 1000)}"
        event.listen(
            writer.sync_engine, "connect", lambda opened, _: opened.run_async(lambda driver: driver.execute(limit))
        )
        event.listen(writer.sync_engine, "checkout", _replace_if_closed)
        return cls(writer.execution_options(isolation_level="REPEATABLE READ"), writer, nullcontext())

    @asynccontextmanager
    async def read(self) -> AsyncIterator[AsyncSession]:
        """One consistent view. Its records stay usable afterwards."""
        async with _reporting_outages(), AsyncSession(self.reader) as session:
            yield session

    @asynccontextmanager
    async def write(self) -> AsyncIterator[AsyncSession]:
        async with (
            self.turn,
            _reporting_outages(),
            AsyncSession(self.writer, expire_on_commit=False, sync_session_class=RetainingSession) as session,
        ):
            yield session
            await session.commit()

    async def migrate(self) -> None:
        """Safe when every service starts at once."""
        async with _reporting_outages(), self.writer.begin() as connection:
            if connection.dialect.name == "postgresql":
                await connection.execute(select(func.pg_advisory_xact_lock(MIGRATION_LOCK)))
            await connection.run_sync(_upgrade)

    def drawing_on_reserve(self) -> AbstractContextManager[None]:
        """For what must be possible on a full disk."""
        return reserve.drawing_on(self.file.parent) if self.file else nullcontext()

    async def forget_deleted(self) -> None:
        """SQLite's file keeps its size until it is vacuumed, and its log keeps deleted text until it is emptied."""
        if not self.file:
            return
        while await self._pragmas("auto_vacuum") and await self._pragmas("freelist_count"):
            await self._pragmas(f"incremental_vacuum({VACUUM_PAGES})")
        # Every writer waits meanwhile, so it does not wait out a backup's snapshot.
        await self._pragmas("busy_timeout=1000", "wal_checkpoint(TRUNCATE)", f"busy_timeout={BUSY_SECONDS * 1000}")

    async def allow_shrinking(self) -> None:
        """A file that was made without `auto_vacuum` is written anew, once, when the disk has room for that."""
        if not self.file or await self._pragmas("auto_vacuum"):
            return
        if shutil.disk_usage(self.file.parent).free > 3 * self.file.stat().st_size:
            with suppress(sqlite3.OperationalError):  # such as a full folder for temporary files
                await self._outside_transaction("VACUUM")
            await self.forget_deleted()

    async def _pragmas(self, *pragmas: str) -> int:
        return await self._outside_transaction(*(f"PRAGMA {pragma}" for pragma in pragmas))

    async def _outside_transaction(self, *statements: str) -> int:
        """Gives the last one's first value."""
        async with self.turn, self.writer.connect() as connection:
            driver: Any = (await connection.get_raw_connection()).driver_connection
            for statement in statements:
                rows = await driver.execute_fetchall(statement)
        return int(rows[0][0]) if rows and rows[0] else 0

    async def size(self, session: AsyncSession) -> int:
        """In bytes."""
        is_sqlite = self.writer.dialect.name == "sqlite"
        query = (
            "page_count * page_size FROM pragma_page_count, pragma_page_size"
            if is_sqlite
            else "pg_database_size(current_database())"
        )
        return int(await session.scalar(text(f"SELECT {query}")))

    async def close(self) -> None:
        await self.reader.dispose()
        await self.writer.dispose()


def in_parts(values: Collection[str]) -> list[list[str]]:
    """For `IN`, since a statement takes only so many parameters."""
    listed = list(values)
    return [listed[start : start + VALUES_PER_STATEMENT] for start in range(0, len(listed), VALUES_PER_STATEMENT)]


def _replace_if_closed(connection: Any, _record: Any, _proxy: Any) -> None:
    """The driver knows when the server has gone. A ping would cost every transaction three round trips."""
    if connection.driver_connection.is_closed():
        raise DisconnectionError


def _follow_file(engine: AsyncEngine, file: Path) -> None:
    """An open connection stays with a file that has been moved, or whose disk has gone. Such a one is replaced."""

    def identity() -> tuple[int, int]:
        status = file.stat()
        return status.st_dev, status.st_ino

    @event.listens_for(engine.sync_engine, "checkout")
    def check(_connection: Any, record: Any, _proxy: Any) -> None:
        if record.info.setdefault("file", current := identity()) != current:
            raise DisconnectionError

    @event.listens_for(engine.sync_engine, "handle_error")
    def drop_after_io_error(context: ExceptionContext) -> None:
        if getattr(context.original_exception, "sqlite_errorname", "").startswith("SQLITE_IOERR"):
            context.is_disconnect = True


def _configure_sqlite(connection: Any, _record: Any) -> None:
    cursor = connection.cursor()
    # FULL: an acknowledged confirmation outlives a power cut. secure_delete: deleted text leaves the file too.
    for pragma in (
        "auto_vacuum=INCREMENTAL",
        "journal_mode=WAL",
        "synchronous=FULL",
        "foreign_keys=ON",
        "secure_delete=ON",
    ):
        cursor.execute(f"PRAGMA {pragma}")
    cursor.close()


def alembic_config(connection: Connection) -> AlembicConfig:
    config = AlembicConfig(attributes={"connection": connection})
    config.set_main_option("script_location", "inkloop.store:migrations")
    return config


def known_revisions(connection: Connection) -> list[str]:
    """The newest comes first."""
    return [script.revision for script in ScriptDirectory.from_config(alembic_config(connection)).walk_revisions()]


def current_revision(connection: Connection) -> str | None:
    """None if inkloop has never run on this database."""
    with _reporting_alembic_errors():
        revision = MigrationContext.configure(connection).get_current_revision()
        if revision and revision not in known_revisions(connection):
            raise WrongState("This data was written by a newer inkloop. Upgrade inkloop to open it.")
    return revision


def _upgrade(connection: Connection) -> None:
    current_revision(connection)  # which refuses a newer one
    with _reporting_alembic_errors():
        command.upgrade(alembic_config(connection), "head")


@contextmanager
def _reporting_alembic_errors() -> Iterator[None]:
    try:
        yield
    except CommandError as error:
        cause = " ".join(str(error).split())
        raise InkloopError(f"The database cannot be migrated ({cause}). Reinstall, or restore a backup.") from None


@asynccontextmanager
async def _reporting_outages() -> AsyncIterator[None]:
    try:
        yield
    except (OSError, PoolTimeout, DBAPIError, PostgresError) as error:
        if isinstance(error, DBAPIError) and not (
            error.connection_invalidated
            or isinstance(error, OperationalError | InterfaceError)
            or error.statement is None
            or str(getattr(error.orig, "sqlstate", "")).startswith(OUTAGES)
        ):
            raise
        cause = " ".join(str(getattr(error, "orig", error)).split())
        raise Unavailable(f"The database cannot be used ({cause}). Check that it runs and has room.") from error
