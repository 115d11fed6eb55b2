"""The export service, put together."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import partial

from inkloop.config import Config
from inkloop.export.service import ExportService
from inkloop.export.writing import ExpireExport, WriteExport
from inkloop.rpc.client import service_channel
from inkloop.rpc.server import Services
from inkloop.rpc.verify_client import VerifyClient
from inkloop.runtime.encryption import Encryption
from inkloop.store.store import Store
from inkloop.tasks.worker import Capacity, Handler, working
from inkloop.v1.export_pb2_grpc import add_ExportServiceServicer_to_server

SLOTS = 2


@asynccontextmanager
async def running(store: Store, config: Config) -> AsyncIterator[Services]:
    encryption = Encryption(config.secret("service_token"))
    async with service_channel(config.addresses.verify) as channel:
        verify = VerifyClient(channel, config.secret("service_token"))
        handlers: dict[str, Handler] = {
            "export": WriteExport(store, verify, config.allowed_hosts, encryption),
            "expire": ExpireExport(store),
        }
        async with working(store, "export", handlers, Capacity(SLOTS), config.lease_seconds):
            yield {
                "inkloop.v1.ExportService": partial(
                    add_ExportServiceServicer_to_server, ExportService(store, encryption)
                )
            }
