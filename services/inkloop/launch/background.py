"""Runs a server in a thread, for a caller that is not asynchronous."""

from collections.abc import Iterator
from contextlib import AbstractAsyncContextManager, ExitStack, closing, contextmanager
from typing import TypeVar

from anyio.from_thread import start_blocking_portal

T = TypeVar("T")


@contextmanager
def in_background(server: AbstractAsyncContextManager[T]) -> Iterator[T]:
    # `closing` keeps the caller's error, such as Ctrl+C, out of the server, which then stops in its usual order.
    with start_blocking_portal() as portal, closing(ExitStack()) as stack:
        yield stack.enter_context(portal.wrap_async_context_manager(server))
