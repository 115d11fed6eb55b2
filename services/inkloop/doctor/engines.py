"""Checks of the engines, at no cost."""

import asyncio
from contextlib import aclosing, suppress

from inkloop.config import Config
from inkloop.core.errors import NotAllowed
from inkloop.doctor import trial
from inkloop.doctor.findings import Fault
from inkloop.engines.listing import describe
from inkloop.engines.local.engine import CALL_MEGABYTES, CALL_SECONDS
from inkloop.rpc.api_client import Client
from inkloop.runtime.children import ChildFailed, Children
from inkloop.v1.ingest_pb2 import ListEnginesRequest

TRIAL = "Lit the lamp"


async def local() -> str:
    async with aclosing(Children(1)) as children:
        try:
            text = await children.call(trial.read, TRIAL, seconds=CALL_SECONDS, megabytes=CALL_MEGABYTES)
        except ChildFailed as error:
            raise Fault(f"{error} Reinstall inkloop, and check that 1.5 GB of memory are free.") from None
    if text.lower() != TRIAL.lower():
        raise Fault(f"It read {TRIAL!r} as {text!r}. Reinstall inkloop.")
    return "Its models are whole, and a child process read a trial line."


async def keys(config: Config, client: Client | None) -> str:
    """A running server is asked, since the keys that count are in its environment."""
    found, where = None, "as the server has them"
    if client:
        with suppress(NotAllowed):
            listed = (await asyncio.to_thread(client.rpc.ingest.ListEngines, ListEnginesRequest(check=True))).engines
            found = [engine for engine in listed if engine.model]  # not the local one, nor those that are only on offer
    if found is None:
        found = await asyncio.gather(*(describe(config, name, check=True) for name in config.engines))
        where = "as they are configured here"
    if problems := [f"{engine.name}: {engine.problem}" for engine in found if engine.problem]:
        raise Fault(" ".join(problems))
    return f"These answer, {where}: {', '.join(engine.name for engine in found)}." if found else "None is configured."
