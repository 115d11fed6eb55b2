"""A transcriber's engines, each made when a step first names it."""

import asyncio
from contextlib import AsyncExitStack
from functools import partial
from typing import TYPE_CHECKING, Any

from inkloop.config import Config
from inkloop.core.presets.preset import LOCAL
from inkloop.engines import catalogue, clients
from inkloop.engines.engine import Engine
from inkloop.engines.kraken.engine import KrakenEngine
from inkloop.engines.local.engine import Extractor, LocalEngine
from inkloop.engines.paid import PaidCalls
from inkloop.rpc.verify_client import VerifyClient
from inkloop.store.store import Store

if TYPE_CHECKING:
    from inkloop.engines.language_model.engine import LanguageModelEngine


class Engines(AsyncExitStack):
    def __init__(self, store: Store, config: Config, verify: VerifyClient, local: LocalEngine) -> None:
        super().__init__()
        self.store, self.config, self.verify, self.local = store, config, verify, local
        self.made: dict[str, Any] = {LOCAL: local}

    async def get(self, name: str) -> Engine:
        if name not in self.made and catalogue.is_kraken(self.config, name):
            model = self.config.engines[name].model
            self.made[name] = await asyncio.to_thread(KrakenEngine.with_model, self.local, model)
        if name not in self.made:
            calls = PaidCalls(self.store, self.config, name, partial(clients.connect, self.config, name))
            self.push_async_callback(calls.aclose)
            self.made.setdefault(name, await asyncio.to_thread(self._paid_engine, name, calls))
        engine: Engine = self.made[name]
        return engine

    def _paid_engine(self, name: str, calls: PaidCalls) -> Engine:
        """Slow: the providers' libraries take seconds to import, and the local engine needs none of them."""
        if catalogue.is_ocr(self.config, name):
            from inkloop.engines.ocr.engine import OcrEngine

            return OcrEngine(calls)
        from inkloop.engines.language_model.engine import LanguageModelEngine

        return LanguageModelEngine(calls, self.verify)

    async def extractors(self, learning: list[str], recogniser_key: str | None) -> list[Extractor]:
        """Of the engines that learn, as far as this server still has them."""
        extractors = [Extractor.close(recogniser_key)] if LOCAL in learning else []
        for name in learning:
            if catalogue.is_kraken(self.config, name):
                await self.get(name)
                extractors.append(self.made[name].extractor)
        return extractors

    async def language_model(self, name: str) -> "LanguageModelEngine":
        """A document is refused if its preset asks another kind for records."""
        await self.get(name)
        engine: LanguageModelEngine = self.made[name]
        return engine
