"""What a step is given, and what it gives."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Protocol

from inkloop.core import tables
from inkloop.core.presets.conditions import Outputs
from inkloop.core.presets.preset import Preset
from inkloop.core.presets.steps import Due, Status
from inkloop.core.reading import Transcript
from inkloop.store.tables import Document, Page


@dataclass(frozen=True)
class Job:
    document: Document
    page: Page
    due: Due
    draft: Transcript | None
    inputs: Sequence[Transcript]
    items: Mapping[str, Transcript]  # for a join, by their references
    fresh_since: float | None  # when a person asked for this run: no reply from before then will do

    @property
    def columns(self) -> Sequence[str] | None:
        return tables.columns_of(self.preset, self.document.columns)

    @property
    def preset(self) -> Preset:
        """With the step's own instructions."""
        preset, own = self.due.scope.preset, self.due.step.given.get("instructions")
        return preset.model_copy(update={"instructions": f"{preset.instructions.strip()}\n\n{own}"}) if own else preset


@dataclass(frozen=True)
class Result:
    status: Status
    transcript: Transcript | None = None
    reason: str = ""
    cached: bool = False
    outputs: Outputs | None = None  # default: as measured from the transcript
    seconds: float | None = None  # if it took more than this one task


class Engine(Protocol):
    async def read(self, job: Job) -> Result: ...
