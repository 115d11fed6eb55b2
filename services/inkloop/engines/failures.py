"""Why a call gave no reply."""

from dataclasses import dataclass
from enum import StrEnum


class FailureKind(StrEnum):
    RATE_LIMITED = "rate_limited"
    DOWN = "down"  # for everyone
    SERVER_ERROR = "server_error"  # for everyone, or only for this page
    TIMED_OUT = "timed_out"
    UNUSABLE = "unusable"  # a wrong key, no quota or no such model: a person must act
    REJECTED = "rejected"  # this request will never work


@dataclass(eq=False)
class CallFailed(Exception):
    kind: FailureKind
    reason: str
    maybe_billed: bool = False
    retry_after: float | None = None
