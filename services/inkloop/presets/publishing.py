"""Publishing presets. Built-in and declared ones are stored like any other, when a workspace needs them."""

from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager
from dataclasses import dataclass

from sqlalchemy import select
from sqlalchemy.ext.asyncio import AsyncSession

from inkloop.core.errors import BadInput, InvalidField, NotFound
from inkloop.core.presets import preset as rules
from inkloop.core.presets import preset_file, step_graph
from inkloop.core.presets.preset import LOCAL, Preset
from inkloop.core.presets.preset_steps import BEFORE_VERIFYING, Child
from inkloop.documents import preset_versions
from inkloop.store.database import Database
from inkloop.store.store import lock_workspace
from inkloop.store.tables import PresetVersion

MOST_STEPS = 100  # with its children's


@dataclass
class Library:
    """A workspace's presets, in one transaction."""

    session: AsyncSession
    workspace: str
    newest: dict[str, PresetVersion]

    @classmethod
    async def open(cls, session: AsyncSession, workspace: str, declared: Mapping[str, Preset]) -> "Library":
        """Takes the workspace's lock, and stores the built-in and declared presets that it lacks."""
        await lock_workspace(session, workspace)
        library = cls(session, workspace, dict(await preset_versions.newest(session, workspace)))
        async for version in library._unstored(declared):
            session.add(version)
        await session.flush()
        return library

    @classmethod
    @asynccontextmanager
    async def reading(
        cls, database: Database, workspace: str, declared: Mapping[str, Preset]
    ) -> AsyncIterator["Library"]:
        """Writes only the first time, and after an upgrade or a new configuration."""
        async with database.read() as session:
            library = cls(session, workspace, dict(await preset_versions.newest(session, workspace)))
            if await anext(library._unstored(declared), None) is None:
                yield library
                return
        async with database.write() as session:
            yield await cls.open(session, workspace, declared)

    async def _unstored(self, declared: Mapping[str, Preset]) -> AsyncIterator[PresetVersion]:
        for name, preset in (*preset_file.built_in().items(), *declared.items()):
            current, is_declared = self.newest.get(name), preset is declared.get(name)
            if is_declared or (name not in declared and (current is None or current.built_in)):
                try:
                    version = self.newest[name] = await self.next_version(preset)
                except InvalidField as error:
                    raise BadInput(f"The declared preset {name} cannot be used: {preset_file.explain(error)}") from None
                if version is not current or version.built_in == is_declared:
                    version.built_in = not is_declared
                    yield version

    async def named(self, name: str, number: int | None = None) -> PresetVersion:
        if name not in self.newest:
            raise NotFound(f"There is no preset {name[:63]!r}. Choose from: {', '.join(sorted(self.newest))}.")
        if not number:
            return self.newest[name]
        wanted = select(PresetVersion).filter_by(workspace=self.workspace, name=name, number=number)
        if (version := await self.session.scalar(wanted)) is None:
            raise NotFound(f"The preset {name} has versions 1 to {self.newest[name].number}.")
        return version

    async def next_version(self, preset: Preset) -> PresetVersion:
        """The newest one, if that is the same. A new one is not yet stored."""
        canonical, current = (await self._pinned(preset)).canonical(), self.newest.get(preset.name)
        if current and current.canonical == canonical:
            return current
        version = PresetVersion(workspace=self.workspace, name=preset.name, canonical=canonical)
        version.number, version.hash = current.number + 1 if current else 1, rules.hash_of(canonical)
        return version

    async def _pinned(self, preset: Preset) -> Preset:
        """A preset without records of its own takes its children's."""
        steps, size = (
            {name: step.model_copy(update={"pinned": None}) for name, step in preset.steps.items()},
            len(preset.steps),
        )
        for name, step in (entry for entry in preset.steps.items() if entry[1].uses == "preset"):
            try:
                version = await self.named(step.options(Child).name, step.options(Child).version)
            except NotFound as error:
                raise InvalidField(str(error), "steps", name, "with") from None
            child = await preset_versions.workflow_of(self.session, version, version.hash, LOCAL)
            kinds, size = {inner.uses for _, inner in child.walk()}, size + len(list(child.walk()))
            is_after_gate = step_graph.gate_of(steps) in step_graph.ancestors(steps)[name]
            if "verify" in kinds or (is_after_gate and kinds & set(BEFORE_VERIFYING)):
                raise InvalidField("a child has no verify step, and none that reads after verification", "steps", name)
            if size > MOST_STEPS:
                raise InvalidField(f"a preset has at most {MOST_STEPS} steps with its children's", "steps", name)
            if (shape := child.preset.record_shape) is not None:
                if preset.record_shape not in (None, shape):
                    raise InvalidField("the child has other records. Give this preset the same, or none", "steps", name)
                preset = preset.model_copy(update={"record_schema": dict(shape)})
            steps[name] = step.model_copy(update={"pinned": version.hash})
        return preset.model_copy(update={"steps": steps})
