"""Money is integer micro-dollars everywhere but at the edge."""

from enum import Enum, auto

from inkloop.core import limits
from inkloop.core.errors import BadInput

MICROS_PER_USD = 1_000_000
DEFAULT_BUDGET = 10 * MICROS_PER_USD


def budget_micros(usd: float) -> int:
    if not 0 <= usd <= limits.BUDGET_USD:
        raise BadInput(f"A budget is from 0 to {limits.BUDGET_USD:,} dollars, not {usd:g}.")
    return round(usd * MICROS_PER_USD)


def to_usd(micros: int) -> float:
    return micros / MICROS_PER_USD


class Afford(Enum):
    NOW = auto()
    LATER = auto()  # only open reservations stand in the way, and they may settle for less
    NEVER = auto()


def afford(worst_case: int, *, budget: int, spent: int, reserved: int) -> Afford:
    """`spent` includes `reserved`."""
    if worst_case == 0 or spent + worst_case <= budget:
        return Afford.NOW
    return Afford.LATER if spent - reserved + worst_case <= budget else Afford.NEVER
