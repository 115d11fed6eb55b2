import asyncio

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import text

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
