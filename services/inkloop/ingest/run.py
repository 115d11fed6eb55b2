"""The ingest service, put together."""

from collections.abc import AsyncIterator
from contextlib import aclosing, asynccontextmanager
from functools import partial

from inkloop.config import Config
from inkloop.core.presets.preset import Preset
from inkloop.documents.deletion import Purge
from inkloop.ingest.arranging.pages import Arranging
from inkloop.ingest.remaking import RemakeImages
from inkloop.ingest.service import IngestService
from inkloop.ingest.split import SplitFiles
from inkloop.rpc.server import Services
from inkloop.runtime.children import Children
from inkloop.runtime.encryption import Encryption
from inkloop.store.store import Store
from inkloop.tasks.worker import Capacity, working
from inkloop.v1.ingest_pb2_grpc import add_IngestServiceServicer_to_server

SLOTS = 4  # so that a few long volumes do not keep a short document waiting


@asynccontextmanager
async def running(store: Store, config: Config, presets: dict[str, Preset]) -> AsyncIterator[Services]:
    encryption = Encryption(config.secret("service_token"))
    async with (
        aclosing(Children(2)) as editors,
        aclosing(SplitFiles(store, SLOTS, config.allowed_hosts, encryption)) as split,
        working(store, "ingest", {"split": split, "purge": Purge(store)}, Capacity(SLOTS), config.lease_seconds),
        working(store, "remake", {"remake": RemakeImages(store)}, Capacity(1), config.lease_seconds),
    ):
        yield {
            "inkloop.v1.IngestService": partial(
                add_IngestServiceServicer_to_server,
                IngestService(store, config, presets, encryption, Arranging(store, editors)),
            ),
        }
