"""The ledger. A call commits a charge for its worst case first, and settles it afterwards.

A document's `spent` is always the sum of its charges, open ones included, so it cannot pass the budget.
"""

import time

from sqlalchemy import func, select

from inkloop.core import money
from inkloop.core.failures import FailureKind
from inkloop.core.money import Afford
from inkloop.core.states import Stop
from inkloop.store.store import Change
from inkloop.store.tables import Charge, new_id

OPEN = "open"
UNANSWERED = (OPEN, *FailureKind)


async def reserve(change: Change, page_id: str, engine: str, worst_case: int, seconds: float) -> str | None:
    """The charge's id, or None if the call may not start. After `seconds`, nobody waits for it to be settled."""
    document, now = change.document, time.time()
    still_open = select(func.sum(Charge.micros)).where(Charge.document_id == document.id, Charge.open_until > now)
    reserved = int(await change.session.scalar(still_open) or 0)
    match money.afford(worst_case, budget=document.budget, spent=document.spent, reserved=reserved):
        case Afford.LATER:
            return None
        case Afford.NEVER:
            document.stop = Stop.BUDGET
            document.reason = f"The next page may cost ${money.to_usd(worst_case):.4f}. Raise the budget to go on."
            return None
    charge = Charge(id=new_id(), document_id=document.id, page_id=page_id, engine=engine, micros=worst_case)
    charge.outcome, charge.estimated, charge.open_until = OPEN, True, now + seconds
    change.session.add(charge)
    document.spent += worst_case
    return charge.id


async def settle(change: Change, charge_id: str, outcome: str, micros: int | None) -> Charge:
    """Without `micros` the cost is unknown, and the charge stays at its worst case."""
    charge = await change.session.get_one(Charge, charge_id)
    if micros is not None:
        change.document.spent += micros - charge.micros
        charge.micros, charge.estimated = micros, False
    if outcome not in ("read", "blank", "submitted"):
        change.tallies["failures", f"call {outcome}"] += 1
    charge.outcome, charge.open_until, charge.seconds = outcome, 0, time.time() - charge.created_at
    return charge
