"""Temporary folders that do not outlive a killed process for long.

Each has a lock file beside it, which its process holds. The system lets go of a lock however the process dies.
"""

import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import gettempdir

from filelock import FileLock

PREFIX = "inkloop-scratch-"


@contextmanager
def folder() -> Iterator[Path]:
    path = Path(gettempdir(), PREFIX + secrets.token_hex(8))
    with _owning(path):
        path.mkdir(mode=0o700)
        yield path


def remove_abandoned() -> None:
    for path in Path(gettempdir()).glob(PREFIX + "[0-9a-f]" * 16):
        with suppress(OSError), _owning(path):  # its process still runs, or it is another user's
            pass


@contextmanager
def _owning(path: Path) -> Iterator[None]:
    """Removes the folder at the end."""
    lock_file = path.with_suffix(".lock")
    lock = FileLock(lock_file, mode=0o600, thread_local=False)
    lock.acquire(timeout=0)
    try:
        yield
    finally:
        shutil.rmtree(path, ignore_errors=True)
        lock.release()
        lock_file.unlink(missing_ok=True)
