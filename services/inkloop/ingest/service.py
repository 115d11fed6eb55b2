"""IngestService."""

import time

from sqlalchemy import select, tuple_

from inkloop.config import Config
from inkloop.core import money, window
from inkloop.core import presets as preset_rules
from inkloop.core.errors import BadInput, NotFound, WrongState
from inkloop.core.paging import page_size, read_token
from inkloop.core.presets import DEFAULT_ENGINE, DEFAULT_PRESET
from inkloop.core.states import Stop
from inkloop.core.text import short, short_name
from inkloop.ingest import declared, deletion, uploads
from inkloop.rpc.access import Context, caller
from inkloop.store import presets, schedule
from inkloop.store.store import Store, get_document
from inkloop.store.tables import Document, PresetVersion
from inkloop.store.views import document_message
from inkloop.v1 import ingest_pb2 as pb
from inkloop.v1.ingest_pb2_grpc import IngestServiceServicer


class IngestService(IngestServiceServicer):
    def __init__(self, store: Store, config: Config) -> None:
        self.store, self.config = store, config
        self.declared = declared.load(config)

    async def CreateDocument(self, request: pb.CreateDocumentRequest, context: Context) -> pb.Document:
        document = Document(
            workspace=caller().workspace,
            request_id=short(request.request_id, "request id") or None,
            title=short_name(request.title, "title"),
            catalogue={field.name: short(value, field.name) for field, value in request.catalogue.ListFields()},
            engine=request.engine or DEFAULT_ENGINE,
            budget=money.budget_micros(request.budget_usd) if request.HasField("budget_usd") else money.DEFAULT_BUDGET,
        )
        async with self.store.database.write() as session:
            # This locks the workspace, so two calls with one request id take turns.
            version = await presets.named(session, document.workspace, request.preset or DEFAULT_PRESET, self.declared)
            same_request = select(Document).filter_by(workspace=document.workspace, request_id=request.request_id)
            if earlier := await session.scalar(same_request):
                return await document_message(session, earlier)
            self._check_engines({document.engine} | presets.checked(version.canonical, version.hash).engines())
            document.preset_id, document.preset_hash = version.id, version.hash
            session.add(document)
            await session.flush()
            return await document_message(session, document)

    async def AddFiles(self, request: pb.AddFilesRequest, context: Context) -> pb.AddFilesResponse:
        async with self.store.change(request.document_id, caller().workspace) as change:
            keys = await uploads.add_files(change, request.files)
        urls = {name: self.store.blobs.signed_url("PUT", key) for name, key in keys.items()}
        return pb.AddFilesResponse(uploads=[pb.Upload(name=name, url=url) for name, url in urls.items()])

    async def StartIngest(self, request: pb.StartIngestRequest, context: Context) -> pb.Document:
        async with self.store.change(request.document_id, caller().workspace) as change:
            await uploads.start_ingest(change, keep_order=request.keep_order)
            return await document_message(change.session, change.document)

    async def GetDocument(self, request: pb.GetDocumentRequest, context: Context) -> pb.Document:
        async with self.store.database.read() as session:
            return await document_message(session, await get_document(session, request.document_id, caller().workspace))

    async def ListDocuments(self, request: pb.ListDocumentsRequest, context: Context) -> pb.ListDocumentsResponse:
        size, order = page_size(request.page_size), (Document.created_at, Document.id)
        query = select(Document).where(Document.workspace == caller().workspace, ~Document.deleted)
        if request.page_token:
            created_at, _, last_id = request.page_token.partition("_")
            query = query.where(tuple_(*order) > (read_token(created_at), last_id))
        async with self.store.database.read() as session:
            found = (await session.scalars(query.order_by(*order).limit(size + 1))).all()
            return pb.ListDocumentsResponse(
                documents=[await document_message(session, document) for document in found[:size]],
                next_page_token=f"{found[size - 1].created_at!r}_{found[size - 1].id}" if len(found) > size else "",
            )

    async def PauseDocument(self, request: pb.PauseDocumentRequest, context: Context) -> pb.Document:
        async with self.store.change(request.document_id, caller().workspace) as change:
            change.document.stop = Stop.PAUSED
            return await document_message(change.session, change.document)

    async def ResumeDocument(self, request: pb.ResumeDocumentRequest, context: Context) -> pb.Document:
        async with self.store.change(request.document_id, caller().workspace) as change:
            change.document.stop = None
            change.queues_to_wake.add("transcribe")
            return await document_message(change.session, change.document)

    async def SetBudget(self, request: pb.SetBudgetRequest, context: Context) -> pb.Document:
        if not request.HasField("budget_usd"):
            raise BadInput("Give the new budget as `budget_usd`.")
        async with self.store.change(request.document_id, caller().workspace) as change:
            change.document.budget = money.budget_micros(request.budget_usd)
            return await document_message(change.session, change.document)

    async def SetPace(self, request: pb.SetPaceRequest, context: Context) -> pb.Document:
        pins = {field.name: value for field, value in request.ListFields() if field.name != "document_id"}
        maximum = window.pace(window.Pinned(**pins), [], []).max_concurrency
        async with self.store.change(request.document_id, caller().workspace) as change:
            change.document.pinned_pace, change.document.max_concurrency = pins, maximum
            change.document.warm_until = time.time() + window.ACTIVE_SECONDS
            change.queues_to_wake.add("transcribe")
            await schedule.advance(change)
            return await document_message(change.session, change.document)

    async def DeleteDocument(self, request: pb.DeleteDocumentRequest, context: Context) -> pb.DeleteDocumentResponse:
        await deletion.delete_document(self.store, request.document_id, caller().workspace)
        return pb.DeleteDocumentResponse()

    async def ApplyPreset(self, request: pb.ApplyPresetRequest, context: Context) -> pb.PresetVersion:
        preset = preset_rules.parse(request.yaml)
        if preset.name in self.declared:
            raise WrongState(f"The server's configuration declares {preset.name!r}. Change it there, or rename yours.")
        self._check_engines(preset.engines())
        async with self.store.database.write() as session:
            current = (await presets.newest(session, caller().workspace, self.declared)).get(preset.name)
            version = presets.next_version(caller().workspace, preset, current)
            if not request.dry_run:
                session.add(version)
        return _preset_message(version)

    async def ListPresets(self, request: pb.ListPresetsRequest, context: Context) -> pb.ListPresetsResponse:
        async with self.store.database.write() as session:
            versions = await presets.newest(session, caller().workspace, self.declared)
        return pb.ListPresetsResponse(presets=[_preset_message(versions[name]) for name in sorted(versions)])

    def _check_engines(self, names: set[str]) -> None:
        known = self.config.engine_names()
        for name in names - known:
            raise NotFound(f"There is no engine {name[:63]!r}. Choose from: {', '.join(sorted(known))}.")


def _preset_message(version: PresetVersion) -> pb.PresetVersion:
    description = presets.checked(version.canonical, version.hash).description
    return pb.PresetVersion(name=version.name, version=version.number, hash=version.hash, description=description)
