"""A page's revisions and readings, as clients see them."""

import asyncio
from dataclasses import replace
from typing import Any

from sqlalchemy import select

from inkloop.core.states import Action
from inkloop.core.text.placing import NOTHING
from inkloop.documents import texts
from inkloop.documents.pages import find_page
from inkloop.documents.views import moment
from inkloop.rpc.layouts import layout_message
from inkloop.store.store import Store, get_document
from inkloop.store.tables import Reading, Revision
from inkloop.v1 import verify_pb2 as pb
from inkloop.verify.pages import add_lines, reading_message


async def of_page(store: Store, workspace: str, request: pb.ListRevisionsRequest) -> pb.ListRevisionsResponse:
    async with store.database.read() as session:
        document = await get_document(session, request.document_id, workspace)
        now = await texts.of_page(session, page := await find_page(session, document, request.page))
        revisions = (await session.scalars(select(Revision).filter_by(page_id=page.id).order_by(Revision.number))).all()
        shown = select(Reading).filter_by(page_id=page.id).order_by(Reading.created_at)
        readings = (
            await session.scalars(shown.where(Reading.seen_at.is_not(None) | (Reading.id == page.reading_id)))
        ).all()
    reply = pb.ListRevisionsResponse(revisions=map(_message, revisions), readings=map(reading_message, readings))
    if request.with_lines:
        layouts = await asyncio.gather(
            *(replace(now, reading=reading).read_layout(store.blobs) for reading in readings)
        )
        read = {reading.id: layout for reading, layout in zip(readings, layouts, strict=True)}
        for message in reply.readings:
            add_lines(message, read[message.id])
        for revision, listed in zip(revisions, reply.revisions, strict=True):
            if revision.text and revision.action != Action.LINES:
                then = replace(now, standing=revision.carried_into(Action.IMPORTED))
                listed.layout.CopyFrom(layout_message(then.layout(read.get(revision.reading_id or "", NOTHING))))
    return reply


def _message(revision: Revision) -> pb.Revision:
    records: Any = revision.records
    return pb.Revision(
        records=records,
        number=revision.number,
        action=revision.action,
        text=revision.text,
        author=revision.author,
        create_time=moment(revision.created_at),
        reading_id=revision.reading_id or "",
    )
