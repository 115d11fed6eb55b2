"""One service, on PostgreSQL, NATS and S3."""

import asyncio
import logging
import time
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager

from inkloop.config import Config, missing
from inkloop.core.errors import Unavailable
from inkloop.launch import process
from inkloop.store.database import Database
from inkloop.store.nats_waker import NatsWaker
from inkloop.store.s3_blobs import S3Blobs
from inkloop.store.store import Store

log = logging.getLogger(__name__)

IDLE_SECONDS = 30  # no transaction spans a call, so one that is silent this long has a frozen process


@asynccontextmanager
async def open_store(config: Config) -> AsyncIterator[Store]:
    database_url, nats_url = config.secret("database_url"), config.secret("nats_url")
    if config.s3 is None:
        raise missing("s3.url")
    async with AsyncExitStack() as stack:
        database = Database.postgresql(database_url, IDLE_SECONDS)
        stack.push_async_callback(database.close)
        await process.prepare(database)
        blobs = S3Blobs(config.s3)
        await blobs.make_bucket()
        waker = await NatsWaker.connect(nats_url)
        stack.push_async_callback(waker.close)
        yield Store(database, blobs, waker)


@asynccontextmanager
async def running(name: str, config: Config, port: int) -> AsyncIterator[str]:
    """Yields its address."""
    if name == "gateway":
        from inkloop.gateway import run as gateway  # the other services need no web framework

        async with gateway.running(config, config.host, port, None) as url:
            yield url
    else:
        async with AsyncExitStack() as stack:
            store = await _wait_for_store(stack, config)
            yield await stack.enter_async_context(process.service(name, store, config, config.host, port))


async def _wait_for_store(stack: AsyncExitStack, config: Config) -> Store:
    """In a new cluster, the servers start at the same time as the services."""
    deadline = time.monotonic() + config.start_seconds
    while True:
        try:
            return await stack.enter_async_context(open_store(config))
        except Unavailable as error:
            if time.monotonic() >= deadline:
                raise
            log.warning("Waiting to start: %s", error)
            await asyncio.sleep(2)
