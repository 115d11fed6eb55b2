"""Lists the engines, and checks them."""

import asyncio
from contextlib import aclosing

from inkloop.config import Config
from inkloop.core import money
from inkloop.core.errors import InkloopError
from inkloop.core.failures import CallFailed
from inkloop.core.presets.preset import LOCAL
from inkloop.engines import catalogue, clients, prices
from inkloop.engines.kraken import model_file
from inkloop.v1.ingest_pb2 import Engine

CHECK_SECONDS = 20
SAMPLE_TOKENS = 10_000  # below any dearer tier


async def describe(config: Config, name: str, *, check: bool) -> Engine:
    if name == LOCAL:
        return Engine(name=name, provider=LOCAL, input_usd=0, output_usd=0)
    settings = catalogue.settings_of(config, name)
    engine = Engine(
        name=name, provider=settings.provider, model=settings.model, max_concurrency=settings.max_concurrency or 0
    )
    try:
        await asyncio.to_thread(catalogue.is_free, config, name)
        if catalogue.is_kraken(config, name):
            engine.input_usd = engine.output_usd = 0
            if check:
                await asyncio.to_thread(model_file.model_file, settings.model)
            return engine
        if catalogue.is_ocr(config, name):
            engine.page_usd = money.to_usd(prices.page_cost(settings))
        else:
            engine.input_usd = prices.cost(settings, prices.Usage(input_tokens=SAMPLE_TOKENS)) / SAMPLE_TOKENS
            engine.output_usd = prices.cost(settings, prices.Usage(output_tokens=SAMPLE_TOKENS)) / SAMPLE_TOKENS
        if check:
            async with aclosing(await asyncio.to_thread(clients.connect, config, name)) as model:
                await asyncio.wait_for(model.check(), CHECK_SECONDS)
    except InkloopError as error:
        engine.problem = str(error)
    except CallFailed as failure:
        engine.problem = failure.reason
    except TimeoutError:
        engine.problem = "It does not answer."
    return engine


def hosted(config: Config, name: str) -> Engine:
    """One that needs only a key."""
    engine = Engine(name=name, provider=(provider := name.partition(":")[0]))
    if not catalogue.key_of(catalogue.settings_of(config, engine.name)):
        engine.problem = f"Set {catalogue.KEY_VARIABLES[provider][0]} where the server runs."
    return engine
