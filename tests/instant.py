"""The `inkloop` command, with an engine that takes no time in the local one's place.

INSTANT_LINES sets how many lines it reads on each page.
"""

import os

from inkloop.cli.main import main
from inkloop.core.layout import Line
from inkloop.core.presets.steps import Status
from inkloop.core.reading import Transcript
from inkloop.engines.engine import Result
from inkloop.transcribe import run


class InstantEngine:
    def __init__(self, blobs, children):
        self.lines = int(os.environ.get("INSTANT_LINES", 1))

    async def read(self, job):
        lines = [Line(text=f"page {job.page.number} line {number} of this document") for number in range(self.lines)]
        return Result(Status.DONE, Transcript(lines=lines))

    async def learn(self, preset, lessons, extractors):
        return b""


if __name__ == "__main__":
    run.LocalEngine = InstantEngine
    main()
