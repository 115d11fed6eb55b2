"""Threads for blocking work that can take hours. In a shared pool, a few such jobs would keep short ones waiting."""

from collections.abc import Callable
from typing import TypeVar

import anyio

Returned = TypeVar("Returned")


async def in_own_thread(work: Callable[[], Returned], *, abandon_on_cancel: bool = False) -> Returned:
    """Cancelling the caller cancels the thread's `anyio.from_thread` calls. Workers' slots bound the threads."""
    results: list[Returned] = []

    async def run() -> None:
        limiter = anyio.CapacityLimiter(1)
        results.append(await anyio.to_thread.run_sync(work, abandon_on_cancel=abandon_on_cancel, limiter=limiter))

    try:
        async with anyio.create_task_group() as group:  # turns asyncio's cancellation into one that a thread can see
            group.start_soon(run)
    except ExceptionGroup as errors:
        (error,) = errors.exceptions
    else:
        return results[0]
    raise error
