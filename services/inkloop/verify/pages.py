"""Finding a page, and showing it."""

import re
import time
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from sqlalchemy import Select, select
from sqlalchemy.ext.asyncio import AsyncSession

from inkloop.core import states
from inkloop.core.errors import NotFound
from inkloop.core.lexicon import Suggestion, words
from inkloop.core.reading import Transcript
from inkloop.core.states import UNDER_WAY, VERIFIED, Ingest
from inkloop.store import keys, schedule
from inkloop.store.blobs import Blobs, get_model
from inkloop.store.tables import Document, Page, Reading, Revision
from inkloop.store.views import moment
from inkloop.v1 import transcribe_pb2, verify_pb2
from inkloop.verify import lexicon


class NotSplitYet(NotFound):
    def __init__(self, document: Document) -> None:
        super().__init__(f"The document is still being split, and has {document.pages} pages so far. Try again soon.")


async def find_page(session: AsyncSession, document: Document, reference: str) -> Page:
    """`reference` is the page's id or its number."""
    number = int(reference) if re.fullmatch(r"-?[0-9]{1,9}", reference) else None
    match = Page.id == reference if number is None else Page.number == number
    if page := await session.scalar(select(Page).where(Page.document_id == document.id, match)):
        return page
    if number and number > 0 and document.ingest == Ingest.RUNNING:
        raise NotSplitYet(document)
    choice = f"Choose from 1 to {document.pages}." if document.pages else "The document has no pages."
    raise NotFound(f"There is no page {reference[:40]}. {choice}")


def is_settled(document: Document, page: Page) -> bool:
    if page.verdict is not None or (document.stop and page.reading_id):
        return True
    return not (page.progress in UNDER_WAY or schedule.needs_reading(document, page))


@dataclass(frozen=True)
class Shown:
    """A page with the reading and the revision that it shows."""

    document: Document
    page: Page
    reading: Reading | None
    standing: Revision | None
    suggestions: Sequence[Suggestion] = ()

    def message(self, blobs: Blobs | None) -> verify_pb2.Page:
        """Without `blobs`, it has no links to the images."""
        page, reading = self.page, self.reading
        message = verify_pb2.Page(
            id=page.id,
            document_id=page.document_id,
            number=page.number,
            label=page.label,
            source=page.source_name,
            state=states.page_state(page.progress, page.verdict),
            text=reading.text if reading else "",
            revision=page.revisions,
            reading=_reading_message(reading) if reading else None,
            failure=page.failure,
            width=page.width,
            height=page.height,
            settled=is_settled(self.document, page),
            suggestions=[verify_pb2.Suggestion(**vars(suggestion)) for suggestion in self.suggestions],
            outdated=page.outdated and page.verdict not in VERIFIED,
        )
        records: Any = reading.records if reading else None
        if self.standing and page.verdict in VERIFIED:
            message.text, message.verified, message.verified_by = self.standing.text, True, self.standing.author
            message.verify_time.CopyFrom(moment(self.standing.created_at))
            if self.standing.records is not None:
                records, message.records_verified = self.standing.records, True
        if records is not None:
            message.records.SetInParent()
            message.records.extend(records)
        if blobs and page.image_hash:
            message.image_url = blobs.signed_url("GET", keys.image(self.document, page.image_hash))
            message.thumbnail_url = blobs.signed_url("GET", keys.thumbnail(self.document, page.image_hash))
        return message

    async def message_with_lines(self, blobs: Blobs) -> verify_pb2.Page:
        message = self.message(blobs)
        if self.reading:
            shown = set(self.reading.lexicon.split())
            for line in (await get_model(blobs, self.reading.blob_key, Transcript)).lines:
                message.reading.lines.add(
                    text=line.text,
                    polygon=[transcribe_pb2.Point(x=x, y=y) for x, y in line.polygon],
                    words=[
                        transcribe_pb2.Word(**vars(word), from_lexicon=bool(shown and shown & set(words(word.text))))
                        for word in line.words
                    ],
                )
        return message


async def show(session: AsyncSession, document: Document, page: Page, reading_id: str | None = None) -> Shown:
    """Marks the reading as seen, so that it is kept and can still be confirmed after a newer one comes."""
    reading_id = reading_id or page.reading_id
    reading = await session.get_one(Reading, reading_id) if reading_id else None
    if reading and reading.seen_at is None:
        reading.seen_at = time.time()
    standing = await session.get_one(Revision, page.standing_revision_id) if page.standing_revision_id else None
    if reading and page.verdict not in VERIFIED and document.generation:
        return Shown(document, page, reading, standing, await lexicon.suggestions(session, document, reading.text))
    return Shown(document, page, reading, standing)


def pages_after(document: Document, number: int) -> Select[Page, Reading, Revision]:
    return (
        select(Page, Reading, Revision)
        .outerjoin(Reading, Reading.id == Page.reading_id)
        .outerjoin(Revision, Revision.id == Page.standing_revision_id)
        .where(Page.document_id == document.id, Page.number > number)
        .order_by(Page.number)
    )


def _reading_message(reading: Reading) -> transcribe_pb2.Reading:
    return transcribe_pb2.Reading(
        id=reading.id,
        text=reading.text,
        engine=reading.engine,
        image_hash=reading.image_hash,
        preset_hash=reading.preset_hash,
        generation=reading.generation,
        context_hash=reading.context_hash,
        warning=reading.warning,
    )
