"""Errors that a user can act on. Each carries its gRPC code, HTTP status and exit code, and a one-line message."""

import errno


class InkloopError(Exception):
    grpc_code, http_status, exit_code = "INTERNAL", 500, 1


class BadInput(InkloopError):
    grpc_code, http_status, exit_code = "INVALID_ARGUMENT", 400, 2


class TooLarge(InkloopError):
    grpc_code, http_status, exit_code = "OUT_OF_RANGE", 413, 2


class TooMany(InkloopError):
    grpc_code, http_status, exit_code = "RESOURCE_EXHAUSTED", 429, 5


class NotFound(InkloopError):
    grpc_code, http_status, exit_code = "NOT_FOUND", 404, 3


class WrongState(InkloopError):
    grpc_code, http_status, exit_code = "FAILED_PRECONDITION", 409, 4


class Conflict(InkloopError):
    grpc_code, http_status, exit_code = "ABORTED", 409, 4


class NotSignedIn(InkloopError):
    grpc_code, http_status, exit_code = "UNAUTHENTICATED", 401, 5


class NotAllowed(InkloopError):
    grpc_code, http_status, exit_code = "PERMISSION_DENIED", 403, 5


class Unavailable(InkloopError):
    grpc_code, http_status, exit_code = "UNAVAILABLE", 503, 6


class TimedOut(InkloopError):
    grpc_code, http_status, exit_code = "DEADLINE_EXCEEDED", 504, 6


class Worse(InkloopError):
    """A benchmark against its baseline. Only the command raises it."""

    exit_code = 7


def no_room(error: BaseException) -> Unavailable | None:
    """A full disk is an outage, and no fault of the file that was being written."""
    if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT):
        return Unavailable("The disk for temporary files is full. Make room on it.")
    return None


def for_grpc_code(code: str) -> type[InkloopError]:
    kinds = (kind for kind in InkloopError.__subclasses__() if vars(kind).get("grpc_code") == code)
    return next(kinds, InkloopError)


class InvalidField(ValueError):
    """A fault that knows the keys that lead to it, so that its line can be named."""

    def __init__(self, message: str, *keys: str) -> None:
        super().__init__(message)
        self.keys = keys
