"""Who is calling."""

from dataclasses import dataclass
from enum import StrEnum

DEFAULT_WORKSPACE = "default"


class Role(StrEnum):
    VIEWER = "viewer"
    VERIFIER = "verifier"
    OWNER = "owner"
    ADMIN = "admin"  # an owner of every workspace, who can also make new ones
    SERVICE = "service"
    OPERATOR = "operator"
    MONITOR = "monitor"


MEMBER_ROLES = (Role.OWNER, Role.VERIFIER, Role.VIEWER)  # the highest comes first
RESERVED_NAMES = set(Role) - set(MEMBER_ROLES)


@dataclass(frozen=True)
class Caller:
    name: str
    role: Role
    workspace: str
    member_id: str | None = None
    session: str = ""  # its hash, if the token is a session's
    account: str = ""  # if that session began with a password
    maker_ids: tuple[str, ...] = ()  # the members through whom the token came to be


def highest(*roles: Role) -> Role:
    return min(roles, key=MEMBER_ROLES.index)


def lowest(*roles: Role) -> Role:
    return max(roles, key=MEMBER_ROLES.index)
