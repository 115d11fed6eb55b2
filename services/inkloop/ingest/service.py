"""IngestService: the calls that make a document, take its files in and arrange its pages."""

import asyncio
import time
from collections.abc import Mapping

from sqlalchemy import select

from inkloop import documents
from inkloop.benchmarks import service
from inkloop.config import Config
from inkloop.core import limits, money
from inkloop.core.errors import BadInput
from inkloop.core.paging import read_token
from inkloop.core.presets.preset import DEFAULT_PRESET, LOCAL, Preset
from inkloop.core.text.typed import short, short_name
from inkloop.documents import hands, preset_versions, record_fields, removed_pages
from inkloop.documents.pages import find_page
from inkloop.documents.service import DocumentCalls, checked_catalogue
from inkloop.documents.views import document_message
from inkloop.engines import catalogue, listing
from inkloop.ingest import duplicates, retrying, uploads
from inkloop.ingest.arranging.pages import Arranging
from inkloop.presets import assignment
from inkloop.presets.publishing import Library
from inkloop.rpc.access import Context, caller
from inkloop.runtime.encryption import Encryption
from inkloop.store.store import Store, get_document, lock_workspace
from inkloop.store.tables import Document, Source
from inkloop.v1 import ingest_pb2 as pb


class IngestService(DocumentCalls):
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
            catalogue=checked_catalogue(request.catalogue),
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
        sizes = {file.name: file.size for file in request.files}
        urls = {name: self.store.blobs.signed_url("PUT", key, size=sizes[name]) for name, key in keys.items()}
        return pb.AddFilesResponse(uploads=[pb.Upload(name=name, url=url) for name, url in urls.items()])

    async def StartIngest(self, request: pb.StartIngestRequest, context: Context) -> pb.Document:
        async with documents.change(self.store, request.document_id, caller().workspace) as change:
            await uploads.start_ingest(change, request, caller().name)
        return await self._document(request.document_id)

    async def RetryFiles(self, request: pb.RetryFilesRequest, context: Context) -> pb.Document:
        async with documents.change(self.store, request.document_id, caller().workspace) as change:
            await retrying.retry(change, request.password, self.encryption, caller().name)
        return await self._document(request.document_id)

    async def ListLeftOut(self, request: pb.ListLeftOutRequest, context: Context) -> pb.ListLeftOutResponse:
        start, size = int(read_token(request.page_token or "0")), limits.LIST_ITEMS
        async with self.store.database.read() as session:
            document = await get_document(session, request.document_id, caller().workspace)
            left_out = select(Source).where(Source.document_id == document.id, Source.left_out != "")
            left_out = left_out.filter_by(batch=document.batches - 1) if request.last_ingest else left_out
            in_order = left_out.order_by(Source.batch, Source.name, Source.id)
            found = (await session.scalars(in_order.offset(start).limit(size + 1))).all()
        return pb.ListLeftOutResponse(
            files=[pb.LeftOut(name=source.name, reason=source.left_out) for source in found[:size]],
            next_page_token=str(start + size) if len(found) > size else "",
        )

    async def ListDuplicates(self, request: pb.ListDuplicatesRequest, context: Context) -> pb.ListDuplicatesResponse:
        async with self.store.database.read() as session:
            document = await get_document(session, request.document_id, caller().workspace)
            return await duplicates.listed(session, document, int(read_token(request.page_token or "0")))

    async def RotatePage(self, request: pb.RotatePageRequest, context: Context) -> pb.Document:
        await self.arranging.rotate(request, caller().workspace)
        return await self._document(request.document_id)

    async def SplitPage(self, request: pb.SplitPageRequest, context: Context) -> pb.Document:
        await self.arranging.split(request, caller().workspace, caller().name)
        return await self._document(request.document_id)

    async def UndoSplit(self, request: pb.UndoSplitRequest, context: Context) -> pb.Document:
        await self.arranging.undo_split(request, caller().workspace, caller().name)
        return await self._document(request.document_id)

    async def MovePages(self, request: pb.MovePagesRequest, context: Context) -> pb.Document:
        await self.arranging.move(request, caller().workspace)
        return await self._document(request.document_id)

    async def RemovePages(self, request: pb.RemovePagesRequest, context: Context) -> pb.Document:
        if not 0 < len(request.pages) <= limits.LIST_ITEMS:
            raise BadInput(f"Name 1 to {limits.LIST_ITEMS} pages to remove.")
        async with documents.change(self.store, request.document_id, caller().workspace) as change:
            pages = {await find_page(change.session, change.document, page) for page in request.pages}
            await removed_pages.remove(change, list(pages), caller().name)
        return await self._document(request.document_id)

    async def FindSources(self, request: pb.FindSourcesRequest, context: Context) -> pb.FindSourcesResponse:
        async with self.store.database.read() as session:
            document = await get_document(session, request.document_id, caller().workspace)
            names = select(Source.name).filter_by(document_id=document.id, size=request.size)
            return pb.FindSourcesResponse(names=await session.scalars(names.limit(10_000)))

    async def SetPreset(self, request: pb.SetPresetRequest, context: Context) -> pb.Document:
        before = await self._document(request.document_id)
        choice = await self._choose(request.preset or before.preset, request.version, before.engine)
        async with documents.change(self.store, request.document_id, caller().workspace) as change:
            await record_fields.carry_over(change, choice.workflow.preset, dict(request.renamed_fields))
            if change.document.preset_id != choice.version_id:
                choice.give_to(change.document)
                hands.outdate(change)
        return await self._document(request.document_id)

    async def ListEngines(self, request: pb.ListEnginesRequest, context: Context) -> pb.ListEnginesResponse:
        names = request.names[: limits.LIST_ITEMS] or [LOCAL, *sorted(self.config.engines)]
        found = await asyncio.gather(*(listing.describe(self.config, name, check=request.check) for name in names))
        hosted = (
            [] if request.names else [listing.hosted(self.config, name) for name in catalogue.hosted_names(self.config)]
        )
        return pb.ListEnginesResponse(engines=[*found, *hosted])

    async def _choose(self, name: str, number: int, engine: str) -> assignment.Assignment:
        async with Library.reading(self.store.database, caller().workspace, self.declared) as library:
            version = await library.named(name, number)
            workflow = await preset_versions.workflow_of(library.session, version, version.hash, engine)
        return await assignment.checked(self.config, version.id, workflow, engine)
