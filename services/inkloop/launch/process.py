"""What both sizes do to start a service, and to stop."""

import asyncio
import gc
import signal
from collections.abc import AsyncIterator
from contextlib import AbstractAsyncContextManager, asynccontextmanager

from inkloop.accounts.identity import Accounts, ensure_workspace
from inkloop.config import Config
from inkloop.core.roles import DEFAULT_WORKSPACE
from inkloop.rpc.access import AccessInterceptor
from inkloop.rpc.server import Services, serving
from inkloop.runtime import logs, scratch, tracing
from inkloop.store.database import Database
from inkloop.store.store import Store


async def prepare(database: Database) -> None:
    await database.migrate()
    await ensure_workspace(database, DEFAULT_WORKSPACE)


@asynccontextmanager
async def service(name: str, store: Store, config: Config, host: str, port: int) -> AsyncIterator[str]:
    """Yields its address."""
    scratch.remove_abandoned()
    access = AccessInterceptor(Accounts(store.database, config).identify)
    async with (
        _running(name, store, config) as services,
        serving(host, port, services, access) as address,
    ):
        yield address


def _running(name: str, store: Store, config: Config) -> AbstractAsyncContextManager[Services]:
    """A process imports only the services that it runs."""
    if name == "ingest":
        from inkloop.launch.ingest_process import running
    elif name == "transcribe":
        from inkloop.transcribe.run import running
    elif name == "verify":
        from inkloop.verify.run import running
    else:
        from inkloop.export.run import running
    return running(store, config)


def stop_signal() -> asyncio.Event:
    """Set by Ctrl+C or SIGTERM. Windows' event loop has no signal handlers of its own."""
    loop, stop = asyncio.get_running_loop(), asyncio.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: loop.call_soon_threadsafe(stop.set))
    return stop


def start_reporting(service: str, config: Config) -> None:
    logs.start(config.log_level)
    tracing.start(f"inkloop-{service}")


def settle() -> None:
    """What starting has made lives on, so the garbage collector need not go through it again and again."""
    gc.freeze()
    gc.set_threshold(20_000, 20, 20)
