"""Makes a revision of what a person sends: lines, plain text, records, or only their word for a reading."""

from contextlib import suppress
from dataclasses import dataclass, replace

from rapidfuzz.distance import Levenshtein
from sqlalchemy import select
from sqlalchemy.ext.asyncio import AsyncSession

from inkloop.core import geometry, layout_checks, tables
from inkloop.core import records as record_rules
from inkloop.core.errors import BadInput, Conflict, NotFound
from inkloop.core.layout import Layout
from inkloop.core.reading import Transcript
from inkloop.core.records import Record
from inkloop.core.text import placing
from inkloop.core.text.typed import page_text
from inkloop.documents import record_fields, texts
from inkloop.documents.pages import find_page
from inkloop.documents.texts import PageText
from inkloop.rpc.layouts import layout_of
from inkloop.rpc.messages import to_records
from inkloop.store.blobs import MissingBlob, get_model
from inkloop.store.store import Store, get_document
from inkloop.store.tables import Page, Reading, Revision
from inkloop.v1 import verify_pb2 as pb

MOST_EDITS = 20_000  # counting further would hold the document's lock for seconds


@dataclass(frozen=True)
class Given:
    text: str | None
    layout: Layout | None
    image_hash: str  # that the layout is drawn on
    records: list[Record] | None

    @classmethod
    def of(cls, request: pb.ConfirmPageRequest) -> "Given":
        layout_checks.check_count(len(request.records), "records")
        layout_checks.check_count(len(request.layout.lines), "lines")
        text = page_text(request.text) if request.HasField("text") else None
        layout = layout_of(request.layout.lines, request.layout.regions) if request.HasField("layout") else None
        if layout:
            layout_checks.check(layout)
            if text not in (None, text := page_text(layout.text)):
                raise BadInput("The text is not that of the layout. Give only one of them.")
        if text is None and not request.reading_id:
            raise BadInput("Give the page's text, or the id of the reading that you checked.")
        if text is not None and not text.strip():
            raise BadInput("The text is empty. To set aside a page that has no text, skip it.")
        records = list(filter(None, to_records(request.records))) if request.HasField("records") else None
        return cls(text, layout, request.image_hash, records)


@dataclass(frozen=True)
class Seen:
    """The reading that the person began from. Its lines are a blob, so they are fetched before the document's lock."""

    named: str  # by the request
    fetched_id: str = ""
    transcript: Transcript | None = None

    @classmethod
    async def of(cls, store: Store, workspace: str, request: pb.ConfirmPageRequest, given: Given) -> "Seen":
        if given.layout:
            return cls(request.reading_id)
        async with store.database.read() as session:
            page = await find_page(session, await get_document(session, request.document_id, workspace), request.page)
            reading = await reading_seen(session, page, request.reading_id, given.text)
        with suppress(MissingBlob):  # a reading that nobody has seen can be replaced at any moment
            if reading:
                return cls(request.reading_id, reading.id, await get_model(store.blobs, reading.blob_key, Transcript))
        return cls(request.reading_id)

    async def page_text(self, session: AsyncSession, page: Page, given: Given) -> PageText:
        """With that reading, and with a person's last text even if a skip has come after it."""
        reading = await session.get(Reading, self.fetched_id) if self.fetched_id else None
        return replace(
            await texts.of_page(session, page),
            reading=reading or await reading_seen(session, page, self.named, given.text),
            standing=await texts.last_written(session, page),
        )

    def layout(self, shown: PageText) -> Layout:
        if self.transcript and shown.reading and shown.reading.id == self.fetched_id:
            return shown.as_now(self.transcript, shown.reading.image_hash)
        return placing.NOTHING


async def reading_seen(session: AsyncSession, page: Page, reading_id: str, text: str | None) -> Reading | None:
    """The reading with this id, or else one with the same text, or else the last that was shown."""
    found = await session.scalars(select(Reading).where(Reading.page_id == page.id))
    readings = [reading for reading in found if reading_id in ("", reading.id)]
    if reading_id and not readings:
        raise NotFound(f"Page {page.number} has no reading {reading_id[:40]!r}. Get the page again.")
    return max(
        readings,
        key=lambda reading: (reading.text == text, reading.seen_at or 0, reading.id == page.reading_id),
        default=None,
    )


async def revision_of(session: AsyncSession, given: Given, shown: PageText, read: Layout) -> Revision:
    """`shown` is what the person built on, and `read` its reading's layout."""
    reading, records = shown.reading, given.records
    if given.text is None:
        shown = replace(shown, standing=None)
    layout = _drawn(given, shown) if given.layout else _placed(given.text or shown.text, shown, read)
    is_table = not shown.has_models_records and bool(layout.tables or shown.columns is not None)
    if is_table and shown.preset.record_schema is None:
        layout = _with_rows(layout, given, shown, read)
        records = shown.own_records if (layout.table_records or []) == shown.rows else None
    elif is_table and records in (None, layout.table_records, shown.records) and shown.own_records is None:
        records = None
    elif records is not None:
        await _check_records(session, records, shown)
    elif given.text is None and reading:
        records = reading.records
    else:  # mending the text keeps the records that a person gave
        records = shown.own_records

    revision = Revision(records=records, reading_id=reading.id if reading else None)
    if given.layout or read.lines or shown.stored_layout.lines:
        revision.write(layout, shown.page)
    else:  # it is placed when it is shown, since a reading may yet come
        revision.text = page_text(layout.text)
    revision.edits = Levenshtein.distance(reading.text, revision.text, score_cutoff=MOST_EDITS) if reading else None
    return revision


def _drawn(given: Given, shown: PageText) -> Layout:
    assert given.layout
    page, drawn_on = shown.page, given.image_hash or shown.page.image_hash
    if drawn_on != page.image_hash and drawn_on not in page.earlier_images:
        raise Conflict(f"Page {page.number} has another image than these lines are drawn on. Look at it again.")
    return geometry.moved(shown.as_now(given.layout, drawn_on), geometry.shift(0), page.width, page.height)


def _placed(text: str, shown: PageText, read: Layout) -> Layout:
    known = shown.layout(read) if shown.text else read
    if page_text(known.text) == text and (known.tables or shown.columns is None):
        return known
    return placing.place_text(text, known, shown.columns, tables=not shown.has_models_records)


def _with_rows(layout: Layout, given: Given, shown: PageText, read: Layout) -> Layout:
    """A table's records are its text, so a change to them alone changes the text."""
    as_read = shown.reading and shown.reading.records
    if given.records in (None, layout.table_records or [], shown.records, as_read):
        return layout
    assert given.records is not None
    if given.text not in (None, shown.text):
        raise BadInput(
            "A table's records are the rows of its text, and these differ from it. Change only one of the two."
        )
    return _placed(page_text(tables.text_with_rows(layout, given.records, shown.columns or ())), shown, read)


async def _check_records(session: AsyncSession, records: list[Record], shown: PageText) -> None:
    """Records that were verified under another preset need not fit this one to be corrected."""
    schema = await record_fields.schema_of(session, shown.document)
    if shown.written and shown.written.records is not None:
        kept = record_rules.renamed(shown.written.records, shown.document.renamed_fields)
        if schema is None or record_rules.fault(kept, schema):
            schema = {}
    if schema is None:
        raise BadInput("This document's preset has no records. Confirm the text alone.")
    if fault := record_rules.fault(records, schema):
        raise BadInput(f"The records do not follow the preset's schema: {fault}.")
