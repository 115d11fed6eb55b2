"""The transcribe service, put together. It has no calls of its own, so it can scale to zero."""

from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, aclosing, asynccontextmanager

from inkloop.config import Config
from inkloop.core.presets.preset import LOCAL
from inkloop.engines import catalogue
from inkloop.engines.local.engine import LocalEngine
from inkloop.engines.registry import Engines
from inkloop.rpc.client import service_channel
from inkloop.rpc.server import Services
from inkloop.rpc.verify_client import VerifyClient
from inkloop.runtime.children import Children, affordable_children
from inkloop.store.store import Store
from inkloop.tasks import engine_holds as engine_states
from inkloop.tasks.worker import Capacity, Handler, working
from inkloop.transcribe.refit import Refit
from inkloop.transcribe.step_dispatch import StepDispatch
from inkloop.transcribe.steps import RunStep
from inkloop.transcribe.training import Train


@asynccontextmanager
async def running(store: Store, config: Config) -> AsyncIterator[Services]:
    slots = config.slots or 1
    local_slots = min(slots, config.local_slots or affordable_children())
    caps = {name: engine.max_concurrency for name, engine in config.engines.items() if engine.max_concurrency}
    for name in caps:
        await engine_states.register(store.database, name)
    async with AsyncExitStack() as stack:
        children = Children(local_slots)
        stack.push_async_callback(children.aclose)
        channel = await stack.enter_async_context(service_channel(config.addresses.verify))
        verify, local = VerifyClient(channel, config.secret("service_token")), LocalEngine(store.blobs, children)
        engines = await stack.enter_async_context(Engines(store, config, verify, local))
        steps = RunStep(store, StepDispatch(engines, verify, await stack.enter_async_context(aclosing(Children(1)))))
        stack.push_async_callback(steps.aclose)
        refit = Refit(store, engines, config.train_after_pages)
        handlers: dict[str, Handler] = {"step": steps, "follow-up": steps, "refit": refit}
        on_this_machine = [LOCAL, *(name for name in config.engines if catalogue.is_kraken(config, name))]
        capacity = Capacity(slots, here=dict.fromkeys(on_this_machine, local_slots), everywhere=caps)
        async with (
            working(store, "transcribe", handlers, capacity, config.lease_seconds, config.stop_seconds),
            working(store, "train", {"train": Train(store, verify)}, Capacity(1), config.lease_seconds),
        ):
            yield {}
