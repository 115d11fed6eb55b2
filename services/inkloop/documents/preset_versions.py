"""Stored preset versions."""

from collections.abc import Mapping
from functools import lru_cache

from sqlalchemy import func, select
from sqlalchemy.ext.asyncio import AsyncSession

from inkloop.core.errors import BadInput
from inkloop.core.presets import preset
from inkloop.core.presets import workflow as workflows
from inkloop.core.presets.preset import Preset
from inkloop.core.presets.workflow import ONLY_LOCAL, Workflow
from inkloop.store.tables import Document, PresetVersion

MISMATCH = "The stored preset does not match its hash. Restore the database from a backup."


async def of_document(session: AsyncSession, document: Document) -> Preset:
    version = await session.get_one(PresetVersion, document.preset_id)
    return checked(version.canonical, document.preset_hash)


async def workflow_for(session: AsyncSession, document: Document, version: tuple[str, str] | None = None) -> Workflow:
    """With the document's engines. `version` is an id and a hash, if it is not the document's present one."""
    version_id, expected_hash = version or (document.preset_id, document.preset_hash)
    return await workflow(session, version_id, expected_hash, document.engine, document.learning_engines)


async def workflow(
    session: AsyncSession, version_id: str, expected_hash: str, engine: str, learning: frozenset[str] = ONLY_LOCAL
) -> Workflow:
    """A run is given only the id and the hash. Each child is loaded and checked under its own."""
    return await workflow_of(session, await session.get_one(PresetVersion, version_id), expected_hash, engine, learning)


async def workflow_of(
    session: AsyncSession,
    version: PresetVersion,
    expected_hash: str,
    engine: str,
    learning: frozenset[str] = ONLY_LOCAL,
) -> Workflow:
    children = []
    for name, step in checked(version.canonical, expected_hash).steps.items():
        if step.pinned:
            pinned = select(PresetVersion).filter_by(workspace=version.workspace, hash=step.pinned)
            if (child := await session.scalar(pinned.limit(1))) is None:
                raise BadInput(MISMATCH)
            children.append((name, await workflow_of(session, child, step.pinned, engine, learning)))
    return _planned(version.canonical, expected_hash, engine, learning, tuple(children))


@lru_cache(maxsize=128)
def _planned(
    canonical: str, preset_hash: str, engine: str, learning: frozenset[str], children: tuple[tuple[str, Workflow], ...]
) -> Workflow:
    return workflows.plan(checked(canonical, preset_hash), preset_hash, engine, dict(children), learning)


@lru_cache(maxsize=128)
def checked(canonical: str, expected_hash: str) -> Preset:
    if preset.hash_of(canonical) != expected_hash:
        raise BadInput(MISMATCH)
    return Preset.model_validate_json(canonical)


async def newest(session: AsyncSession, workspace: str) -> Mapping[str, PresetVersion]:
    last = select(PresetVersion.name, func.max(PresetVersion.number).label("number"))
    numbers = last.where(PresetVersion.workspace == workspace).group_by(PresetVersion.name).subquery()
    found = await session.scalars(
        select(PresetVersion)
        .where(PresetVersion.workspace == workspace)
        .join(numbers, (PresetVersion.name == numbers.c.name) & (PresetVersion.number == numbers.c.number))
    )
    return {version.name: version for version in found}
