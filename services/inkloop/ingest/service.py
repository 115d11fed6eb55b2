"""IngestService."""

import asyncio
import time
from collections.abc import Mapping

from sqlalchemy import select

from inkloop import documents
from inkloop.benchmarks import service
from inkloop.config import Config
from inkloop.core import limits, money, window
from inkloop.core.errors import BadInput
from inkloop.core.paging import read_token
from inkloop.core.presets.preset import DEFAULT_PRESET, LOCAL, Preset
from inkloop.core.states import Ingest, Stop
from inkloop.core.text.typed import short, short_name
from inkloop.documents import deletion, preset_versions, usage
from inkloop.documents.views import document_message
from inkloop.engines import catalogue, listing
from inkloop.ingest import uploads
from inkloop.ingest.arranging.pages import Arranging
from inkloop.ingest.encryption import Encryption
from inkloop.presets import assignment
from inkloop.presets.publishing import Library
from inkloop.rpc.access import Context, caller
from inkloop.store.lists import oldest_first
from inkloop.store.store import Change, Store, get_document, lock_workspace
from inkloop.store.tables import Charge, Document, Source
from inkloop.v1 import ingest_pb2 as pb
from inkloop.v1.ingest_pb2_grpc import IngestServiceServicer


class IngestService(IngestServiceServicer):
    def __init__(
        self, store: Store, config: Config, declared: Mapping[str, Preset], encryption: Encryption, arranging: Arranging
    ) -> None:
        self.store, self.config, self.encryption, self.arranging = store, config, encryption, arranging
        self.declared = declared

    async def CreateDocument(self, request: pb.CreateDocumentRequest, context: Context) -> pb.Document:
        document = Document(
            workspace=caller().workspace,
            request_id=short(request.request_id, "request id") or None,
            title=short_name(request.title, "title"),
            catalogue=_catalogue(request.catalogue),
            engine=request.engine or LOCAL,
            served_at=time.time(),
            budget=money.budget_micros(request.budget_usd) if request.HasField("budget_usd") else money.DEFAULT_BUDGET,
        )
        same_request = select(Document).filter_by(workspace=document.workspace, request_id=request.request_id)
        async with self.store.database.write() as session:
            if earlier := await session.scalar(same_request):  # whatever has become of its preset or engine since
                return await document_message(session, earlier)
            if request.benchmark_id:
                benchmark = await service.find(session, request.benchmark_id)
                document.benchmark_id, document.replays = benchmark.id, benchmark.replays
        (await self._choose(request.preset or DEFAULT_PRESET, 0, document.engine)).give_to(document)
        async with self.store.database.write() as session:
            await lock_workspace(session, document.workspace)  # so that two calls with one request id take turns
            if earlier := await session.scalar(same_request):
                return await document_message(session, earlier)
            if request.like:  # locked, so that it is not deleted before this one is known to depend on it
                teacher = await get_document(session, request.like, document.workspace, lock=True)
                document.like_id, document.like_generation, document.generation = teacher.id, teacher.generation, 1
            session.add(document)
            await session.flush()
            return await document_message(session, document)

    async def AddFiles(self, request: pb.AddFilesRequest, context: Context) -> pb.AddFilesResponse:
        async with documents.change(self.store, request.document_id, caller().workspace) as change:
            keys = await uploads.add_files(change, request.files, self.encryption, start_over=request.start_over)
        urls = {name: self.store.blobs.signed_url("PUT", key) for name, key in keys.items()}
        return pb.AddFilesResponse(uploads=[pb.Upload(name=name, url=url) for name, url in urls.items()])

    async def StartIngest(self, request: pb.StartIngestRequest, context: Context) -> pb.Document:
        async with documents.change(self.store, request.document_id, caller().workspace) as change:
            await uploads.start_ingest(change, caller().name, request.transcriptions, keep_order=request.keep_order)
        return await self._document(request.document_id)

    async def ListLeftOut(self, request: pb.ListLeftOutRequest, context: Context) -> pb.ListLeftOutResponse:
        start, size = int(read_token(request.page_token or "0")), limits.LIST_ITEMS
        async with self.store.database.read() as session:
            document = await get_document(session, request.document_id, caller().workspace)
            left_out = select(Source).where(Source.document_id == document.id, Source.left_out != "")
            in_order = left_out.order_by(Source.batch, Source.name, Source.id)
            found = await session.scalars(in_order.offset(start).limit(size))
        return pb.ListLeftOutResponse(
            files=[pb.LeftOut(name=source.name, reason=source.left_out) for source in found],
            next_page_token=str(start + size) if document.left_out > start + size else "",
        )

    async def RotatePage(self, request: pb.RotatePageRequest, context: Context) -> pb.Document:
        await self.arranging.rotate(request, caller().workspace)
        return await self._document(request.document_id)

    async def SplitPage(self, request: pb.SplitPageRequest, context: Context) -> pb.Document:
        await self.arranging.split(request, caller().workspace, caller().name)
        return await self._document(request.document_id)

    async def MovePages(self, request: pb.MovePagesRequest, context: Context) -> pb.Document:
        await self.arranging.move(request, caller().workspace)
        return await self._document(request.document_id)

    async def GetDocument(self, request: pb.GetDocumentRequest, context: Context) -> pb.Document:
        return await self._document(request.document_id)

    async def ListDocuments(self, request: pb.ListDocumentsRequest, context: Context) -> pb.ListDocumentsResponse:
        async with self.store.database.read() as session:
            ours = Document.workspace == caller().workspace, ~Document.deleted, Document.benchmark_id.is_(None)
            found, token = await oldest_first(session, Document, request, *ours)
            documents = [await document_message(session, document) for document in found]
        return pb.ListDocumentsResponse(documents=documents, next_page_token=token)

    async def UpdateDocument(self, request: pb.UpdateDocumentRequest, context: Context) -> pb.Document:
        async with documents.change(self.store, request.document_id, caller().workspace) as change:
            if request.HasField("title"):
                change.document.title = short_name(request.title, "title")
            if request.HasField("catalogue"):
                change.document.catalogue = _catalogue(request.catalogue)
            if request.HasField("require_approval"):
                change.document.require_approval = request.require_approval
        return await self._document(request.document_id)

    async def PauseDocument(self, request: pb.PauseDocumentRequest, context: Context) -> pb.Document:
        async with documents.change(self.store, request.document_id, caller().workspace) as change:
            change.document.stop = Stop.PAUSED
        return await self._document(request.document_id)

    async def ResumeDocument(self, request: pb.ResumeDocumentRequest, context: Context) -> pb.Document:
        async with documents.change(self.store, request.document_id, caller().workspace) as change:
            _go_on(change)
        return await self._document(request.document_id)

    async def SetBudget(self, request: pb.SetBudgetRequest, context: Context) -> pb.Document:
        if not request.HasField("budget_usd"):
            raise BadInput("Give the new budget as `budget_usd`.")
        async with documents.change(self.store, request.document_id, caller().workspace) as change:
            earlier, change.document.budget = change.document.budget, money.budget_micros(request.budget_usd)
            if change.document.stop == Stop.BUDGET and change.document.budget > earlier:
                _go_on(change)
        return await self._document(request.document_id)

    async def SetPace(self, request: pb.SetPaceRequest, context: Context) -> pb.Document:
        pins = {field.name: value for field, value in request.ListFields() if field.name != "document_id"}
        maximum = window.pace(window.Pinned(**pins), [], []).max_concurrency
        async with documents.change(self.store, request.document_id, caller().workspace) as change:
            change.document.pinned_pace, change.document.max_concurrency = pins, maximum
            change.document.warm_until = time.time() + window.ACTIVE_SECONDS
            change.queues_to_wake.add("transcribe")
        return await self._document(request.document_id)

    async def DeleteDocument(self, request: pb.DeleteDocumentRequest, context: Context) -> pb.DeleteDocumentResponse:
        await deletion.delete_document(self.store, request.document_id, caller().workspace)
        return pb.DeleteDocumentResponse()

    async def SetPreset(self, request: pb.SetPresetRequest, context: Context) -> pb.Document:
        before = await self._document(request.document_id)
        choice = await self._choose(request.preset or before.preset, request.version, before.engine)
        async with documents.change(self.store, request.document_id, caller().workspace) as change:
            if change.document.preset_id != choice.version_id:
                choice.give_to(change.document)
                change.document.generation += 1  # its readings are stale
        return await self._document(request.document_id)

    async def GetUsage(self, request: pb.GetUsageRequest, context: Context) -> pb.Usage:
        async with self.store.database.read() as session:
            return await usage.of_document(
                session, await get_document(session, request.document_id, caller().workspace)
            )

    async def ListCharges(self, request: pb.ListChargesRequest, context: Context) -> pb.ListChargesResponse:
        async with self.store.database.read() as session:
            document = await get_document(session, request.document_id, caller().workspace)
            found, token = await oldest_first(session, Charge, request, Charge.document_id == document.id)
        return pb.ListChargesResponse(charges=map(usage.charge_message, found), next_page_token=token)

    async def ListEngines(self, request: pb.ListEnginesRequest, context: Context) -> pb.ListEnginesResponse:
        names = request.names[: limits.LIST_ITEMS] or [LOCAL, *sorted(self.config.engines)]
        found = await asyncio.gather(*(listing.describe(self.config, name, check=request.check) for name in names))
        hosted = (
            [] if request.names else [listing.hosted(self.config, name) for name in catalogue.hosted_names(self.config)]
        )
        return pb.ListEnginesResponse(engines=[*found, *hosted])

    async def _document(self, document_id: str) -> pb.Document:
        async with self.store.database.read() as session:
            return await document_message(session, await get_document(session, document_id, caller().workspace))

    async def _choose(self, name: str, number: int, engine: str) -> assignment.Assignment:
        async with self.store.database.write() as session:
            version = await (await Library.open(session, caller().workspace, self.declared)).named(name, number)
            workflow = await preset_versions.workflow_of(session, version, version.hash, engine)
        return await assignment.checked(self.config, version.id, workflow, engine)


def _catalogue(given: pb.Catalogue) -> dict[str, str]:
    return {field.name: short(value, field.name) for field, value in given.ListFields()}


def _go_on(change: Change) -> None:
    change.document.stop = None
    if change.document.ingest != Ingest.FAILED:
        change.document.reason = ""
    change.queues_to_wake.add("transcribe")
