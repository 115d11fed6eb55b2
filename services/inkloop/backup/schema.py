"""The tables of any revision that this release knows, as its migrations make them."""

from functools import cache

from alembic import command
from sqlalchemy import Connection, MetaData, Table, create_engine
from sqlalchemy.ext.asyncio import AsyncConnection

from inkloop.store.database import alembic_config, current_revision, known_revisions

Tables = dict[str, Table]


def revisions() -> list[str]:
    """The newest comes first."""
    with create_engine("sqlite://").connect() as connection:
        return known_revisions(connection)


async def revision_of(connection: AsyncConnection) -> str | None:
    """None if inkloop has never run on this database."""
    return await connection.run_sync(current_revision)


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
