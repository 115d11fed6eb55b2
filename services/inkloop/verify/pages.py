"""Pages as clients see them."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from sqlalchemy import ColumnElement, Select, TextClause, func, select, true
from sqlalchemy.ext.asyncio import AsyncSession

from inkloop.core import states
from inkloop.core.errors import BadInput
from inkloop.core.layout import Layout
from inkloop.core.states import PAGE_STATES, UNDER_WAY, VERIFIED, Action
from inkloop.core.text.lexicon import Suggestion, words
from inkloop.documents import schedule, texts
from inkloop.documents.texts import PageText
from inkloop.documents.views import moment
from inkloop.rpc.layouts import line_message, points, region_message
from inkloop.store import keys
from inkloop.store.blobs import Blobs
from inkloop.store.tables import PAGE_IS_OPEN, PAGE_IS_VERIFIED, Document, FollowUp, Page, Reading, Revision
from inkloop.v1 import transcribe_pb2, verify_pb2
from inkloop.verify import lexicon


def is_settled(document: Document, page: Page) -> bool:
    if page.verdict is not None or (document.stop and page.reading_id):
        return True
    return not (page.progress in UNDER_WAY or schedule.needs_reading(document, page))


@dataclass(frozen=True)
class Shown(PageText):
    """A page with the reading and the revision that it shows."""

    suggestions: Sequence[Suggestion] = ()
    held_by: str = ""

    @property
    def verified(self) -> bool:
        return self.page.verdict in VERIFIED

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
            text=self.text,
            verified=self.verified,
            held_by=self.held_by,
            flag=page.flag,
            flagged_by=page.flagged_by,
            confirmed_lines=[
                verify_pb2.ConfirmedLine(
                    index=index, text=line.text, polygon=points(line.polygon), baseline=points(line.baseline)
                )
                for index, line in self.confirmed_lines()
            ],
            revision=page.revisions,
            reading=reading_message(reading) if reading else None,
            failure=self.follow_up.failure if self.follow_up else page.failure,
            first_in_review=page.first_in_review and page.verdict is None,
            image_hash=page.image_hash,
            spread_id=page.spread_id or "",
            width=page.width,
            height=page.height,
            settled=is_settled(self.document, page),
            suggestions=[verify_pb2.Suggestion(**vars(suggestion)) for suggestion in self.suggestions],
            outdated=page.outdated and page.verdict not in VERIFIED,
        )
        records: Any = self.records
        if written := self.written:
            if self.verified:
                message.verified_by, message.records_verified = (
                    written.credited,
                    written.records is not None or self.rows is not None,
                )
                message.approved_by = written.author if written.author != written.credited else ""
                message.verify_time.CopyFrom(moment(written.created_at))
            elif written.action == Action.IMPORTED:
                message.imported = True
            else:
                message.proposed_by = written.credited
        if records is not None:
            message.records.SetInParent()
            message.records.extend(records)
        if "clean_text" in (layers := self.layers):
            message.clean_text = layers["clean_text"]
        if "derived_records" in layers:
            message.derived_records.SetInParent()
            message.derived_records.extend(layers["derived_records"])
        if blobs and page.image_hash:
            message.image_url = blobs.signed_url("GET", keys.image(self.document, page.image_hash))
            message.thumbnail_url = blobs.signed_url("GET", keys.thumbnail(self.document, page.image_hash))
        return message

    async def message_with_lines(self, blobs: Blobs) -> verify_pb2.Page:
        message, read = self.message(blobs), await self.read_layout(blobs)
        if self.reading:
            add_lines(message.reading, read)
            shown = set(self.reading.lexicon.split())
            for word in (word for line in message.reading.lines for word in line.words) if shown else ():
                word.from_lexicon = not shown.isdisjoint(words(word.text))
        if self.written:
            add_lines(message, self.layout(read))
        for image_hash, affine in self.page.earlier_images.items():
            if affine:  # or else it is another scan
                message.earlier_images.add(image_hash=image_hash, affine=affine)
        return message


async def show(
    session: AsyncSession, document: Document, page: Page, reading_id: str | None = None, *, mark_seen: bool = True
) -> Shown:
    """A reading that is marked as seen is kept, and can still be confirmed after a newer one comes."""
    text = await texts.of_page(session, page, reading_id)
    shown, reading = Shown(page, text.reading, text.standing, text.follow_up, document, text.preset), text.reading
    if mark_seen and reading and reading.seen_at is None:
        reading.seen_at = time.time()
    if reading and not shown.written and document.generation:
        return replace(shown, suggestions=await lexicon.suggestions(session, document, reading.text))
    return shown


def with_texts() -> Select[Page, Reading, Revision, FollowUp]:
    return (
        select(Page, Reading, Revision, FollowUp)
        .select_from(Page)
        .outerjoin(Reading, Reading.id == Page.reading_id)
        .outerjoin(Revision, Revision.id == Page.standing_revision_id)
        .outerjoin(FollowUp, FollowUp.page_id == Page.id)
    )


def in_state(state: str) -> ColumnElement[bool] | TextClause:
    """A condition for `with_texts`."""
    groups: dict[str, ColumnElement[bool] | TextClause] = {
        "": true(),
        "open": PAGE_IS_OPEN,
        "verified": PAGE_IS_VERIFIED,
        "first_in_review": Page.first_in_review & Page.verdict.is_(None),
        "flagged": Page.flag != "",
        "awaiting_approval": Revision.action.in_(states.AWAITING_APPROVAL),
    }
    if state not in (*groups, *PAGE_STATES):
        raise BadInput(f"A page's state is one of: {', '.join(filter(None, (*PAGE_STATES, *groups)))}.")
    return groups.get(state, func.coalesce(Page.verdict, Page.progress) == state)


def add_lines(message: verify_pb2.Page | transcribe_pb2.Reading, layout: Layout) -> None:
    message.lines.extend(map(line_message, layout.lines))
    message.regions.extend(map(region_message, layout.regions))


def reading_message(reading: Reading) -> transcribe_pb2.Reading:
    return transcribe_pb2.Reading(
        id=reading.id,
        text=reading.text,
        engine=reading.engine,
        image_hash=reading.image_hash,
        preset_hash=reading.preset_hash,
        generation=reading.generation,
        context_hash=reading.context_hash,
        create_time=moment(reading.created_at),
        warning=reading.warning,
    )
