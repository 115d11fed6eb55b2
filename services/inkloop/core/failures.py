"""Why a call gave no reply."""

from dataclasses import dataclass
from enum import StrEnum


class FailureKind(StrEnum):
    RATE_LIMITED = "rate_limited"
    DOWN = "down"
    SERVER_ERROR = "server_error"
    TIMED_OUT = "timed_out"
    UNUSABLE = "unusable"  # a wrong key, no quota or no such model: a person must act
    REJECTED = "rejected"  # this request will never work


@dataclass(eq=False)
class CallFailed(Exception):
    kind: FailureKind
    reason: str
    maybe_billed: bool = False
    retry_after: float | None = None
    unreachable: bool = False  # so the page cannot be the cause
