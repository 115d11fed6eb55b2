"""Time limits that count only the time in which this process ran.

Clocks go on while a process is suspended, by Ctrl+Z or a paused container. So a limit counts the ticks of a timer, and
a suspension of any length is one tick.
"""

import asyncio
import math
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

TICK_SECONDS = 0.25
SUSPENSION_SECONDS = 5  # no tick is this late only because the machine is busy


class Countdown:
    def __init__(self, seconds: float, limit: asyncio.Timeout) -> None:
        self._seconds_left, self._limit = seconds, limit
        self._last_tick = time.time()  # the monotonic clock would miss a laptop's sleep
        self._missed_ticks = False
        self._timer = self._next_tick()

    @property
    def was_suspended(self) -> bool:
        return self._missed_ticks or time.time() - self._last_tick > SUSPENSION_SECONDS

    def stop(self) -> None:
        self._timer.cancel()

    def _next_tick(self) -> asyncio.TimerHandle:
        return asyncio.get_running_loop().call_later(min(self._seconds_left, TICK_SECONDS), self._tick)

    def _tick(self) -> None:
        self._missed_ticks = self.was_suspended
        self._last_tick = time.time()
        self._seconds_left -= TICK_SECONDS
        if self._seconds_left > 0:
            self._timer = self._next_tick()
        else:
            self._limit.reschedule(0)


@asynccontextmanager
async def timeout(seconds: float | None) -> AsyncIterator[Countdown]:
    """Raises TimeoutError, as `asyncio.timeout` does."""
    async with asyncio.timeout(None) as limit:
        countdown = Countdown(math.inf if seconds is None else seconds, limit)
        try:
            yield countdown
        finally:
            countdown.stop()
