"""Giving a document a preset version."""

import asyncio
from dataclasses import dataclass

from inkloop.config import Config
from inkloop.core.errors import BadInput
from inkloop.core.presets.workflow import Workflow
from inkloop.engines import catalogue
from inkloop.store.tables import Document


@dataclass(frozen=True)
class Assignment:
    version_id: str
    workflow: Workflow
    free: bool
    kraken_engines: list[str]

    def give_to(self, document: Document) -> None:
        document.preset_id, document.preset_hash, document.free = self.version_id, self.workflow.hash, self.free
        document.kraken_engines = self.kraken_engines
        document.learns = bool(self.workflow.before_verifying.engines & document.learning_engines)
        document.follows_up = len(self.workflow.after_verifying.steps) > 1 and not document.benchmark_id


async def checked(config: Config, version_id: str, workflow: Workflow, engine: str) -> Assignment:
    """Refuses an engine that is unknown, whose price is, or that cannot do its step."""

    def is_free() -> bool:
        catalogue.is_free(config, engine)
        for _, step in workflow.walk():
            catalogue.check_serves(config, step)
        return all(catalogue.is_free(config, name) for name in workflow.before_verifying.engines)

    if not any(step.uses == "read" for _, step in workflow.walk()):
        raise BadInput(f"The preset {workflow.preset.name} has no read step, so it can only be another's child.")
    kraken_engines = sorted(name for name in workflow.before_verifying.engines if catalogue.is_kraken(config, name))
    return Assignment(version_id, workflow, await asyncio.to_thread(is_free), kraken_engines)
