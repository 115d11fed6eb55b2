"""What a check comes to."""

from collections.abc import Awaitable
from dataclasses import dataclass
from typing import Literal

from inkloop.core.errors import InkloopError
from inkloop.runtime import running_time

CHECK_SECONDS = 600  # SQLite's check of a large file is the slowest; the network's have shorter limits of their own


class Fault(InkloopError):
    pass


class Doubt(InkloopError):
    """Worth a look, though inkloop may work as it is."""


@dataclass(frozen=True)
class Finding:
    check: str
    status: Literal["ok", "warning", "fault"]
    detail: str


async def finding(name: str, check: Awaitable[str], seconds: float | None = CHECK_SECONDS) -> Finding:
    """A check gives what it saw, or raises what is wrong."""
    try:
        async with running_time.timeout(seconds):
            return Finding(name, "ok", await check)
    except Doubt as doubt:
        return Finding(name, "warning", str(doubt))
    except InkloopError as error:
        return Finding(name, "fault", str(error))
    except TimeoutError:
        return Finding(name, "fault", f"The check did not end in {seconds} seconds.")
    except OSError as error:
        return Finding(name, "fault", f"{error.filename or 'A file'}: {error.strerror}. Check it, and its permissions.")
    except Exception as error:  # its message could hold a secret
        return Finding(name, "fault", f"The check met an unexpected {type(error).__name__}.")
