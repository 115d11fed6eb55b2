"""The fields of a document's records. Verified values outlast a change of preset, and follow a field's new name."""

from collections.abc import Mapping, Sequence
from typing import Any

from sqlalchemy import exists, select
from sqlalchemy.ext.asyncio import AsyncSession

from inkloop.core import records, tables
from inkloop.core.errors import BadInput
from inkloop.core.files import natural_key
from inkloop.core.layout_checks import check_columns
from inkloop.core.presets.preset import Preset
from inkloop.core.records import Record, Schema
from inkloop.documents import hands, name_index, preset_versions
from inkloop.store.store import Change
from inkloop.store.tables import Document, IndexEntry, Page, Revision


async def schema_of(session: AsyncSession, document: Document) -> Schema | None:
    """Its preset's or its own columns, with the other fields that its pages have values in."""
    return _schema(await preset_versions.of_document(session, document), document)


def _schema(preset: Preset, document: Document) -> Schema | None:
    schema = preset.record_shape
    if not (document.kept_fields or document.columns or preset.table):
        return schema
    presets = {} if document.columns and preset.record_schema is None else records.fields(schema)
    own = {name: presets.get(name, field) for name, field in records.text_fields(document.columns).items()}
    return {**(schema or {"type": "object"}), "properties": own | presets | document.kept_fields}


def keep_columns(change: Change, preset: Preset, rows: Sequence[Record] | None) -> None:
    """A column that a page was found or given, and that nobody has named for the document, is exported too."""
    document = change.document
    known = records.fields(_schema(preset, document)).keys() | document.renamed_fields.keys()
    if new := {name for row in rows or () for name in row} - known:
        names = sorted([*document.kept_fields, *new], key=natural_key)
        document.kept_fields = records.text_fields(names) | document.kept_fields


async def set_columns(change: Change, names: Sequence[str], asked: Mapping[str, str]) -> None:
    """Verified values follow a column's new name, and stay under its old one if it is dropped."""
    document = change.document
    preset = await preset_versions.of_document(change.session, document)
    check_columns(names)
    old, verified = records.fields(_schema(preset, document)), await _verified_fields(change)
    renames = {name: now for name, now in asked.items() if name != now}
    for name, now in renames.items():
        if name in names or now not in names:
            raise BadInput(f"{name[:60]!r} must be a name that no column keeps, and {now[:60]!r} one of the new ones.")
    if not asked:
        renames = tables.renames(tables.columns_of(preset, document.columns) or (), names, verified)
    if list(names) == document.columns and renames.items() <= document.renamed_fields.items():
        return
    followed = {name: renames.get(now, now) for name, now in document.renamed_fields.items()} | renames
    for name in names:
        if (now := followed.get(name, name)) != name and now in names and name in verified:
            raise BadInput(f"Verified pages know {now[:60]!r} as {name[:60]!r}. Choose another name.")
    document.columns, document.kept_fields = list(names), {}
    new = records.fields(_schema(preset, document))
    document.renamed_fields = {name: now for name, now in followed.items() if name not in (names or new)}
    document.kept_fields = await _to_keep(change, old, new)
    hands.outdate(change)


async def _to_keep(change: Change, old: Mapping[str, Any], new: Mapping[str, Any]) -> dict[str, Any]:
    """The fields that are dropped, if verified pages may have values in them."""
    document = change.document
    dropped = {name: field for name, field in old.items() if name not in new and name not in document.renamed_fields}
    given = exists().where(Revision.page_id == Page.id, Page.document_id == document.id, Revision.records.is_not(None))
    if not dropped or await change.session.scalar(select(given)):
        return dropped
    in_cells = {document.renamed_fields.get(name, name) for name in await _verified_fields(change)}
    return {name: field for name, field in dropped.items() if name in in_cells}


async def _verified_fields(change: Change) -> set[str]:
    """The columns of verified tables, by the names that they had then."""
    cells = select(IndexEntry.heading).filter_by(document_id=change.document.id, kind=name_index.CELL)
    return set(await change.session.scalars(cells.distinct()))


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

    document.kept_fields = await _to_keep(change, old, new)
