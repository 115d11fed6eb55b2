"""VerifyService."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable

from sqlalchemy import select

from inkloop import documents
from inkloop.core import tables
from inkloop.core.errors import NotFound
from inkloop.core.layout_checks import check_count
from inkloop.core.paging import page_size, read_token
from inkloop.core.reading import Transcript
from inkloop.core.text.typed import short
from inkloop.documents import preset_versions, record_fields, trainings
from inkloop.documents.pages import find_page
from inkloop.documents.revisions import Decision
from inkloop.engines.local.engine import LocalEngine
from inkloop.rpc.access import Context, caller
from inkloop.rpc.messages import to_json
from inkloop.store.blobs import get_model
from inkloop.store.store import Store, get_document
from inkloop.store.tables import Page, Reading
from inkloop.v1 import transcribe_pb2
from inkloop.v1 import verify_pb2 as pb
from inkloop.v1.verify_pb2_grpc import VerifyServiceServicer
from inkloop.verify import (
    confirm,
    cursors,
    demand,
    drawn,
    history,
    lessons,
    looking,
    metrics,
    reread,
    run_view,
    training,
)
from inkloop.verify.pages import Shown, in_state, show, with_texts
from inkloop.verify.submission import Given, Seen

REPLY_BYTES = 2_000_000  # with one more page, still under gRPC's 4 MiB
STREAMED_AT_ONCE = 50

Deciding = pb.ConfirmPageRequest | pb.ConfirmLinesRequest | pb.SkipPageRequest | pb.UndoPageRequest


class VerifyService(VerifyServiceServicer):
    def __init__(self, store: Store, engine: LocalEngine) -> None:
        self.store, self.engine = store, engine

    async def GetPage(self, request: pb.GetPageRequest, context: Context) -> pb.Page:
        return await looking.get_page(self.store, caller(), request)

    async def OpenPage(self, request: pb.OpenPageRequest, context: Context) -> pb.Page:
        async with documents.change(self.store, request.document_id, caller().workspace) as change:
            if request.page:
                page = await find_page(change.session, change.document, request.page)
            else:
                page = await cursors.next_page(change, caller().name)
            reading_id = await cursors.hold(change, caller().name, page, request.reading_id)
            shown = await looking.show_to(change.session, change.document, page, caller().name, reading_id)
        return await shown.message_with_lines(self.store.blobs)

    async def ListPages(self, request: pb.ListPagesRequest, context: Context) -> pb.ListPagesResponse:
        size, after = page_size(request.page_size), int(min(read_token(request.page_token or "0"), 2**31 - 1))
        found, reply = await self._pages(request.document_id, after, size + 1, request.state), pb.ListPagesResponse()
        room = REPLY_BYTES
        for shown in found:
            if len(reply.pages) == size or room < 0:
                reply.next_page_token = str(reply.pages[-1].number)
                break
            reply.pages.append(
                _brief(shown.message(self.store.blobs)) if request.brief else shown.message(self.store.blobs)
            )
            room -= reply.pages[-1].ByteSize()
        return reply

    async def StreamPages(self, request: pb.StreamPagesRequest, context: Context) -> AsyncIterator[pb.Page]:
        after, state = 0, "verified" if request.verified_only else ""
        while found := await self._pages(request.document_id, after, STREAMED_AT_ONCE, state):
            if request.with_lines:
                for page in await asyncio.gather(*(shown.message_with_lines(self.store.blobs) for shown in found)):
                    yield page
            else:
                for shown in found:
                    yield shown.message(None)
            after = found[-1].page.number

    async def _pages(self, document_id: str, after: int, limit: int, state: str = "") -> list[Shown]:
        async with self.store.database.read() as session:
            document = await get_document(session, document_id, caller().workspace)
            query = with_texts().where(Page.document_id == document.id, Page.number > after, in_state(state))
            holders = await cursors.holders(session, document, caller().name)
            preset = await preset_versions.of_document(session, document)
            found = await session.execute(query.order_by(Page.number).limit(limit))
            return [
                Shown(page, reading, standing, follow_up, document, preset, held_by=holders.get(page.id, ""))
                for page, reading, standing, follow_up in found
            ]

    async def ConfirmPage(self, request: pb.ConfirmPageRequest, context: Context) -> pb.Page:
        given, seconds = Given.of(request), request.seconds if request.HasField("seconds") else None
        seen = await Seen.of(self.store, caller().workspace, request, given)
        if request.set_aside:
            return await self._decide(request, lambda decision: confirm.set_aside(decision, given, seen))
        return await self._decide(request, lambda decision: confirm.confirm(decision, given, seen, seconds))

    async def ConfirmLines(self, request: pb.ConfirmLinesRequest, context: Context) -> pb.Page:
        check_count(len(request.lines), "separately verified lines")
        lines = [to_json(line) for line in request.lines]
        return await self._decide(request, lambda decision: confirm.confirm_lines(decision, lines, request.reading_id))

    async def UpdatePage(self, request: pb.UpdatePageRequest, context: Context) -> pb.Page:
        async with documents.change(self.store, request.document_id, caller().workspace) as change:
            page = await find_page(change.session, change.document, request.page)
            if request.HasField("label"):
                page.label = short(request.label.strip(), "label")
            if request.HasField("flag"):
                page.flag = short(request.flag.strip(), "note")
                page.flagged_by = caller().name if page.flag else ""
            held = await cursors.held_reading(change.session, caller().name, page)
            return (await looking.show_to(change.session, change.document, page, caller().name, held)).message(
                self.store.blobs
            )

    async def ReadLines(self, request: pb.ReadLinesRequest, context: Context) -> transcribe_pb2.Layout:
        return await drawn.read_lines(self.store, self.engine, caller().workspace, request)

    async def ReadTable(self, request: pb.ReadTableRequest, context: Context) -> transcribe_pb2.Layout:
        return await drawn.read_table(self.store, self.engine, caller().workspace, request)

    async def SetColumns(self, request: pb.SetColumnsRequest, context: Context) -> pb.Columns:
        async with documents.change(self.store, request.document_id, caller().workspace) as change:
            renames = {old: new.strip() for old, new in request.renames.items()}
            await record_fields.set_columns(change, [name.strip() for name in request.names], renames)
            preset = await preset_versions.of_document(change.session, change.document)
            return pb.Columns(names=tables.columns_of(preset, change.document.columns))

    async def SkipPage(self, request: pb.SkipPageRequest, context: Context) -> pb.Page:
        return await self._decide(request, confirm.skip)

    async def UndoPage(self, request: pb.UndoPageRequest, context: Context) -> pb.Page:
        return await self._decide(request, confirm.undo)

    async def _decide(self, request: Deciding, act: Callable[[Decision], Awaitable[None]]) -> pb.Page:
        base_revision = request.base_revision if request.HasField("base_revision") else None
        async with documents.change(self.store, request.document_id, caller().workspace) as change:
            page = await find_page(change.session, change.document, request.page)
            decision = Decision(change, page, caller().name, request.request_id, base_revision)
            if not await decision.is_repeat():
                await act(decision)
            shown = await show(change.session, change.document, page)
        return shown.message(self.store.blobs)

    async def RereadPage(self, request: pb.RereadPageRequest, context: Context) -> pb.Page:
        async with documents.change(self.store, request.document_id, caller().workspace) as change:
            page = await find_page(change.session, change.document, request.page)
            await cursors.let_go(change, caller().name, page)
            await reread.reread(change, page)
            shown = await show(change.session, change.document, page)
        return shown.message(self.store.blobs)

    async def RereadPages(self, request: pb.RereadPagesRequest, context: Context) -> pb.RereadPagesResponse:
        async with documents.change(self.store, request.document_id, caller().workspace) as change:
            queued = await reread.reread_all(
                change, failed=request.failed, outdated=request.outdated, verified=request.verified
            )
        return pb.RereadPagesResponse(queued=queued)

    async def TranscribeRest(self, request: pb.TranscribeRestRequest, context: Context) -> pb.TranscribeRestResponse:
        async with documents.change(self.store, request.document_id, caller().workspace) as change:
            return pb.TranscribeRestResponse(queued=await reread.transcribe_rest(change))

    async def TrainHand(self, request: pb.TrainHandRequest, context: Context) -> pb.Training:
        async with documents.change(self.store, request.document_id, caller().workspace) as change:
            await trainings.ask_for(change)
            return await training.message(change.session, change.document)

    async def GetTraining(self, request: pb.GetTrainingRequest, context: Context) -> pb.Training:
        async with self.store.database.read() as session:
            document = await get_document(session, request.document_id, caller().workspace)
            return await training.message(session, document)

    async def ListRevisions(self, request: pb.ListRevisionsRequest, context: Context) -> pb.ListRevisionsResponse:
        return await history.of_page(self.store, caller().workspace, request)

    async def GetRun(self, request: pb.GetRunRequest, context: Context) -> pb.Run:
        async with self.store.database.read() as session:
            document = await get_document(session, request.document_id, caller().workspace)
            view = await run_view.of_page(session, document, await find_page(session, document, request.page))
        return await view.with_texts(self.store.blobs)

    async def GetDemand(self, request: pb.GetDemandRequest, context: Context) -> pb.Demand:
        async with self.store.database.read() as session:
            return pb.Demand(slots=await demand.total(session))

    async def GetMetrics(self, request: pb.GetMetricsRequest, context: Context) -> pb.Metrics:
        return pb.Metrics(text=await metrics.exposition(self.store))

    async def StreamLessons(self, request: pb.StreamLessonsRequest, context: Context) -> AsyncIterator[pb.Lesson]:
        async with self.store.database.read() as session:
            document = await get_document(session, request.document_id, caller().workspace)
            found = await lessons.newest(session, document, page_size(request.limit), request.with_layouts)
        for lesson in found:
            yield lesson

    async def GetContext(self, request: pb.GetContextRequest, context: Context) -> pb.Context:
        async with self.store.database.read() as session:
            document = await get_document(session, request.document_id, caller().workspace)
            return await lessons.context(session, document, await find_page(session, document, request.page), request)

    async def GetPrompt(self, request: pb.GetPromptRequest, context: Context) -> pb.Prompt:
        async with self.store.database.read() as session:
            document = await get_document(session, request.document_id, caller().workspace)
            page = await find_page(session, document, request.page)
            named = select(Reading).filter_by(page_id=page.id, id=request.reading_id or page.reading_id)
            reading = await session.scalar(named)
        shown = (await get_model(self.store.blobs, reading.blob_key, Transcript)).shown if reading else None
        if not shown:
            raise NotFound(f"Page {page.number} has no such reading by a language model, so there is no prompt.")
        return pb.Prompt(text=shown.prompt, lexicon=shown.lexicon, pages=shown.pages)


def _brief(page: pb.Page) -> pb.Page:
    page.text = ""
    page.ClearField("records")
    if page.HasField("reading"):
        page.reading.text = ""
    return page
