"""The web pages: sign in, choose a document, verify a page."""

from typing import Annotated
from urllib.parse import quote

from fastapi import APIRouter, Depends, Form, Request, Response
from fastapi.responses import RedirectResponse
from fastapi.templating import Jinja2Templates
from jinja2 import Environment, PackageLoader

from inkloop.core.errors import Conflict, NotFound, NotSignedIn
from inkloop.gateway.sign_in import COOKIE, signed_in
from inkloop.gateway.upstream import Upstream
from inkloop.rpc.client import Metadata
from inkloop.v1 import export_pb2, ingest_pb2, verify_pb2

SignedIn = Annotated[Metadata, Depends(signed_in)]
Field = Annotated[str, Form()]

templates = Jinja2Templates(env=Environment(loader=PackageLoader("inkloop.gateway"), autoescape=True))


def router(upstream: Upstream) -> APIRouter:
    routes = APIRouter(include_in_schema=False)

    @routes.get("/signin")
    async def sign_in(request: Request, token: str = "", then: str = "") -> Response:
        await upstream.identify(token, "")
        reply = RedirectResponse(then if then.startswith("/documents/") else "/", 303)
        reply.set_cookie(COOKIE, token, httponly=True, samesite="lax", secure=request.url.scheme == "https")
        return reply

    @routes.get("/")
    async def documents(request: Request, metadata: SignedIn, after: str = "") -> Response:
        listed = await upstream.call(ingest_pb2.ListDocumentsRequest(page_token=after), metadata)
        return templates.TemplateResponse(request, "documents.html", {"listed": listed})

    @routes.get("/documents/{document_id}")
    async def verify(request: Request, metadata: SignedIn, document_id: str, page: str = "") -> Response:
        document = await upstream.call(ingest_pb2.GetDocumentRequest(document_id=document_id), metadata)
        try:
            shown = await upstream.call(verify_pb2.OpenPageRequest(document_id=document_id, page=page), metadata)
        except NotFound as error:
            return templates.TemplateResponse(request, "message.html", {"message": error})
        return templates.TemplateResponse(request, "page.html", {"document": document, "page": shown})

    @routes.post("/documents/{document_id}")
    async def decide(
        request: Request,
        metadata: SignedIn,
        document_id: str,
        page: Field,
        revision: Annotated[int, Form(ge=0, lt=2**31)],
        action: Field,
        reading: Field = "",
        text: Field = "",
    ) -> Response:
        decision = (
            verify_pb2.SkipPageRequest()
            if action == "skip"
            else verify_pb2.ConfirmPageRequest(text=text, reading_id=reading)
        )
        decision.document_id, decision.page, decision.base_revision = document_id, page, revision
        try:
            await upstream.call(decision, metadata)
        except Conflict as error:
            return templates.TemplateResponse(request, "message.html", {"message": error, "typed": text}, 409)
        return RedirectResponse(f"/documents/{quote(document_id)}", 303)

    @routes.get("/documents/{document_id}/exports/{export_id}")
    async def download(metadata: SignedIn, document_id: str, export_id: str) -> Response:
        request = export_pb2.GetExportRequest(document_id=document_id, export_id=export_id)
        export = await upstream.call(request, metadata)
        if not export.url:
            raise NotFound(export.failure or "The export is still being written. Try again in a moment.")
        return RedirectResponse(export.url, 303)

    return routes


def error_page(request: Request, error: Exception, status: int) -> Response:
    values = {"message": error, "ask_for_token": isinstance(error, NotSignedIn)}
    return templates.TemplateResponse(request, "message.html", values, status)
