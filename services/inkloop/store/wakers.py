"""Waking workers. The database holds the work, so a message says only that a queue is worth a look."""

import asyncio
from collections import defaultdict
from contextlib import suppress
from typing import Protocol


class Waker(Protocol):
    async def wake(self, queue: str) -> None:
        """Never fails: a lost message only delays."""

    async def wait(self, queue: str, seconds: float) -> None:
        """Returns when woken, or after `seconds`."""


class LocalWaker:
    def __init__(self) -> None:
        self.events: defaultdict[str, asyncio.Event] = defaultdict(asyncio.Event)

    async def wake(self, queue: str) -> None:
        self.events[queue].set()

    async def wait(self, queue: str, seconds: float) -> None:
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                await self.events[queue].wait()
        self.events[queue].clear()
