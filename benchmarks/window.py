"""How long a verifier waits, in simulated time, with N and C from the product's own function.

Usage: python -m benchmarks.window
"""

import heapq
import math
import random
import statistics
from collections.abc import Callable
from dataclasses import dataclass

from inkloop.core.window import ENOUGH, Pace, Pinned, pace, with_measurement

PAGES, SEEDS = 300, 100
READ_SIGMA, VERIFY_SIGMA = 0.35, 0.5
CASES = ((30, 9), (40, 9), (30, 5))

Plan = Callable[[list[float], list[float]], Pace]


@dataclass(frozen=True)
class Run:
    wait: float  # the mean for a page, once the first measurements are in
    worker_seconds: float  # for a page, idle ones included
    windows: list[int]


def following(read_times: list[float], verify_times: list[float]) -> Pace:
    return pace(Pinned(), read_times, verify_times)


def fixed(read_times: list[float], verify_times: list[float]) -> Pace:
    return pace(Pinned(), [], [])


def simulate(plan: Plan, mean_read: float, mean_verify: float, seed: int) -> Run:
    """There are C workers. One that is scaled away finishes its page first."""
    chance = random.Random(seed)
    reads, verifies = (
        [chance.lognormvariate(math.log(mean) - sigma**2 / 2, sigma) for _ in range(PAGES)]
        for mean, sigma in ((mean_read, READ_SIGMA), (mean_verify, VERIFY_SIGMA))
    )
    read_times: list[float] = []
    verify_times: list[float] = []
    events: list[tuple[float, str, int]] = []
    ready: set[int] = set()
    waits, windows = [], []
    now = worker_seconds = 0.0
    waiting_since: float | None = 0.0
    cursor = started = 0
    while cursor < PAGES:
        current = plan(read_times, verify_times)
        while started < min(cursor + current.window, PAGES) and started - len(ready) < current.concurrency:
            heapq.heappush(events, (now + reads[started], "read", started))
            started += 1
        if waiting_since is not None and cursor in ready:
            waits.append(now - waiting_since)
            windows.append(current.window)
            waiting_since = None
            heapq.heappush(events, (now + verifies[cursor], "verified", cursor))
        then, (now, kind, page) = now, heapq.heappop(events)
        worker_seconds += (now - then) * max(current.concurrency, started - len(ready))
        if kind == "read":
            ready.add(page)
            read_times = with_measurement(read_times, reads[page])
        else:
            cursor, waiting_since = cursor + 1, now
            verify_times = with_measurement(verify_times, verifies[page])
    return Run(statistics.mean(waits[ENOUGH:]), worker_seconds / PAGES, windows)


if __name__ == "__main__":
    print("L   H  plan       wait s/page  worker-s/page  median N  largest N  pages past 2*ceil(L/H)+3")
    for read, verify in CASES:
        for plan in (fixed, following):
            runs = [simulate(plan, read, verify, seed) for seed in range(SEEDS)]
            windows = [window for run in runs for window in run.windows]
            past = sum(window > 2 * math.ceil(read / verify) + 3 for window in windows) / len(windows)
            print(
                f"{read}  {verify}  {plan.__name__:9}  {statistics.mean(run.wait for run in runs):11.2f}"
                f"  {statistics.mean(run.worker_seconds for run in runs):13.0f}"
                f"  {statistics.median(windows):8.0f}  {max(windows):9}  {past:.2%}"
            )
