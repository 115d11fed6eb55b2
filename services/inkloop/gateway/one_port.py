"""HTTP and gRPC on one port, so that one address, port-forward or firewall rule serves every client.

A gRPC connection opens with HTTP/2's preface, and is piped to the gateway's own gRPC server. Any other goes to uvicorn.
Neither gives up on a client that stalls, so this module does. It also keeps the connections well within the process's
open files: when they run short, the client that has stalled the longest makes room.
"""

import asyncio
import logging
import socket
import sys
import time
from contextlib import suppress
from typing import Any, cast

import h11
from uvicorn.protocols.http.h11_impl import H11Protocol

log = logging.getLogger(__name__)

PREFACE = b"PRI "
GRPC_GREETING_BYTES = 33  # the whole preface, and the header of the first frame
REQUEST_SECONDS = 30  # how long a client may pause within a request
QUIET_SECONDS = 300  # how long it may leave a reply unread, or a gRPC channel unused
SLOWEST_BYTES_PER_SECOND = 500  # or a byte now and then would keep a connection for ever
WANTED_FILES = 10_240  # the most that macOS allows
FILES_PER_CONNECTION = 6  # a piped one takes three, and the services need the other half
LOG_SECONDS = 60


class Port:
    def __init__(self) -> None:
        self.most_connections = _open_files() // FILES_PER_CONNECTION
        self.backlog = self.most_connections // 3  # asyncio accepts this many at a time, before any can be dropped
        self.connections: set[Connection] = set()
        self.grpc_clients: dict[str, str] = {}  # a client's host, by the peer that the gRPC server sees for it
        self.warned_at = -float(LOG_SECONDS)

    def protocol(self, grpc_port: int) -> type[asyncio.Protocol]:
        port = self

        class Protocol(Connection):
            def __init__(self, **uvicorn_state: Any) -> None:
                super().__init__(port, grpc_port, uvicorn_state)

        return Protocol

    def admit(self, newcomer: "Connection") -> None:
        if len(self.connections) >= self.most_connections:
            stalled = [connection for connection in self.connections if connection.patience() is not None]
            if time.monotonic() - self.warned_at > LOG_SECONDS:
                self.warned_at = time.monotonic()
                log.warning("All %d connections are in use, so the most idle are dropped", self.most_connections)
            min(stalled, key=lambda connection: connection.heard_at, default=newcomer).drop()
        if not newcomer.transport.is_closing():
            self.connections.add(newcomer)


class Connection(asyncio.Protocol):
    """Passes everything on to the protocol that the first bytes choose, and keeps the time."""

    def __init__(self, port: Port, grpc_port: int, uvicorn_state: dict[str, Any]) -> None:
        self.port = port
        self.grpc_port = grpc_port
        self.uvicorn_state = uvicorn_state
        self.chosen: asyncio.Protocol | None = None
        self.head = b""
        self.received = 0
        self.reply_unread = False
        self.heard_at = time.monotonic()

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self.transport = cast(asyncio.Transport, transport)
        with suppress(OSError):  # the client may be gone already
            # Otherwise a reply's body waits 40 ms for the client to acknowledge its headers.
            transport.get_extra_info("socket").setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self._check_later()
        self.port.admit(self)

    def data_received(self, data: bytes) -> None:
        self.received += len(data)
        self.heard_at = min(time.monotonic(), self.heard_at + len(data) / SLOWEST_BYTES_PER_SECOND)
        if self.chosen is None:
            self.head += data
            if len(self.head) < len(PREFACE):
                return
            data, self.head = self.head, b""
            if data.startswith(PREFACE):
                self.chosen = asyncio.StreamReaderProtocol(asyncio.StreamReader(), self._to_grpc)
            else:
                self.chosen = H11Protocol(**self.uvicorn_state)
            self.chosen.connection_made(self.transport)
        self.chosen.data_received(data)
        if self.patience() is None:  # a whole request has come, however small
            self.heard_at = time.monotonic()

    def eof_received(self) -> bool | None:
        return self.chosen.eof_received() if self.chosen else None

    def pause_writing(self) -> None:
        self.reply_unread = True
        if self.chosen:
            self.chosen.pause_writing()

    def resume_writing(self) -> None:
        self.reply_unread, self.heard_at = False, time.monotonic()
        if self.chosen:
            self.chosen.resume_writing()

    def connection_lost(self, exc: Exception | None) -> None:
        self.timer.cancel()
        self.port.connections.discard(self)
        if self.chosen:
            self.chosen.connection_lost(exc)

    def patience(self) -> float | None:
        """How long the client may stay silent, or None while it is the server's turn."""
        if self.reply_unread or self.transport.is_closing():
            return QUIET_SECONDS
        if isinstance(self.chosen, H11Protocol):
            sending = self.chosen.conn.their_state in (h11.IDLE, h11.SEND_BODY) and self.transport.is_reading()
            return REQUEST_SECONDS if sending else None
        return REQUEST_SECONDS if self.received < GRPC_GREETING_BYTES else QUIET_SECONDS

    def drop(self) -> None:
        self.port.connections.discard(self)
        self.transport.abort()

    def _check_later(self) -> None:
        seconds = REQUEST_SECONDS / 10
        self.timer = asyncio.get_running_loop().call_later(seconds, self._check, time.monotonic() + seconds)

    def _check(self, due: float) -> None:
        now = time.monotonic()
        self.heard_at = min(now, self.heard_at + now - due)  # a suspended server is no fault of the client's
        if (patience := self.patience()) is None:
            self.heard_at = now
        elif now - self.heard_at > patience:
            return self.drop()
        self._check_later()

    async def _to_grpc(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with suppress(OSError, asyncio.CancelledError):
            grpc_reader, grpc_writer = await asyncio.open_connection("127.0.0.1", self.grpc_port)
            peer = f"ipv4:127.0.0.1:{grpc_writer.get_extra_info('sockname')[1]}"
            self.port.grpc_clients[peer] = (writer.get_extra_info("peername") or [""])[0]
            try:
                await asyncio.gather(self._pipe(reader, grpc_writer), self._pipe(grpc_reader, writer))
            finally:
                self.port.grpc_clients.pop(peer, None)
        writer.close()

    async def _pipe(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        try:
            while chunk := await reader.read(65536):
                if self.received >= GRPC_GREETING_BYTES:
                    self.heard_at = time.monotonic()  # calls are small, so any traffic shows that a channel is in use
                writer.write(chunk)
                await writer.drain()
        finally:
            writer.close()


def _open_files() -> int:
    """The process's limit on them, which it first raises as far as it needs and may."""
    if sys.platform == "win32":
        return WANTED_FILES
    import resource

    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    allowed = WANTED_FILES if hard == resource.RLIM_INFINITY else min(hard, WANTED_FILES)
    if soft != resource.RLIM_INFINITY and soft < allowed:
        resource.setrlimit(resource.RLIMIT_NOFILE, (allowed, hard))
    return allowed
