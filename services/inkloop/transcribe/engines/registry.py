"""A transcriber's engines, each made when a step first names it."""

import asyncio
from contextlib import AsyncExitStack
from importlib import import_module

from inkloop.config import Config
from inkloop.core.presets import LOCAL
from inkloop.rpc.verify_client import VerifyClient
from inkloop.store.store import Store
from inkloop.transcribe.engines.engine import Engine


class Engines(AsyncExitStack):
    def __init__(self, store: Store, config: Config, verify: VerifyClient, local: Engine) -> None:
        super().__init__()
        self.store, self.config, self.verify = store, config, verify
        self.made: dict[str, Engine] = {LOCAL: local}

    async def get(self, name: str) -> Engine:
        if name not in self.made:
            # The providers' libraries take seconds to import, and the local engine needs none of them.
            module = await asyncio.to_thread(import_module, "inkloop.transcribe.engines.language_model.engine")
            if name not in self.made:
                calls = module.Calls(self.store, self.config, name)
                self.push_async_callback(calls.aclose)
                self.made[name] = module.LanguageModelEngine(calls, self.verify)
        return self.made[name]
