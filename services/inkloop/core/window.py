"""How many pages are kept read ahead of a verifier (N), and how many are read at once (C).

L is the seconds that one reading takes, and H a person's seconds for a page.
"""

import math
import statistics
from collections.abc import Sequence
from dataclasses import dataclass

from inkloop.core.errors import BadInput

FIRST_WINDOW, FIRST_CONCURRENCY = 5, 4
DEFAULT_MAX_CONCURRENCY = 32
LARGEST_WINDOW, LARGEST_CONCURRENCY = 100, 256
ACTIVE_SECONDS = 300  # a verifier who has done nothing for this long has left

RECENT = 60  # measurements that are kept of each kind
ENOUGH = 3  # one odd page must not set the pace
SLOW_SHARE = 0.95  # readings are planned to be as slow as this percentile, because a mean leaves no room for jitter
SPARE_PLACES = 2
QUICKEST_PERSON = 1.0  # anything faster is a script or a held key


@dataclass(frozen=True)
class Pinned:
    read_seconds: float | None = None
    verify_seconds: float | None = None
    window: int | None = None
    max_concurrency: int | None = None

    def __post_init__(self) -> None:
        bounds = {"window": LARGEST_WINDOW, "max_concurrency": LARGEST_CONCURRENCY}
        for name, value in vars(self).items():
            largest = bounds.get(name, 86_400)
            if value is not None and not 0 < value <= largest:
                raise BadInput(f"`{name}` is above 0 and at most {largest:,}, not {value:g}.")


@dataclass(frozen=True)
class Pace:
    read_seconds: float | None
    verify_seconds: float | None
    window: int
    concurrency: int
    capped_by: str
    max_concurrency: int


def pace(pinned: Pinned, read_times: Sequence[float], verify_times: Sequence[float]) -> Pace:
    read, verify = pinned.read_seconds, pinned.verify_seconds
    if read is None and len(read_times) >= ENOUGH:
        read = sorted(read_times)[int(SLOW_SHARE * len(read_times))]
    if verify is None and len(verify_times) >= ENOUGH:
        verify = max(statistics.median(verify_times), QUICKEST_PERSON)

    needed, window = FIRST_CONCURRENCY, FIRST_WINDOW
    if read is not None and verify is not None:
        needed = max(math.ceil(round(min(read / verify, 1e6), 9)), 1)  # rounded, or 2.1 / 0.3 would need 8
        window = needed + 1
        if not (pinned.read_seconds and pinned.verify_seconds):
            window = min(window + SPARE_PLACES, _widest_useful_window(pinned, read_times, verify_times))
        window = min(max(window, FIRST_WINDOW), LARGEST_WINDOW)
    window, maximum = pinned.window or window, pinned.max_concurrency or DEFAULT_MAX_CONCURRENCY
    concurrency = min(needed, window, maximum)
    capped_by = "" if concurrency == needed else "maximum" if concurrency == maximum else "window"
    return Pace(read, verify, window, concurrency, capped_by, maximum)


def _widest_useful_window(pinned: Pinned, read_times: Sequence[float], verify_times: Sequence[float]) -> int:
    """A page read far ahead has learned less, so a few slow readings must not widen the window much."""
    read = pinned.read_seconds or statistics.fmean(read_times)
    verify = pinned.verify_seconds or max(statistics.fmean(verify_times), QUICKEST_PERSON)
    samples = min(
        RECENT if pinned.read_seconds else len(read_times), RECENT if pinned.verify_seconds else len(verify_times)
    )
    surely_at_least = min(read / verify, LARGEST_WINDOW) * math.exp(-2 / math.sqrt(samples))
    return 2 * math.ceil(surely_at_least) + 3


def with_measurement(times: Sequence[float], seconds: float) -> list[float]:
    return [*times, round(seconds, 3)][-RECENT:]


def demand(pace: Pace, *, verifiers: int, tasks: int, read_all: bool) -> int:
    """The readings at once that one document needs. `tasks` counts those that are due or running."""
    for_tasks = tasks if read_all else min(tasks, pace.concurrency)
    return min(max(verifiers * pace.concurrency, for_tasks), pace.max_concurrency)
