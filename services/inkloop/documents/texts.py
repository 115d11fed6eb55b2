"""The text that a page shows, and where its lines lie on the page's image as it is now."""

from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from sqlalchemy.ext.asyncio import AsyncSession

from inkloop.core import geometry
from inkloop.core.reading import Line, Transcript
from inkloop.core.records import Record, renamed
from inkloop.core.text import alignment
from inkloop.store.blobs import Blobs, MissingBlob, get_model
from inkloop.store.tables import Document, FollowUp, Page, Reading, Revision


@dataclass(frozen=True)
class PageText:
    page: Page
    reading: Reading | None
    standing: Revision | None
    follow_up: FollowUp | None
    document: Document

    @property
    def written(self) -> Revision | None:
        """The revision that gives its text, unless an engine did."""
        return self.standing if self.standing and self.standing.action.has_page_text else None

    @property
    def text(self) -> str:
        return self.written.text if self.written else self.reading.text if self.reading else ""

    @property
    def records(self) -> list[Record] | None:
        """A person's, or else those extracted from the verified text, or else the reading's."""
        found = (
            text.records for text in (self.written, self.follow_up, self.reading) if text and text.records is not None
        )
        stored = next(found, None)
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

    async def read_lines(self, blobs: Blobs) -> list[Line]:
        with suppress(MissingBlob):  # a reading that nobody has seen can be replaced at any moment
            if self.reading:
                transcript = await get_model(blobs, self.reading.blob_key, Transcript)
                return self._onto_image(transcript.lines, self.reading.image_hash)
        return []

    def placed_lines(self, read_lines: list[Line]) -> list[Line]:
        """The lines of its text."""
        if read_lines and not self.written:
            return read_lines
        placed, texts = read_lines, self.text.split("\n")
        if self.written and self.written.placed:
            placed = self._onto_image(
                Transcript.model_validate_json(self.written.placed).lines, self.written.image_hash
            )
        if texts == [line.text for line in placed]:
            return [Line(text=line.text, polygon=line.polygon) for line in placed]
        return alignment.place([Line(text=text) for text in texts], placed)

    def confirmed_lines(self) -> list[tuple[int, Line]]:
        """Those of an open page, each with its index."""
        if not (self.standing and (stored := self.standing.lines)):
            return []
        lines = [Line(text=line["text"], polygon=[(at["x"], at["y"]) for at in line["polygon"]]) for line in stored]
        return list(
            zip((line["index"] for line in stored), self._onto_image(lines, self.standing.image_hash), strict=True)
        )

    def _onto_image(self, lines: list[Line], drawn_on: str) -> list[Line]:
        affine = self.page.earlier_images.get(drawn_on)
        return geometry.moved(lines, affine, self.page.width, self.page.height) if affine else lines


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
    return PageText(page, reading, await standing_revision(session, page), follow_up, document)
