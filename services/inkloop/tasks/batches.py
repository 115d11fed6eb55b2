"""Does in one go what many tasks ask for at about the same time.

For each key one batch is under way, and what comes meanwhile makes the next. So a lone request waits for nothing.
"""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from contextvars import Context
from typing import Generic, TypeVar

from inkloop.core.errors import Unavailable

Item = TypeVar("Item")
Answer = TypeVar("Answer")


class Batches(Generic[Item, Answer]):
    def __init__(self, handle: Callable[[Sequence[Item]], Awaitable[Sequence[Answer]]]) -> None:
        self.handle = handle
        self.waiting: dict[str, list[tuple[Item, asyncio.Future[Answer]]]] = {}
        self.under_way: set[asyncio.Task[None]] = set()

    async def submit(self, key: str, item: Item) -> Answer:
        if key not in self.waiting:
            self.waiting[key] = []
            self.under_way.add(task := asyncio.create_task(self._drain(key), context=Context()))
            task.add_done_callback(self.under_way.discard)
        answer: asyncio.Future[Answer] = asyncio.get_running_loop().create_future()
        self.waiting[key].append((item, answer))
        return await answer

    async def aclose(self) -> None:
        await asyncio.gather(*self.under_way)

    async def _drain(self, key: str) -> None:
        while batch := [entry for entry in self.waiting[key] if not entry[1].done()]:
            self.waiting[key] = []
            await self._answer(batch)
        del self.waiting[key]

    async def _answer(self, batch: Sequence[tuple[Item, asyncio.Future[Answer]]]) -> None:
        try:
            answers = await self.handle([item for item, _ in batch])
        except Exception as error:
            for entry in batch:
                if len(batch) > 1 and not isinstance(error, Unavailable):  # one bad item must not fail the others
                    await self._answer([entry])
                elif not entry[1].done():
                    entry[1].set_exception(error)
        else:
            for (_, future), answer in zip(batch, answers, strict=True):
                if not future.done():
                    future.set_result(answer)
