"""PresetService."""

import asyncio
from collections.abc import Mapping

from sqlalchemy import select
from sqlalchemy.ext.asyncio import AsyncSession

from inkloop.config import Config
from inkloop.core.errors import BadInput, InvalidField, NotFound, WrongState
from inkloop.core.presets import preset_file
from inkloop.core.presets.preset import Preset
from inkloop.documents import preset_versions
from inkloop.documents.views import step_message
from inkloop.engines import catalogue
from inkloop.presets.publishing import Library
from inkloop.rpc.access import Context, caller
from inkloop.store.store import Store
from inkloop.store.tables import PresetVersion
from inkloop.v1 import presets_pb2 as pb
from inkloop.v1.presets_pb2_grpc import PresetServiceServicer


class PresetService(PresetServiceServicer):
    def __init__(self, store: Store, config: Config, declared: Mapping[str, Preset]) -> None:
        self.store, self.config, self.declared = store, config, declared

    async def ApplyPreset(self, request: pb.ApplyPresetRequest, context: Context) -> pb.PresetVersion:
        preset = await asyncio.to_thread(preset_file.parse, request.yaml)
        if preset.name in self.declared:
            raise WrongState(f"The server's configuration declares {preset.name!r}. Change it there, or rename yours.")
        try:
            await asyncio.to_thread(self._check_engines, preset)
            async with self.store.database.write() as session:
                version = await (await Library.open(session, caller().workspace, self.declared)).next_version(preset)
                if not request.dry_run:
                    session.add(version)
                return await self._in_full(session, version)
        except InvalidField as error:
            raise await asyncio.to_thread(preset_file.refusal, error, request.yaml) from None

    async def GetPreset(self, request: pb.GetPresetRequest, context: Context) -> pb.PresetVersion:
        async with Library.reading(self.store.database, caller().workspace, self.declared) as library:
            return await self._in_full(library.session, await library.named(request.name, request.version))

    async def ListPresets(self, request: pb.ListPresetsRequest, context: Context) -> pb.ListPresetsResponse:
        async with Library.reading(self.store.database, caller().workspace, self.declared) as library:
            found = [library.newest[name] for name in sorted(library.newest)]
            if request.name:
                versions = select(PresetVersion).filter_by(
                    workspace=library.workspace, name=(await library.named(request.name)).name
                )
                found = list(await library.session.scalars(versions.order_by(PresetVersion.number.desc())))
        return pb.ListPresetsResponse(presets=map(self._in_brief, found))

    async def CheckPresets(self, request: pb.CheckPresetsRequest, context: Context) -> pb.CheckPresetsResponse:
        reply, ours = pb.CheckPresetsResponse(), select(PresetVersion).filter_by(workspace=caller().workspace)
        async with self.store.database.read() as session:
            for version in (await session.scalars(ours.order_by(PresetVersion.name, PresetVersion.number))).all():
                reply.checked += 1
                try:
                    await preset_versions.workflow_of(session, version, version.hash, "")
                except BadInput:
                    reply.faults.append(
                        f"{version.name} version {version.number}, or a child, does not match its hash."
                    )
        return reply

    def _check_engines(self, preset: Preset) -> None:
        for name, step in preset.steps.items():
            try:
                catalogue.check_serves(self.config, step)
            except (NotFound, BadInput) as error:
                raise InvalidField(str(error), "steps", name, "engine") from None

    def _in_brief(self, version: PresetVersion) -> pb.PresetVersion:
        try:
            description = preset_versions.checked(version.canonical, version.hash).description
        except BadInput as error:
            description = str(error)
        return pb.PresetVersion(
            name=version.name,
            version=version.number,
            hash=version.hash,
            description=description,
            declared=version.name in self.declared,
        )

    async def _in_full(self, session: AsyncSession, version: PresetVersion) -> pb.PresetVersion:
        message, workflow = (
            self._in_brief(version),
            await preset_versions.workflow_of(session, version, version.hash, ""),
        )
        message.canonical, message.yaml = version.canonical, preset_file.written(workflow.preset)
        message.steps_yaml = preset_file.written(workflow.preset, "steps")
        message.steps.extend(step_message(path, step) for path, step in workflow.walk())
        return message
