"""The ingest process: the ingest service, the small services beside it, and the sweep."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import partial

from inkloop.accounts import run as accounts
from inkloop.benchmarks.service import BenchmarkService
from inkloop.config import Config
from inkloop.documents.sweep import sweeping
from inkloop.ingest import run as ingest
from inkloop.presets import declared
from inkloop.presets.service import PresetService
from inkloop.rpc.server import Services
from inkloop.store.store import Store
from inkloop.v1.benchmark_pb2_grpc import add_BenchmarkServiceServicer_to_server
from inkloop.v1.presets_pb2_grpc import add_PresetServiceServicer_to_server


@asynccontextmanager
async def running(store: Store, config: Config) -> AsyncIterator[Services]:
    presets = declared.load(config)
    async with sweeping(store), ingest.running(store, config, presets) as services:
        yield {
            **services,
            **accounts.services(store, config),
            "inkloop.v1.PresetService": partial(
                add_PresetServiceServicer_to_server, PresetService(store, config, presets)
            ),
            "inkloop.v1.BenchmarkService": partial(add_BenchmarkServiceServicer_to_server, BenchmarkService(store)),
        }
