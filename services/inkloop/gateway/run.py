"""The gateway, put together."""

import asyncio
from collections.abc import AsyncIterator, Iterator
from contextlib import AsyncExitStack, asynccontextmanager, contextmanager
from socket import SOMAXCONN
from socket import socket as Socket
from urllib.parse import urlsplit

import httpx2
import uvicorn
from fastapi import APIRouter

from inkloop.config import Config
from inkloop.gateway import app, blobs, grpc_relay, one_port
from inkloop.gateway.upstream import Upstream
from inkloop.rpc.access import AccessInterceptor
from inkloop.rpc.client import service_channel
from inkloop.rpc.methods import SERVED_BY
from inkloop.rpc.server import STOP_SECONDS, join, listen, serving
from inkloop.store.folder_blobs import FolderBlobs


class HttpServer(uvicorn.Server):
    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        yield  # the process stops its services itself, in order

    async def startup(self, sockets: list[Socket] | None = None) -> None:
        """asyncio takes one number for the kernel's queue and for what it accepts at once. Only the second is small."""
        await super().startup(sockets)
        for listening in sockets or ():
            listening.listen(SOMAXCONN)


@asynccontextmanager
async def running(config: Config, host: str, port: int, folder: FolderBlobs | None) -> AsyncIterator[str]:
    """Yields its URL."""
    async with AsyncExitStack() as stack:
        socket = stack.enter_context(listen(host, port))
        upstream = Upstream(
            {
                name: await stack.enter_async_context(service_channel(getattr(config.addresses, name)))
                for name in set(SERVED_BY.values())
            }
        )
        blob_routes, storage_origin = APIRouter(), ""
        if folder:
            blob_routes = blobs.folder_router(folder)
        elif config.s3 and config.s3.relay:
            client = await stack.enter_async_context(httpx2.AsyncClient(timeout=120, trust_env=False))
            blob_routes = blobs.s3_router(config.s3, client)
        elif config.s3:
            store = urlsplit(config.s3.public_url)
            on_aws = store.netloc.endswith(".amazonaws.com")  # its signed URLs name the bucket in the host
            storage_origin = "https://*.amazonaws.com" if on_aws else f"{store.scheme}://{store.netloc}"

        shared = one_port.Port()
        relayed = grpc_relay.services(upstream, shared.grpc_clients)
        async with serving("127.0.0.1", 0, relayed, AccessInterceptor(upstream.identify, relayed)) as address:
            settings = uvicorn.Config(
                app.build(upstream, blob_routes, storage_origin, folder),
                http=shared.protocol(int(address.rpartition(":")[2])),
                backlog=shared.backlog,
                ws="none",
                lifespan="off",
                log_config=None,
                access_log=False,  # signed URLs and sign-in links are secrets
                forwarded_allow_ips="*",  # believed only about HTTPS, and to count wrong passwords
                timeout_graceful_shutdown=STOP_SECONDS,
            )
            server, url = HttpServer(settings), f"http://{join(host, socket.getsockname()[1])}"
            http = asyncio.create_task(server.serve([socket]))
            try:
                yield url
            finally:
                server.should_exit = True
        await http  # only now, since it waits for the piped gRPC connections too
