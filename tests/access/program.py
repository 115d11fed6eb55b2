"""The `inkloop` command as a real process, with an engine whose text and errors hold a word that is easy to find."""

import os
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

from inkloop.cli.main import main
from inkloop.core.layout import Line
from inkloop.core.presets.steps import Status
from inkloop.core.reading import Transcript
from inkloop.engines.engine import Result

TEXT = "quillwort"


@contextmanager
def started(log, *words, **variables):
    """Its errors go to `log`. It is stopped as Kubernetes would, so that what it logs on the way out is there too."""
    environment = {name: value for name, value in os.environ.items() if not name.startswith("INKLOOP_")} | variables
    command, root = [sys.executable, "-m", __name__, *map(str, words)], Path(__file__).resolve().parents[2]
    with (
        log.open("a") as errors,
        subprocess.Popen(command, env=environment, cwd=root, stdout=subprocess.PIPE, stderr=errors, text=True) as run,
    ):
        try:
            yield run
        finally:
            run.terminate()
            errors.write(run.stdout.read())


def url_of(up):
    link = next(line for line in up.stdout if line.startswith("Sign in: ")).split()[-1]
    return link.partition("/signin")[0]


class Engine:
    def __init__(self, blobs, children):
        self.children = children

    async def read(self, job):
        match job.page.source_name:
            case "raises.jpg":
                raise RuntimeError(TEXT) from KeyError(TEXT)
            case "invalid.jpg":
                Line(text="", polygon=TEXT)
            case "child.jpg":
                await self.children.call(float, TEXT, seconds=60, megabytes=1000)
        return Result(Status.DONE, Transcript(lines=[Line(text=TEXT)]))

    async def learn(self, preset, lessons, extractors):
        return b""


if __name__ == "__main__":
    from inkloop.transcribe import run

    run.LocalEngine = Engine
    main()
