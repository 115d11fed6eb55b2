"""Backing up, restoring and looking into a data folder or a cluster's servers, inside the test's process."""

import asyncio
import io
import json
import lzma
import tarfile
from contextlib import contextmanager
from pathlib import Path

from inkloop.backup import restoring, rows, saving, schema
from inkloop.backup.place import Place
from inkloop.config import Config
from inkloop.launch import process
from inkloop.launch.background import in_background
from tests import deployments
from tests.api import Api

RELEASES = sorted((Path(__file__).parent / "releases").iterdir())
RELEASE = RELEASES[0]


def folder(path):
    (path / "blobs").mkdir(parents=True, mode=0o700)
    (path / "inkloop.db").touch(mode=0o600)
    return Place(Config(**deployments.settings()), path)


def unpack(release, path):
    with tarfile.open(release / "data.tar.xz") as tar:
        tar.extractall(path, filter="tar")
    return Place(Config(**deployments.settings()), path)


def expected(release):
    return json.loads(lzma.decompress((release / "expected.json.xz").read_bytes()))


@contextmanager
def running(place):
    """With the scripted engine. Yields the administrator's client, and the deployment."""
    config = place.config.model_copy(deep=True)
    services = deployments.one_process(place.folder, config) if place.folder else deployments.five_services(config)
    with in_background(services) as deployment:
        yield Api(deployment.server), deployment


def save(place, meanwhile=lambda: None):
    """`meanwhile` happens after the snapshot, and before any blob is copied."""
    stream, once = io.BytesIO(), [meanwhile]
    saved = asyncio.run(saving.save(place, stream, lambda *_: once and once.pop()()))
    return stream.getvalue(), saved


def restore(place, archive):
    return asyncio.run(restoring.restore(place, restoring.opened(io.BytesIO(archive))))


def with_database(place, use):
    async def run():
        async with place.database() as database:
            return await use(database)

    return asyncio.run(run())


def migrate(place):
    with_database(place, process.prepare)


def execute(place, statement):
    async def write(database):
        async with database.write() as session:
            await session.execute(statement)

    with_database(place, write)


def all_rows(place):
    async def read(database):
        async with database.read() as session:
            connection, found = await session.connection(), {}
            revision = await schema.revision_of(connection)
            for name, table in schema.tables(revision).items() if revision else ():
                whole = await connection.execute(table.select().with_only_columns(*rows.columns(table)))
                found[name] = sorted((dict(zip(table.c.keys(), row, strict=True)) for row in whole), key=repr)
            return found

    return with_database(place, read)


def as_restored(found):
    """The rows as a restore leaves them: with no invitation or session, and with every token suspended."""
    tokens = [token | {"suspended": True} for token in found["tokens"] if token["expires_at"] is None]
    return found | {"tokens": tokens, "invitations": []}


def all_blobs(place):
    """Without the features, which are a cache."""

    async def read(blobs):
        if not place.folder:
            await blobs.make_bucket()
        return {it.key: await blobs.get(it.key) for it in await blobs.listed("") if "/features/" not in it.key}

    return asyncio.run(read(place.blobs(read_only=True)))
