"""The tables of any revision that this release knows, as its migrations make them."""

from functools import cache

from alembic import command
from alembic.runtime.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlalchemy import Connection, MetaData, Table, create_engine
from sqlalchemy.ext.asyncio import AsyncConnection

from inkloop.core.errors import WrongState
from inkloop.store.database import alembic_config

NEWER = "This data was written by a newer inkloop. Upgrade inkloop to open it."

Tables = dict[str, Table]


def revisions() -> list[str]:
    """The newest comes first."""
    with create_engine("sqlite://").connect() as connection:
        return [script.revision for script in ScriptDirectory.from_config(alembic_config(connection)).walk_revisions()]


async def revision_of(connection: AsyncConnection) -> str | None:
    """None if inkloop has never run on this database."""
    revision = await connection.run_sync(lambda sync: MigrationContext.configure(sync).get_current_revision())
    if revision and revision not in revisions():
        raise WrongState(NEWER)
    return revision


@cache
def tables(revision: str) -> Tables:
    """Each comes after those that it refers to. Whatever else shares the real database is none of ours."""
    metadata = MetaData()
    with create_engine("sqlite://").begin() as connection:
        upgrade(connection, revision)
        metadata.reflect(connection)
    return {table.name: table for table in metadata.sorted_tables if table.name != "alembic_version"}


def upgrade(connection: Connection, revision: str) -> None:
    command.upgrade(alembic_config(connection), revision)


def drop(connection: Connection, revision: str) -> None:
    for table in reversed(tables(revision).values()):
        table.drop(connection)
    command.stamp(alembic_config(connection), "base")
