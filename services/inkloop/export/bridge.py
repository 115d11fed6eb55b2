"""Runs a format's blocking code in a thread, so that the event loop stays free for confirmations.

The thread hands each fetch back to the loop and waits for it. Cancelling the caller cancels the fetch under way, or
the next one, and that ends the thread.
"""

import asyncio
from collections.abc import Awaitable, Callable
from typing import Any, TypeVar

Fetched = TypeVar("Fetched")


class Bridge:
    def __init__(self) -> None:
        self.loop = asyncio.get_running_loop()
        self.fetching: asyncio.Task[Any] | None = None
        self.closed = False

    async def run(self, work: Callable[[], None]) -> None:
        thread = asyncio.create_task(asyncio.to_thread(work))
        try:
            await asyncio.shield(thread)
        finally:
            self.closed = True
            if self.fetching:
                self.fetching.cancel()
            await asyncio.gather(thread, return_exceptions=True)  # it must let go of its files

    def wait_for(self, fetch: Callable[[], Awaitable[Fetched]]) -> Fetched:
        async def on_loop() -> Fetched:
            if self.closed:
                raise asyncio.CancelledError
            self.fetching = asyncio.current_task()
            return await fetch()

        return asyncio.run_coroutine_threadsafe(on_loop(), self.loop).result()
