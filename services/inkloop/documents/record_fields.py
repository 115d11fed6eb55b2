"""The fields of a document's records. Verified values outlast a change of preset, and follow a field's new name."""

from collections.abc import Mapping
from typing import Any

from sqlalchemy import exists, select
from sqlalchemy.ext.asyncio import AsyncSession

from inkloop.core import records
from inkloop.core.errors import BadInput
from inkloop.core.presets.preset import Preset
from inkloop.core.records import Schema
from inkloop.documents import preset_versions
from inkloop.store.store import Change
from inkloop.store.tables import Document, Page, Revision


async def schema_of(session: AsyncSession, document: Document) -> Schema | None:
    """Its preset's, with the fields that earlier presets left verified values in."""
    schema = (await preset_versions.of_document(session, document)).record_shape
    if not document.kept_fields:
        return schema
    return {**(schema or {"type": "object"}), "properties": records.fields(schema) | document.kept_fields}


async def carry_over(change: Change, preset: Preset, asked: Mapping[str, str]) -> None:
    """Before the document is given `preset`. `asked` names renames, and maps to "" a field that is not renamed."""
    session, document = change.session, change.document
    earlier, new = await preset_versions.of_document(session, document), records.fields(preset.record_shape)
    old: dict[str, Any] = records.fields(earlier.record_shape) | document.kept_fields
    old |= {name: old.get(now, {}) for name, now in document.renamed_fields.items() if name in asked}
    for name, now in asked.items():
        if name not in old or name in new or (now and now not in new):
            raise BadInput(
                f"{name[:60]!r} must be a field that the preset no longer has, and {now[:60]!r} one of its own."
            )
    guessed = records.renames(records.fields(earlier.record_shape), new) if earlier.name == preset.name else {}
    renames = {name: now for name, now in guessed.items() if now not in asked.values()} | dict(asked)
    followed = {name: renames.get(now) or now for name, now in document.renamed_fields.items()} | renames
    document.renamed_fields = {name: now for name, now in followed.items() if now and name not in new}

    verified = exists().where(
        Revision.page_id == Page.id, Page.document_id == document.id, Revision.records.is_not(None)
    )
    dropped = {name: field for name, field in old.items() if name not in new and name not in document.renamed_fields}
    document.kept_fields = dropped if dropped and await session.scalar(select(verified)) else {}
