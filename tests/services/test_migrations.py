import asyncio
from itertools import pairwise

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import Column, MetaData, Table, Text, UniqueConstraint, text

from inkloop.backup import schema
from inkloop.core.errors import WrongState
from inkloop.store.database import Database
from inkloop.store.tables import Record


def test_the_migrated_schema_is_the_declared_one(deployment):
    async def differences():
        async with deployment.store.database.writer.connect() as connection:
            return await connection.run_sync(
                lambda it: compare_metadata(MigrationContext.configure(it), Record.metadata)
            )

    assert deployment.run(differences()) == []


def test_data_from_a_newer_release_is_refused(tmp_path):
    async def open_newer():
        database = Database.sqlite(tmp_path / "db")
        try:
            await database.migrate()
            async with database.write() as session:
                await session.execute(text("UPDATE alembic_version SET version_num = '9999'"))
            await database.migrate()
        finally:
            await database.close()

    with pytest.raises(WrongState, match="newer inkloop"):
        asyncio.run(open_newer())


def breaches(old, new):
    """What in the schema `new` would fail a release that was written for `old`."""

    def shape(column):
        return str(column.type), column.nullable, column.primary_key, column.server_default is None

    def unique(table):
        keys = [key for key in table.constraints if isinstance(key, UniqueConstraint)]
        return {tuple(key.columns.keys()) for key in (*keys, *(index for index in table.indexes if index.unique))}

    yield from (f"{name} is dropped" for name in old.keys() - new.keys())
    for before, after in ((old[name], new[name]) for name in old.keys() & new.keys()):
        for column in before.columns:
            if column.name not in after.columns or shape(after.columns[column.name]) != shape(column):
                yield f"{column} is dropped or changed"
        for column in after.columns:
            if column.name not in before.columns and not column.nullable and column.server_default is None:
                yield f"{column} has no value in the rows that old pods insert"
        yield from (f"{before.name}{columns} is now unique" for columns in unique(after) - unique(before))


@pytest.mark.parametrize(("new", "old"), list(pairwise(schema.revisions())))
def test_a_migration_only_adds_so_that_old_pods_can_run_beside_it(new, old):
    assert list(breaches(schema.tables(old), schema.tables(new))) == []


@pytest.mark.parametrize(
    "columns",
    [
        [],
        [Column("text", Text, nullable=False)],
        [Column("text", Text), Column("more", Text, nullable=False)],
        [Column("text", Text, unique=True)],
    ],
    ids=["dropped", "tightened", "required", "unique"],
)
def test_the_rule_catches_what_breaks_an_old_pod(columns):
    def tables(*columns):
        return {"pages": Table("pages", MetaData(), Column("id", Text, primary_key=True), *columns)}

    assert len(list(breaches(tables(Column("text", Text)), tables(*columns)))) == 1
