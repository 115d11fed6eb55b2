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
class LowDemand:
    """A stretch in which every measurement needed fewer replicas than there are."""

    since: float
    peak: int  # the most replicas that any of them needed


def decide(
    replicas: int, demand: int | None, low_demand: LowDemand | None, now: float, limits: Limits
) -> tuple[int, LowDemand | None]:
    """Gives the replicas, and the low demand to pass in next time. `demand` is None when it could not be measured."""
    if demand is None:  # it may have been high, so the cool-down starts again
        return max(replicas, limits.minimum), None
    needed = min(max(math.ceil(demand / limits.slots), limits.minimum), limits.maximum)
    replicas = min(replicas, limits.maximum)
    if needed >= replicas:
        return needed, None
    low_demand = (
        LowDemand(min(low_demand.since, now), max(low_demand.peak, needed))
        if low_demand and low_demand.peak < replicas
        else LowDemand(now, needed)
    )
    if now - low_demand.since < limits.cool_down_seconds:
        return replicas, low_demand
    return low_demand.peak, None
