"""What every gRPC client needs: channels, credentials, and errors that users can read."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import grpc

from inkloop.core import errors

Metadata = tuple[tuple[str, str], ...]

# What the gateway tells the services about a client, beside its credentials.
PERSON = "inkloop-person"  # percent-encoded
CLIENT_ADDRESS = "inkloop-client-address"
DEVICE_PROOFS = "inkloop-device"  # joined by full stops

CALL_SECONDS = 60
STREAM_SECONDS = 3600
NEAR = [("grpc.enable_http_proxy", 0)]  # a proxy in the environment is for the outside world
ANY_REPLY = [("grpc.max_receive_message_length", -1)]  # a long page's history passes gRPC's default of 4 MiB
RECONNECT_SOON = [("grpc.initial_reconnect_backoff_ms", 200), ("grpc.max_reconnect_backoff_ms", 2000)]


def service_channel(address: str) -> grpc.aio.Channel:
    options: list[tuple[str, Any]] = [
        *NEAR,
        *ANY_REPLY,
        ("grpc.lb_policy_name", "round_robin"),
        *RECONNECT_SOON,
        ("grpc.dns_min_time_between_resolutions_ms", 1000),
    ]
    return grpc.aio.insecure_channel(address, options)


def credentials(token: str, workspace: str = "") -> Metadata:
    if not all(value.isascii() and value.isprintable() for value in (token, workspace)):
        raise errors.NotSignedIn("The token or workspace holds a character that none has. Copy it again.")
    return ("authorization", f"Bearer {token}"), ("inkloop-workspace", workspace)


@contextmanager
def plain_errors(unreachable: str = "A service of inkloop does not answer. Try again in a moment.") -> Iterator[None]:
    try:
        yield
    except grpc.RpcError as failure:
        code, details = failure.code().name, failure.details() or ""
        if code == "CANCELLED":  # by a server that is stopping
            raise errors.Unavailable(unreachable) from None
        # inkloop's own messages are sentences. The others come from the transport.
        if code in ("UNAVAILABLE", "DEADLINE_EXCEEDED") and not details.endswith("."):
            details = unreachable
        raise errors.for_grpc_code(code)(details) from None
