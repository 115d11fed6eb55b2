"""inkloop in both sizes, inside the test's process."""

import asyncio
import secrets
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass
from unittest.mock import patch

from inkloop.config import Config
from inkloop.launch import cluster, local
from inkloop.rpc.address import Server
from inkloop.store.store import Store
from tests.engines import ScriptedEngine

SLOTS = 4
LEASE_SECONDS = 600  # longer than any test, so that a busy machine never makes two workers do one task


@dataclass
class Deployment:
    server: Server
    config: Config
    store: Store
    loop: asyncio.AbstractEventLoop

    def run(self, coroutine, seconds=120):
        return asyncio.run_coroutine_threadsafe(coroutine, self.loop).result(seconds)

    def rows(self, query):
        async def fetch():
            async with self.store.database.read() as session:
                return (await session.scalars(query)).all()

        return self.run(fetch())

    def execute(self, statement, seconds=120):
        async def write():
            async with self.store.database.write() as session:
                await session.execute(statement)

        self.run(write(), seconds)

    def blob_keys(self, prefix):
        blobs = self.store.blobs
        if hasattr(blobs, "root"):
            return [str(file.relative_to(blobs.root)) for file in (blobs.root / prefix).rglob("*") if file.is_file()]
        return [it.object_name for it in blobs.client.list_objects(blobs.bucket, prefix=prefix, recursive=True)]


def cluster_settings(postgres, nats, seaweedfs):
    return {
        "database_url": postgres.create_database(),
        "nats_url": nats.url,
        "s3": {
            "url": seaweedfs.url,
            "public_url": seaweedfs.url,
            "bucket": f"test-{secrets.token_hex(4)}",
            "access_key": seaweedfs.access_key,
            "secret_key": seaweedfs.secret_key,
        },
    }


def settings(**more):
    tokens = {"admin_token": secrets.token_hex(), "service_token": secrets.token_hex()}
    workers = {"slots": SLOTS, "local_slots": SLOTS, "lease_seconds": LEASE_SECONDS, "stop_seconds": 0}
    return {**tokens, **workers, "train_after_pages": 0, **more}


@asynccontextmanager
async def one_process(folder, config):
    stores = []

    def kept(*adapters):
        stores.append(Store(*adapters))
        return stores[0]

    async with AsyncExitStack() as stack:
        with patch("inkloop.transcribe.run.LocalEngine", ScriptedEngine), patch.object(local, "Store", kept):
            server = await stack.enter_async_context(local.running(folder, config, 0))
        yield Deployment(server, config, stores[0], asyncio.get_running_loop())


@asynccontextmanager
async def five_services(config, transcribe=True):
    async with AsyncExitStack() as stack:
        with patch("inkloop.transcribe.run.LocalEngine", ScriptedEngine):
            for name in ("verify", "ingest", "export", *["transcribe"] * transcribe):
                setattr(config.addresses, name, await stack.enter_async_context(cluster.running(name, config, 0)))
        url = await stack.enter_async_context(cluster.running("gateway", config, 0))
        store = await stack.enter_async_context(cluster.open_store(config))
        yield Deployment(Server(url, config.secret("admin_token")), config, store, asyncio.get_running_loop())
