"""Who may make a call, and where REST offers it."""

from dataclasses import dataclass

from inkloop.core.roles import Role

ANYONE = None  # the call needs no token, because it checks a secret in its request
ADMIN = {Role.ADMIN}
OWNERS = ADMIN | {Role.OWNER}
VERIFIERS = OWNERS | {Role.VERIFIER}
VIEWERS = VERIFIERS | {Role.VIEWER}
SERVICES = {Role.SERVICE}
OPERATOR = {Role.OPERATOR}
MANAGERS = OWNERS | OPERATOR

DOCUMENT = "/documents/{document_id}"
PAGE = DOCUMENT + "/pages/{page}"


@dataclass(frozen=True)
class Call:
    roles: set[Role] | None
    verb: str = ""  # empty for a call that only gRPC offers
    path: str = ""
