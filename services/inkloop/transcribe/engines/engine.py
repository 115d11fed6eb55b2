"""What every engine does."""

from dataclasses import dataclass
from typing import Protocol

from inkloop.core.presets import Preset
from inkloop.core.reading import Transcript
from inkloop.core.steps import Status
from inkloop.store.tables import Document, Page


@dataclass(frozen=True)
class Job:
    document: Document
    page: Page
    preset: Preset
    draft: Transcript | None


@dataclass(frozen=True)
class Result:
    status: Status
    transcript: Transcript | None = None
    reason: str = ""
    cached: bool = False


class Engine(Protocol):
    async def read(self, job: Job) -> Result: ...
