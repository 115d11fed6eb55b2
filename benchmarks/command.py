"""The `inkloop` command, and a server for it."""

import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from tempfile import TemporaryDirectory

COMMAND = [sys.executable, "-m", "inkloop"]


def inkloop(*words: object) -> str:
    return subprocess.run([*COMMAND, *map(str, words)], check=True, capture_output=True, encoding="utf-8").stdout


@contextmanager
def server(**variables: str) -> Iterator[int]:
    """`inkloop up` on a temporary folder. Yields its process id."""
    with TemporaryDirectory() as data:
        os.environ.update(variables, INKLOOP_DATA=data)
        with subprocess.Popen([*COMMAND, "up", "--port", "0"], stdout=subprocess.PIPE, text=True) as process:
            assert process.stdout and any(line.startswith("Sign in") for line in process.stdout)
            try:
                yield process.pid
            finally:
                process.terminate()
