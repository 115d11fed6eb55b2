"""The text that a page shows, and where its lines lie on the page's image as it is now."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from sqlalchemy.ext.asyncio import AsyncSession

from inkloop.core import geometry, tables
from inkloop.core.layout import Layout, Line
from inkloop.core.presets.preset import Preset
from inkloop.core.reading import Transcript
from inkloop.core.records import Record, renamed
from inkloop.core.text import placing
from inkloop.core.text.placing import NOTHING
from inkloop.core.text.placing_again import placed_again
from inkloop.documents import preset_versions
from inkloop.store.blobs import Blobs, MissingBlob, get_model
from inkloop.store.tables import Document, FollowUp, Page, Reading, Revision


@dataclass(frozen=True)
class PageText:
    page: Page
    reading: Reading | None
    standing: Revision | None
    follow_up: FollowUp | None
    document: Document
    preset: Preset

    @property
    def written(self) -> Revision | None:
        """The revision that gives its text, unless an engine did."""
        return self.standing if self.standing and self.standing.action.has_page_text else None

    @property
    def text(self) -> str:
        return self.written.text if self.written else self.reading.text if self.reading else ""

    @property
    def has_models_records(self) -> bool:
        """Those stay apart from the text, even where that is a table."""
        reading = self.reading
        if self.preset.extracts or reading is None or reading.engine in self.document.learning_engines:
            return self.preset.extracts
        return self.preset.record_schema is not None or bool(reading.records and "\t" not in reading.text)

    @property
    def columns(self) -> Sequence[str] | None:
        """Those that a text with tabs has on this page."""
        return None if self.has_models_records else tables.columns_of(self.preset, self.document.columns)

    @cached_property
    def rows(self) -> list[Record] | None:
        """The records that follow from a person's text. None where it is no table."""
        if not self.written or self.has_models_records:
            return None
        if self.columns is None and '"table"' not in self.written.placed:  # spares lists of prose the parsing
            return None
        layout = self.layout(NOTHING)
        if not layout.tables and self.columns is not None:  # it was verified before the document had columns
            return placing.place_text(self.text, NOTHING, self.columns).table_records or []
        return layout.table_records

    @property
    def own_records(self) -> list[Record] | None:
        """Those that a person gave beside the text. A copy of the machine's rows gives way to the text's."""
        given = self.written.records if self.written else None
        return None if self.rows and self.reading and given == self.reading.records else given

    @property
    def records(self) -> list[Record] | None:
        """A person's, or else the rows of their text, or else those extracted from it, or else the reading's."""
        if self.own_records is None and self.rows is not None:
            return self.rows
        machines = (text.records for text in (self.follow_up, self.reading) if text)
        stored = next((found for found in (self.own_records, *machines) if found is not None), None)
        return stored and renamed(stored, self.document.renamed_fields)

    @property
    def layers(self) -> dict[str, Any]:
        """What steps made of the text and records that it shows now."""
        as_read = self.reading and (self.reading.text, self.reading.records) == (self.text, self.records)
        return (self.reading.layers if self.reading and as_read else {}) | (
            self.follow_up.layers if self.follow_up else {}
        )

    def as_transcript(self) -> Transcript:
        return Transcript(lines=[Line(text=text) for text in self.text.split("\n")], records=self.records)

    async def read_layout(self, blobs: Blobs) -> Layout:
        """The reading's."""
        with suppress(MissingBlob):  # a reading that nobody has seen can be replaced at any moment
            if self.reading:
                transcript = await get_model(blobs, self.reading.blob_key, Transcript)
                return self.as_now(transcript, self.reading.image_hash)
        return NOTHING

    def layout(self, read: Layout) -> Layout:
        """The lines of its text. Where those have no places of their own, `read` gives them."""
        if read.lines and not self.written:
            return read
        known = self.stored_layout
        if known.lines and not known.is_placed and read.lines:  # it came before the reading, or before the scan
            if known.text == self.text and known != self._placed_by(NOTHING):  # it says more than its text does
                return placed_again(known, read)
            known = read
        elif known.lines and known.text == self.text:
            return known
        return self._placed_by(known if known.lines else read)

    def _placed_by(self, known: Layout) -> Layout:
        return placing.place_text(self.text, known, self.columns, tables=not self.has_models_records)

    @cached_property
    def stored_layout(self) -> Layout:
        if not (self.written and self.written.placed):
            return NOTHING
        return self.as_now(Layout.model_validate_json(self.written.placed), self.written.image_hash)

    def confirmed_lines(self) -> list[tuple[int, Line]]:
        """Those of an open page, each with its index."""
        if not (self.standing and (stored := self.standing.lines)):
            return []
        lines = [
            Line(
                text=line["text"],
                polygon=[(at["x"], at["y"]) for at in line["polygon"]],
                baseline=[(at["x"], at["y"]) for at in line.get("baseline", ())],
            )
            for line in stored
        ]
        moved = self.as_now(Layout(lines=lines), self.standing.image_hash).lines
        return list(zip((line["index"] for line in stored), moved, strict=True))

    def as_now(self, layout: Layout, drawn_on: str) -> Layout:
        """On the page's present image, and with the present names of its columns."""
        layout = Layout(lines=layout.lines, regions=layout.regions).tidied()
        if affine := self.page.earlier_images.get(drawn_on):
            layout = geometry.moved(layout, affine, self.page.width, self.page.height)
        elif drawn_on not in ("", self.page.image_hash):  # another scan
            layout = geometry.without_places(layout)
        return tables.with_names(layout, self.document.renamed_fields)


async def standing_revision(session: AsyncSession, page: Page) -> Revision | None:
    return await session.get_one(Revision, page.standing_revision_id) if page.standing_revision_id else None


async def last_written(session: AsyncSession, page: Page) -> Revision | None:
    """The revision with a person's text for the whole page, even if a skip or single lines have come after it."""
    revision = await standing_revision(session, page)
    while revision and not revision.action.has_page_text:
        revision = await session.get_one(Revision, revision.replaces_id) if revision.replaces_id else None
    return revision


async def of_page(session: AsyncSession, page: Page, reading_id: str | None = None) -> PageText:
    reading_id = reading_id or page.reading_id
    reading = await session.get_one(Reading, reading_id) if reading_id else None
    follow_up = await session.get(FollowUp, page.id) if page.verdict else None
    document = await session.get_one(Document, page.document_id)
    preset = await preset_versions.of_document(session, document)
    return PageText(page, reading, await standing_revision(session, page), follow_up, document, preset)
