"""A blocking client of the gateway, for the command and the operator. gRPC is imported only when a call is made."""

import time
from collections.abc import Callable, Iterator
from functools import cached_property
from typing import TYPE_CHECKING, Any

from inkloop.rpc.address import Server, find_server

if TYPE_CHECKING:
    from inkloop.v1.ingest_pb2 import Document


class Client:
    def __init__(self, server: Server | None = None) -> None:
        self.server = server or find_server()
        self.unreachable = f"No inkloop answers at {self.server.url}. Start it with `inkloop up`, or check the address."

    @cached_property
    def channel(self) -> Any:
        import grpc

        from inkloop.rpc.client import ANY_REPLY, NEAR, RECONNECT_SOON

        options = [*ANY_REPLY, *RECONNECT_SOON, *(NEAR if self.server.is_near else [])]
        if self.server.secure:
            return grpc.secure_channel(self.server.target, grpc.ssl_channel_credentials(), options)
        return grpc.insecure_channel(self.server.target, options)

    def call(self, name: str, /, **fields: Any) -> Any:
        from inkloop.rpc.client import CALL_SECONDS, credentials, plain_errors
        from inkloop.rpc.methods import METHODS, path_of, reply_type, request_type

        method, metadata = METHODS[name], credentials(self.server.token, self.server.workspace)
        request = request_type(method)(**fields).SerializeToString()
        with plain_errors(self.unreachable):
            reply = self.channel.unary_unary(path_of(method))(request, metadata=metadata, timeout=CALL_SECONDS)
        return reply_type(method).FromString(reply)

    def listed(self, name: str, items: str, **fields: Any) -> Iterator[Any]:
        token = None
        while token != "":
            reply = self.call(name, page_token=token, **fields)
            yield from getattr(reply, items)
            token = reply.next_page_token

    def watch(self, document_id: str, until: "Callable[[Document], bool]") -> "Document":
        for _ in polls():
            document: Document = self.call("GetDocument", document_id=document_id)
            if until(document):
                break
        return document


def polls() -> Iterator[None]:
    """Quick at first, and slower the longer the wait."""
    started = time.monotonic()
    while True:
        yield
        time.sleep(min(0.02 + (time.monotonic() - started) / 20, 0.5))
