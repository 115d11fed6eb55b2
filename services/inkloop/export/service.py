"""ExportService."""

from sqlalchemy import select
from sqlalchemy.ext.asyncio import AsyncSession

from inkloop import documents
from inkloop.core import formats
from inkloop.core.errors import NotAllowed, NotFound, WrongState
from inkloop.core.states import VERIFIED, Ingest
from inkloop.core.text.typed import plain_line, short
from inkloop.rpc.access import Context, caller
from inkloop.rpc.calls.call import MANAGERS
from inkloop.runtime import safe_http
from inkloop.runtime.encryption import Encryption
from inkloop.store.store import Store, get_document
from inkloop.store.tables import Document, Export, Page
from inkloop.tasks import tasks
from inkloop.tasks.tasks import Priority
from inkloop.v1 import export_pb2 as pb
from inkloop.v1.export_pb2_grpc import ExportServiceServicer


class ExportService(ExportServiceServicer):
    def __init__(self, store: Store, encryption: Encryption) -> None:
        self.store, self.encryption = store, encryption

    async def CreateExport(self, request: pb.CreateExportRequest, context: Context) -> pb.Export:
        name, request_id = formats.checked(request.format), short(request.request_id, "request id")
        if request.keep or request.destination_url:
            if caller().role not in MANAGERS:
                raise NotAllowed("Only an owner may keep an export or send it elsewhere. Ask one.")
            if request.destination_url:
                safe_http.check_url(request.destination_url)
        async with documents.change(self.store, request.document_id, caller().workspace) as change:
            session, document = change.session, change.document
            if document.ingest in (Ingest.DRAFT, Ingest.RUNNING):
                raise WrongState("The document is not yet split into pages. Wait for that: `inkloop status --wait`.")
            export = await session.scalar(select(Export).filter_by(document_id=document.id, request_id=request_id))
            if export is None:
                await _check_has_pages(session, document, request.verified_only)
                export = Export(document_id=document.id, format=name, request_id=request_id or None)
                export.verified_only, export.series = request.verified_only, short(request.series, "series") or None
                export.keep, export.destination_url = request.keep, self.encryption.encrypt(request.destination_url)
                session.add(export)
                await session.flush()
                tasks.add(change, "export", Priority.AWAITED, subject=export.id)
        return self._message(document, export)

    async def GetExport(self, request: pb.GetExportRequest, context: Context) -> pb.Export:
        async with self.store.database.read() as session:
            document = await get_document(session, request.document_id, caller().workspace)
            export = await session.scalar(select(Export).filter_by(document_id=document.id, id=request.export_id))
        if export is None:
            raise NotFound("There is no such export, or it has expired. Export the document again.")
        return self._message(document, export)

    def _message(self, document: Document, export: Export) -> pb.Export:
        name = f"{plain_line(document.title)[:100]}.{formats.ENDINGS[export.format]}"
        return pb.Export(
            id=export.id,
            document_id=export.document_id,
            format=export.format,
            state="done" if export.blob_key else "failed" if export.failure else "running",
            url=self.store.blobs.signed_url("GET", export.blob_key, name) if export.blob_key else "",
            failure="" if export.blob_key else export.failure,
            warning=export.failure if export.blob_key else "",  # then only some of its pages failed
            pages_written=export.pages_written,
            verified_only=export.verified_only,
        )


async def _check_has_pages(session: AsyncSession, document: Document, verified_only: bool) -> None:
    if not document.pages:
        raise WrongState("The document has no pages to export. Add some.")
    verified = select(Page.id).where(Page.document_id == document.id, Page.verdict.in_(VERIFIED)).limit(1)
    if verified_only and await session.scalar(verified) is None:
        raise WrongState("No page of the document is verified yet. Verify one, or export all pages.")
