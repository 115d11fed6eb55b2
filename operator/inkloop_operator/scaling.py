"""How many transcribers there should be. A pure function, with no clock or I/O inside."""

import math
from dataclasses import dataclass


@dataclass(frozen=True)
class Limits:
    minimum: int
    maximum: int
    slots: int
    cool_down_seconds: float


@dataclass(frozen=True)
class Lull:
    """A stretch in which every measurement needed fewer replicas than there are."""

    since: float
    peak: int  # the most replicas that any of them needed


def decide(replicas: int, demand: int | None, lull: Lull | None, now: float, limits: Limits) -> tuple[int, Lull | None]:
    """Gives the replicas, and the lull to pass in next time. `demand` is None when it could not be measured."""
    if demand is None:  # it may have been high, so the cool-down starts again
        return max(replicas, limits.minimum), None
    needed = min(max(math.ceil(demand / limits.slots), limits.minimum), limits.maximum)
    replicas = min(replicas, limits.maximum)
    if needed >= replicas:
        return needed, None
    lull = Lull(min(lull.since, now), max(lull.peak, needed)) if lull and lull.peak < replicas else Lull(now, needed)
    if now - lull.since < limits.cool_down_seconds:
        return replicas, lull
    return lull.peak, None
