"""The calls of IngestService that show, steer and delete a document. `ingest` adds those that take files in."""

import re
import time

from sqlalchemy import or_

from inkloop.core import money, window
from inkloop.core.errors import BadInput
from inkloop.core.paging import page_size, read_token
from inkloop.core.states import Ingest, Stop
from inkloop.core.text.typed import short, short_name
from inkloop.documents import changes, deletion, trash, usage
from inkloop.documents.views import document_message, document_messages
from inkloop.rpc.access import Context, caller
from inkloop.store.lists import by_age
from inkloop.store.store import Change, Store, get_document
from inkloop.store.tables import Charge, Document
from inkloop.v1 import ingest_pb2 as pb
from inkloop.v1.ingest_pb2_grpc import IngestServiceServicer


class DocumentCalls(IngestServiceServicer):
    store: Store

    async def GetDocument(self, request: pb.GetDocumentRequest, context: Context) -> pb.Document:
        return await self._document(request.document_id)

    async def ListDocuments(self, request: pb.ListDocumentsRequest, context: Context) -> pb.ListDocumentsResponse:
        ours = [Document.workspace == caller().workspace, ~Document.is_gone, Document.benchmark_id.is_(None)]
        if wanted := short(request.containing.strip(), "filter"):
            texts = (
                Document.title,
                *(Document.catalogue[field.name].as_string() for field in pb.Catalogue.DESCRIPTOR.fields),
            )
            ours.append(or_(*(text.regexp_match(_in_any_case(wanted)) for text in texts)))
        async with self.store.database.read() as session:
            found, token = await by_age(session, Document, request, *ours, newest_first=request.newest_first)
            return pb.ListDocumentsResponse(documents=await document_messages(session, found), next_page_token=token)

    async def UpdateDocument(self, request: pb.UpdateDocumentRequest, context: Context) -> pb.Document:
        async with changes.change(self.store, request.document_id, caller().workspace) as change:
            if request.HasField("title"):
                change.document.title = short_name(request.title, "title")
            if request.HasField("catalogue"):
                change.document.catalogue = checked_catalogue(request.catalogue)
            if request.HasField("require_approval"):
                change.document.require_approval = request.require_approval
        return await self._document(request.document_id)

    async def PauseDocument(self, request: pb.PauseDocumentRequest, context: Context) -> pb.Document:
        async with changes.change(self.store, request.document_id, caller().workspace) as change:
            change.document.stop = Stop.PAUSED
        return await self._document(request.document_id)

    async def ResumeDocument(self, request: pb.ResumeDocumentRequest, context: Context) -> pb.Document:
        async with changes.change(self.store, request.document_id, caller().workspace) as change:
            _go_on(change)
        return await self._document(request.document_id)

    async def SetBudget(self, request: pb.SetBudgetRequest, context: Context) -> pb.Document:
        if not request.HasField("budget_usd"):
            raise BadInput("Give the new budget as `budget_usd`.")
        async with changes.change(self.store, request.document_id, caller().workspace) as change:
            earlier, change.document.budget = change.document.budget, money.budget_micros(request.budget_usd)
            if change.document.stop == Stop.BUDGET and change.document.budget > earlier:
                _go_on(change)
        return await self._document(request.document_id)

    async def SetPace(self, request: pb.SetPaceRequest, context: Context) -> pb.Document:
        pins = {field.name: value for field, value in request.ListFields() if field.name != "document_id"}
        maximum = window.pace(window.Pinned(**pins), [], []).max_concurrency
        async with changes.change(self.store, request.document_id, caller().workspace) as change:
            change.document.pinned_pace, change.document.max_concurrency = pins, maximum
            change.document.warm_until = time.time() + window.ACTIVE_SECONDS
            change.queues_to_wake.add("transcribe")
        return await self._document(request.document_id)

    async def DeleteDocument(self, request: pb.DeleteDocumentRequest, context: Context) -> pb.DeleteDocumentResponse:
        workspace = caller().workspace
        async with self.store.database.read() as session:
            document = await session.get(Document, request.document_id)
            if not (request.forever and document and document.is_in_trash and document.workspace == workspace):
                document = await get_document(session, request.document_id, workspace)
        with self.store.database.drawing_on_reserve():
            if request.forever or document.benchmark_id or not document.pages:
                await deletion.delete_forever(self.store, document.id)
                return pb.DeleteDocumentResponse()
            await trash.throw_away(self.store, document.id, workspace, caller().name)
            return pb.DeleteDocumentResponse(in_trash=True)

    async def ListTrash(self, request: pb.ListTrashRequest, context: Context) -> pb.ListTrashResponse:
        size, start = page_size(request.page_size), int(read_token(request.page_token or "0"))
        async with self.store.database.read() as session:
            found = (await session.execute(trash.contents(caller().workspace).offset(start).limit(size + 1))).all()
            items = await trash.messages(session, found[:size])
        return pb.ListTrashResponse(items=items, next_page_token=str(start + size) if len(found) > size else "")

    async def RestoreFromTrash(self, request: pb.RestoreFromTrashRequest, context: Context) -> pb.Document:
        async with self.store.database.read() as session:
            item = await trash.find(session, caller().workspace, request.item_id)
        await trash.restore(self.store, item, caller().name)
        return await self._document(item.document_id)

    async def EmptyTrash(self, request: pb.EmptyTrashRequest, context: Context) -> pb.EmptyTrashResponse:
        async with self.store.database.read() as session:
            if request.item_id:
                items = [await trash.find(session, caller().workspace, request.item_id)]
            else:
                items = list(await session.execute(trash.contents(caller().workspace)))
        with self.store.database.drawing_on_reserve():
            await trash.empty(self.store, items)
        pages = sum(item.page_id is not None for item in items)
        return pb.EmptyTrashResponse(documents=len(items) - pages, pages=pages)

    async def GetUsage(self, request: pb.GetUsageRequest, context: Context) -> pb.Usage:
        async with self.store.database.read() as session:
            return await usage.of_document(
                session, await get_document(session, request.document_id, caller().workspace)
            )

    async def ListCharges(self, request: pb.ListChargesRequest, context: Context) -> pb.ListChargesResponse:
        async with self.store.database.read() as session:
            document = await get_document(session, request.document_id, caller().workspace)
            found, token = await by_age(session, Charge, request, Charge.document_id == document.id)
        return pb.ListChargesResponse(charges=map(usage.charge_message, found), next_page_token=token)

    async def _document(self, document_id: str) -> pb.Document:
        async with self.store.database.read() as session:
            return await document_message(session, await get_document(session, document_id, caller().workspace))


def checked_catalogue(given: pb.Catalogue) -> dict[str, str]:
    return {field.name: short(value, field.name) for field, value in given.ListFields()}


def _go_on(change: Change) -> None:
    change.document.stop = None
    if change.document.ingest != Ingest.FAILED:
        change.document.reason = ""
    change.queues_to_wake.add("transcribe")


def _in_any_case(text: str) -> str:
    """A pattern, since SQLite, and PostgreSQL in some locales, know the cases of ASCII letters only."""
    return "".join(f"({re.escape(letter.lower())}|{re.escape(letter.upper())})" for letter in text)
