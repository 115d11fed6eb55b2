"""A blocking client of the gateway, for the command and the operator. gRPC is imported only when a call is made."""

import time
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from typing import TYPE_CHECKING, Protocol, TypeVar

from inkloop.rpc.address import Server, find_server
from inkloop.v1.ingest_pb2 import Document, GetDocumentRequest

if TYPE_CHECKING:
    from inkloop.rpc.stubs import Stubs


class ListRequest(Protocol):
    page_token: str


class ListReply(Protocol):
    next_page_token: str


Request = TypeVar("Request", bound=ListRequest)
Reply = TypeVar("Reply", bound=ListReply)
Item = TypeVar("Item")


class Client:
    def __init__(self, server: Server | None = None) -> None:
        self.server = server or find_server()
        self.unreachable = f"No inkloop answers at {self.server.url}. Start it with `inkloop up`, or check the address."

    @cached_property
    def rpc(self) -> "Stubs":
        from inkloop.rpc.stubs import Stubs

        return Stubs(self.server, self.unreachable)

    def document(self, document_id: str) -> Document:
        return self.rpc.ingest.GetDocument(GetDocumentRequest(document_id=document_id))

    def watch(self, document_id: str, until: Callable[[Document], bool]) -> Document:
        for _ in polls():
            if until(document := self.document(document_id)):
                break
        return document


def listed(
    call: Callable[[Request], Reply], request: Request, items: Callable[[Reply], Iterable[Item]]
) -> Iterator[Item]:
    """The items of a list that comes in parts."""
    while True:
        yield from items(reply := call(request))
        if not reply.next_page_token:
            return
        request.page_token = reply.next_page_token


def polls() -> Iterator[None]:
    """Quick at first, and slower the longer the wait."""
    started = time.monotonic()
    while True:
        yield
        time.sleep(min(0.02 + (time.monotonic() - started) / 20, 0.5))
