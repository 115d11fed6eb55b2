"""ReviewService."""

import json
from collections import Counter

from sqlalchemy import ColumnElement, func, select

from inkloop import documents
from inkloop.core import money, tables
from inkloop.core.paging import read_token
from inkloop.core.states import AWAITING_APPROVAL, VERIFIED, Action
from inkloop.documents import name_index, preset_versions, record_fields, revisions
from inkloop.documents.revisions import Decision
from inkloop.rpc.access import Context, caller
from inkloop.store.store import Store, get_document
from inkloop.store.tables import Charge, Document, Page, Revision
from inkloop.v1 import review_pb2 as pb
from inkloop.v1.review_pb2_grpc import ReviewServiceServicer
from inkloop.verify import lessons, search

PALETTE_PAGES, PALETTE_SIZE = 30, 40
LISTED = 1000  # names, or values
STANDS = Revision.id == Page.standing_revision_id


class ReviewService(ReviewServiceServicer):
    def __init__(self, store: Store) -> None:
        self.store = store

    async def Search(self, request: pb.SearchRequest, context: Context) -> pb.SearchResponse:
        start, workspace = int(read_token(request.page_token or "0")), caller().workspace
        async with self.store.database.read() as session:
            document = await get_document(session, request.document_id, workspace) if request.document_id else None
            found, terms = await search.pages(session, workspace, request.query, document, start)
        return pb.SearchResponse(
            hits=await search.hits(self.store.blobs, found[: search.PAGES_AT_ONCE], terms),
            next_page_token=str(start + search.PAGES_AT_ONCE) if len(found) > search.PAGES_AT_ONCE else "",
        )

    async def GetGuide(self, request: pb.GetGuideRequest, context: Context) -> pb.Guide:
        async with self.store.database.read() as session:
            document = await get_document(session, request.document_id, caller().workspace)
            preset = await preset_versions.of_document(session, document)
            schema = await record_fields.schema_of(session, document)
            texts = [
                *preset.glossary,
                *(lesson.text for lesson in await lessons.newest(session, document, PALETTE_PAGES)),
            ]
        columns = tables.columns_of(preset, document.columns)
        special = Counter(
            character for text in texts for character in text if not character.isascii() and character.isprintable()
        )
        return pb.Guide(
            instructions=preset.instructions,
            glossary=preset.glossary,
            record_schema="" if schema is None else json.dumps(schema),
            is_table=columns is not None,
            columns=columns,
            characters=[character for character, _ in special.most_common(PALETTE_SIZE)],
        )

    async def ListNames(self, request: pb.ListNamesRequest, context: Context) -> pb.ListNamesResponse:
        start = int(min(read_token(request.page_token or "0"), 2**31 - 1))
        async with self.store.database.read() as session:
            document = await get_document(session, request.document_id, caller().workspace)
            found = await name_index.names(session, document, start, LISTED + 1)
        return pb.ListNamesResponse(
            names=[
                pb.Name(
                    kind=kind,
                    name=name,
                    spellings=dict.fromkeys(words for words, _ in uses),
                    pages=dict.fromkeys(number for _, number in uses),
                )
                for (kind, name), uses in list(found.items())[:LISTED]
            ],
            next_page_token=str(start + LISTED) if len(found) > LISTED else "",
        )

    async def ListColumnValues(
        self, request: pb.ListColumnValuesRequest, context: Context
    ) -> pb.ListColumnValuesResponse:
        async with self.store.database.read() as session:
            document = await get_document(session, request.document_id, caller().workspace)
            values = await name_index.column_values(session, document, request.column, LISTED)
        return pb.ListColumnValuesResponse(values=values)

    async def GetLearningCurve(self, request: pb.GetLearningCurveRequest, context: Context) -> pb.LearningCurve:
        async with self.store.database.read() as session:
            document = await get_document(session, request.document_id, caller().workspace)
            paid = select(Charge.page_id, func.sum(Charge.micros)).filter_by(document_id=document.id)
            micros = {page_id: int(total) for page_id, total in await session.execute(paid.group_by(Charge.page_id))}
            verified = select(Page.id, Page.number, Revision.edits, func.length(Revision.text), Revision.seconds)
            verified = verified.join(Revision, STANDS).where(
                Page.document_id == document.id, Page.verdict.in_(VERIFIED)
            )
            found = await session.execute(verified.where(Revision.edits.is_not(None)).order_by(Page.taught_at))
        return pb.LearningCurve(
            pages=[
                pb.PageEffort(
                    number=number,
                    edits=edits or 0,
                    characters=length,
                    seconds=seconds,
                    usd=money.to_usd(micros.get(page_id, 0)),
                )
                for page_id, number, edits, length, seconds in found
            ]
        )

    async def GetProgress(self, request: pb.GetProgressRequest, context: Context) -> pb.Progress:
        def count(*actions: Action) -> ColumnElement[int]:
            return func.count().filter(Revision.action.in_(actions))

        counts = (
            count(Action.CONFIRMED),
            count(Action.CORRECTED),
            count(Action.SKIPPED),
            count(*AWAITING_APPROVAL),
        )
        work = select(Revision.credited, *counts, func.avg(Revision.seconds)).select_from(Page).join(Revision, STANDS)
        work = work.join(Document, Document.id == Page.document_id).where(Document.workspace == caller().workspace)
        work = work.where(Document.benchmark_id.is_(None), ~Document.is_gone)
        async with self.store.database.read() as session:
            if request.document_id:
                work = work.where(
                    Document.id == (await get_document(session, request.document_id, caller().workspace)).id
                )
            found = await session.execute(work.group_by(Revision.credited).order_by(Revision.credited))
        reply = pb.Progress()
        for name, confirmed, corrected, skipped, awaiting, seconds in found:
            reply.people.add(
                name=name,
                confirmed=confirmed,
                corrected=corrected,
                skipped=skipped,
                awaiting_approval=awaiting,
                seconds=seconds,
            )
        return reply

    async def ReopenPages(self, request: pb.ReopenPagesRequest, context: Context) -> pb.ReopenPagesResponse:
        """A transaction for each page, so that other people's confirmations need not wait for all of them."""
        theirs = select(Page).join(Revision, STANDS).where(Page.document_id == request.document_id)
        theirs = theirs.where(
            Page.taught_at.is_not(None), (Revision.credited == request.person) | (Revision.author == request.person)
        )
        reopened = 0
        while True:
            async with documents.change(self.store, request.document_id, caller().workspace) as change:
                if (page := await change.session.scalar(theirs.order_by(Page.taught_at).limit(1))) is None:
                    return pb.ReopenPagesResponse(reopened=reopened)
                await revisions.reopen(Decision(change, page, caller().name, "", page.revisions))
            reopened += 1
