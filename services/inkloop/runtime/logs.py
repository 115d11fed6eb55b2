"""One JSON object for each log line, with the document and page that it is about.

Other libraries' errors can quote a key or a page, so only their types and places are logged.
"""

import json
import logging
import traceback
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from datetime import UTC, datetime

from inkloop.core.errors import InkloopError, TimedOut, Unavailable
from inkloop.runtime import tracing

_about: ContextVar[Mapping[str, str]] = ContextVar("about")


@contextmanager
def about(name: str, kind: str, parent: str, **ids: str) -> Iterator[None]:
    """Marks the log lines of this asyncio task from now on, and makes a span of the work inside."""
    _about.set(given := {key: value for key, value in ids.items() if value})
    with tracing.span(name, kind, parent, **given):
        yield


class JsonLines(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        is_ours = record.name.startswith("inkloop")
        line: dict[str, object] = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "logger": record.name,
            "message": record.getMessage() if is_ours else str(record.msg).partition("\n")[0],
            **_about.get({}),
        }
        if trace := tracing.current():
            line["trace_id"] = trace.split("-")[1]
        if record.exc_info and (error := record.exc_info[1]):
            line["error"] = type(error).__name__
            line["stack"] = [
                f"{frame.filename}:{frame.lineno} {frame.name}" for frame in traceback.extract_tb(error.__traceback__)
            ]
        return json.dumps(line)


def start(level: str) -> None:
    """Libraries say only what is a warning or worse: below that, they log addresses and bodies."""
    (handler := logging.StreamHandler()).setFormatter(JsonLines())
    logging.basicConfig(level=logging.WARNING, handlers=[handler])
    logging.getLogger("inkloop").setLevel(level.upper())


def warn(log: logging.Logger, what: str, error: BaseException) -> None:
    """Only an outage is told in full. Other reasons can quote a page, and users find them where the failure shows."""
    said = str(error) if isinstance(error, Unavailable | TimedOut) else type(error).__name__
    log.warning("%s: %s", what, said, exc_info=None if isinstance(error, InkloopError) else error)
