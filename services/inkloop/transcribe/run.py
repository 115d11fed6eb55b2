"""The transcribe service, put together. It has no calls of its own, so it can scale to zero."""

from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager

from inkloop.children import Children
from inkloop.config import Config
from inkloop.core.presets import DEFAULT_ENGINE
from inkloop.rpc.client import service_channel
from inkloop.rpc.server import Services
from inkloop.rpc.verify_client import VerifyClient
from inkloop.store.store import Store
from inkloop.store.worker import Handler, working
from inkloop.transcribe.engines.local.engine import LocalEngine
from inkloop.transcribe.refit import Refit
from inkloop.transcribe.steps import RunStep


@asynccontextmanager
async def running(store: Store, config: Config) -> AsyncIterator[Services]:
    slots = config.slots or 1
    async with AsyncExitStack() as stack:
        children = Children(slots)
        stack.push_async_callback(children.close)
        channel = await stack.enter_async_context(service_channel(config.addresses.verify))
        local = LocalEngine(store.blobs, children)
        handlers: dict[str, Handler] = {
            "step": RunStep(store, {DEFAULT_ENGINE: local}),
            "refit": Refit(store, VerifyClient(channel, config.secret("service_token")), local),
        }
        async with working(store, "transcribe", handlers, slots, config.lease_seconds, config.stop_seconds):
            yield {}
