"""Any table's rows, to JSON and back. JSON columns travel as their text, and bytes as base64."""

import json
from base64 import b64decode, b64encode
from collections.abc import AsyncGenerator, Iterator, Sequence
from typing import Any

from asyncpg import DataError
from sqlalchemy import JSON, ColumnElement, LargeBinary, Table, Text, cast, select
from sqlalchemy.ext.asyncio import AsyncConnection

from inkloop.core.errors import BadInput

ROWS_AT_ONCE = 1000
CHUNK_BYTES = 8 * 2**20

# What opens other people's servers. An archive keeps only that there was one.
SECRETS = {"sources": ("url", "other_url", "authorization", "password"), "exports": ("destination_url",)}
WITHHELD = "withheld"


def columns(table: Table) -> list[ColumnElement[Any]]:
    return [cast(column, Text) if isinstance(column.type, JSON) else column for column in table.columns]


async def dump(connection: AsyncConnection, table: Table) -> AsyncGenerator[bytes, None]:
    names = table.columns.keys()
    secrets = [place for place, name in enumerate(names) if name in SECRETS.get(table.name, ())]
    async with connection.stream(select(*columns(table))) as found:
        async for some in found.partitions(ROWS_AT_ONCE):
            rows = list(map(list, some))
            for place in secrets:
                for row in rows:
                    row[place] = row[place] and WITHHELD
            for chunk in _chunks(names, rows):
                yield chunk


def _chunks(names: Sequence[str], rows: Sequence[Sequence[Any]]) -> Iterator[bytes]:
    text = json.dumps({"columns": names, "rows": rows}, default=lambda value: b64encode(value).decode())
    if len(text) <= CHUNK_BYTES or len(rows) == 1:
        yield text.encode()
    else:
        yield from _chunks(names, rows[: len(rows) // 2])
        yield from _chunks(names, rows[len(rows) // 2 :])


def parse(chunk: bytes) -> list[dict[str, Any]]:
    parsed = json.loads(chunk)
    return [dict(zip(parsed["columns"], row, strict=True)) for row in parsed["rows"]]


async def load(connection: AsyncConnection, table: Table, chunk: bytes) -> None:
    """Straight through the drivers, since the search index alone has a hundred rows for each page."""
    parsed = json.loads(chunk)
    names, rows = parsed["columns"], parsed["rows"]
    for place, name in enumerate(names):
        if isinstance(table.columns[name].type, LargeBinary):
            for row in rows:
                row[place] = None if row[place] is None else b64decode(row[place])
    if connection.dialect.name == "sqlite":
        quoted = ", ".join(f'"{name}"' for name in names)
        statement = f'INSERT INTO "{table.name}" ({quoted}) VALUES ({", ".join("?" * len(names))})'
        await connection.exec_driver_sql(statement, list(map(tuple, rows)))
        return
    driver: Any = (await connection.get_raw_connection()).driver_connection
    try:
        await driver.copy_records_to_table(table.name, columns=names, records=rows)
    except (DataError, OverflowError) as error:
        raise BadInput(f"PostgreSQL cannot hold a row of {table.name} ({error}). Restore into a folder.") from None
