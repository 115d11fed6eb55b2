"""Stored preset versions."""

from collections.abc import Mapping
from functools import lru_cache

from sqlalchemy import func, select
from sqlalchemy.ext.asyncio import AsyncSession

from inkloop.core import presets
from inkloop.core.errors import BadInput, NotFound
from inkloop.core.presets import Preset
from inkloop.store.store import lock_workspace
from inkloop.store.tables import Document, PresetVersion


async def of_document(session: AsyncSession, document: Document) -> Preset:
    version = await session.get_one(PresetVersion, document.preset_id)
    return checked(version.canonical, document.preset_hash)


@lru_cache(maxsize=64)
def checked(canonical: str, expected_hash: str) -> Preset:
    if presets.hash_of(canonical) != expected_hash:
        raise BadInput("The stored preset does not match its hash. Restore the database from a backup.")
    return Preset.model_validate_json(canonical)


async def newest(session: AsyncSession, workspace: str, declared: Mapping[str, Preset]) -> dict[str, PresetVersion]:
    """Built-in and declared presets are stored like any other, when a workspace needs them and when they change."""
    await lock_workspace(session, workspace)
    last = select(PresetVersion.name, func.max(PresetVersion.number).label("number"))
    numbers = last.where(PresetVersion.workspace == workspace).group_by(PresetVersion.name).subquery()
    found = await session.scalars(
        select(PresetVersion)
        .where(PresetVersion.workspace == workspace)
        .join(numbers, (PresetVersion.name == numbers.c.name) & (PresetVersion.number == numbers.c.number))
    )
    versions = {version.name: version for version in found}
    for name, preset in {**presets.built_in(), **declared}.items():
        if name in declared or name not in versions or versions[name].built_in:
            versions[name] = next_version(workspace, preset, versions.get(name))
            versions[name].built_in = name not in declared
            session.add(versions[name])
    await session.flush()
    return versions


async def named(session: AsyncSession, workspace: str, name: str, declared: Mapping[str, Preset]) -> PresetVersion:
    versions = await newest(session, workspace, declared)
    if name not in versions:
        raise NotFound(f"There is no preset {name[:63]!r}. Choose from: {', '.join(sorted(versions))}.")
    return versions[name]


def next_version(workspace: str, preset: Preset, current: PresetVersion | None) -> PresetVersion:
    canonical = preset.canonical()
    if current and current.canonical == canonical:
        return current
    number = current.number + 1 if current else 1
    return PresetVersion(
        workspace=workspace, name=preset.name, number=number, canonical=canonical, hash=presets.hash_of(canonical)
    )
