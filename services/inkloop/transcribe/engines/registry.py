"""A transcriber's engines, each made when a step first names it."""

import asyncio
from contextlib import AsyncExitStack
from importlib import import_module
from typing import TYPE_CHECKING, Any

from inkloop.config import Config
from inkloop.core.presets import LOCAL
from inkloop.providers import catalogue
from inkloop.rpc.verify_client import VerifyClient
from inkloop.store.store import Store
from inkloop.transcribe.engines.engine import Engine
from inkloop.transcribe.engines.paid import PaidCalls

if TYPE_CHECKING:
    from inkloop.transcribe.engines.language_model.engine import LanguageModelEngine


class Engines(AsyncExitStack):
    def __init__(self, store: Store, config: Config, verify: VerifyClient, local: Engine) -> None:
        super().__init__()
        self.store, self.config, self.verify = store, config, verify
        self.made: dict[str, Any] = {LOCAL: local}

    async def get(self, name: str) -> Engine:
        if name not in self.made:
            kind = "ocr" if catalogue.is_ocr(self.config, name) else "language_model"
            # The providers' libraries take seconds to import, and the local engine needs none of them.
            module = await asyncio.to_thread(import_module, f"inkloop.transcribe.engines.{kind}.engine")
            if name not in self.made:
                calls = PaidCalls(self.store, self.config, name)
                self.push_async_callback(calls.aclose)
                self.made[name] = (
                    module.OcrEngine(calls) if kind == "ocr" else module.LanguageModelEngine(calls, self.verify)
                )
        engine: Engine = self.made[name]
        return engine

    async def language_model(self, name: str) -> "LanguageModelEngine":
        """A document is refused if its preset asks another kind for records."""
        await self.get(name)
        engine: LanguageModelEngine = self.made[name]
        return engine
