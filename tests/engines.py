"""An engine for tests, which takes the local engine's place and can be told to wait, fail or return anything."""

import asyncio
import json
from collections import defaultdict
from dataclasses import dataclass, field

from inkloop.core.layout import Layout, Line, Word
from inkloop.core.presets.steps import Status
from inkloop.core.reading import Transcript
from inkloop.engines.engine import Result


@dataclass
class Script:
    """What the engine does for one workspace, and what it did."""

    held: set = field(default_factory=set)  # page numbers, or "refit"
    faults: dict = field(default_factory=dict)  # page number to the errors that it raises in turn
    lines: dict = field(default_factory=dict)  # page number to the lines or layout read instead, or None for blank
    started: list = field(default_factory=list)
    refits: int = 0

    async def passing(self, name):
        self.started.append(name)
        while name in self.held:
            await asyncio.sleep(0.01)
        if self.faults.get(name):
            raise self.faults[name].pop(0)


SCRIPTS = defaultdict(Script)


class ScriptedEngine:
    """Reads each page as its number, followed by the lines that it was taught."""

    def __init__(self, blobs, children):
        self.blobs = blobs

    async def read(self, job):
        document, page = job.document, job.page
        taught = json.loads(await self.blobs.get(document.hand_key)) if document.hand_key else []
        await SCRIPTS[document.workspace].passing(page.number)
        first = Line(
            text=f"page {page.number}", polygon=[(0, 0), (9, 0), (9, 9)], words=[Word(text="page", confidence=0.5)]
        )
        lines = SCRIPTS[document.workspace].lines.get(page.number, [first, *(Line(text=text) for text in taught)])
        if lines is None:
            return Result(Status.BLANK)
        return Result(Status.DONE, Transcript(**vars(lines)) if isinstance(lines, Layout) else Transcript(lines=lines))

    async def learn(self, columns, lessons, extractors):
        document = lessons[0][0]
        await SCRIPTS[document.workspace].passing("refit")
        SCRIPTS[document.workspace].refits += 1
        return json.dumps(sorted(lesson.text for _, lesson in lessons)).encode()

    async def is_whole(self, blob):
        return True
