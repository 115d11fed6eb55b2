"""HTTP and gRPC on one port, so that one address, port-forward or firewall rule serves every client.

A gRPC connection opens with HTTP/2's preface, and is piped to the gateway's own gRPC server. Any other goes to uvicorn.
"""

import asyncio
import socket
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Any, cast

from uvicorn.protocols.http.h11_impl import H11Protocol

PREFACE = b"PRI "
SILENCE_SECONDS = 30


def protocol(grpc_port: int) -> type[asyncio.Protocol]:
    async def to_grpc(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with suppress(OSError, asyncio.CancelledError):
            grpc_reader, grpc_writer = await asyncio.open_connection("127.0.0.1", grpc_port)
            await asyncio.gather(_pipe(reader, grpc_writer), _pipe(grpc_reader, writer))
        writer.close()

    class Sorter(asyncio.Protocol):
        def __init__(self, **uvicorn_state: Any) -> None:
            self.uvicorn_state, self.head = uvicorn_state, b""

        def connection_made(self, transport: asyncio.BaseTransport) -> None:
            self.transport = cast(asyncio.Transport, transport)
            # Otherwise a reply's body waits 40 ms for the client to acknowledge its headers.
            transport.get_extra_info("socket").setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            self.timer = asyncio.get_running_loop().call_later(SILENCE_SECONDS, transport.close)

        def data_received(self, data: bytes) -> None:
            self.head += data
            if len(self.head) >= len(PREFACE):
                self.timer.cancel()
                chosen = _streams(to_grpc) if self.head.startswith(PREFACE) else H11Protocol(**self.uvicorn_state)
                self.transport.set_protocol(chosen)
                chosen.connection_made(self.transport)
                chosen.data_received(self.head)

    return Sorter


def _streams(handle: Callable[[asyncio.StreamReader, asyncio.StreamWriter], Awaitable[None]]) -> asyncio.Protocol:
    return asyncio.StreamReaderProtocol(asyncio.StreamReader(), handle)


async def _pipe(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
    try:
        while chunk := await reader.read(65536):
            writer.write(chunk)
            await writer.drain()
    finally:
        writer.close()
