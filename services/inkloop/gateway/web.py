"""Serves the web app: one page for all its addresses, and the links that need the server."""

import mimetypes
from contextlib import suppress
from pathlib import Path
from typing import Annotated

from fastapi import APIRouter, Depends, Request, Response
from fastapi.responses import FileResponse, HTMLResponse, RedirectResponse

from inkloop.benchmarks import report
from inkloop.core.errors import NotAllowed, NotFound, NotSignedIn
from inkloop.gateway import sign_in
from inkloop.gateway.upstream import Upstream
from inkloop.rpc.client import Metadata
from inkloop.v1 import accounts_pb2, benchmark_pb2, export_pb2, verify_pb2

STATIC = Path(__file__).parents[1] / "web"
SCREENS = (
    "/",
    "/join",
    "/new",
    "/search",
    "/people",
    "/account",
    "/benchmarks",
    "/trash",
    "/presets",
    "/presets/{rest:path}",
    "/documents/{rest:path}",
)

mimetypes.add_type("text/javascript", ".js")  # Windows' registry can say otherwise, and modules would not load


def router(upstream: Upstream) -> APIRouter:
    routes = APIRouter(include_in_schema=False)

    async def in_workspace_of(item_id: str, metadata: Metadata) -> Metadata:
        """A link that a browser follows names no workspace, and may lead into any of the person's."""
        named = dict(metadata)
        if not named["inkloop-workspace"]:
            with suppress(NotFound, NotAllowed):  # the call that follows says so in its own words
                found = await upstream.call(accounts_pb2.FindWorkspaceRequest(id=item_id), metadata)
                named["inkloop-workspace"] = found.name
        return tuple(named.items())

    @routes.get("/signin")
    async def follow_link(request: Request, token: str = "") -> Response:
        if not token:
            return await app_page()
        try:
            session = await upstream.call(accounts_pb2.SignInRequest(token=token), ())
        except (NotSignedIn, NotAllowed):
            return RedirectResponse("/signin?link=refused", 303)
        sign_in.set_session(request, reply := RedirectResponse("/", 303), session.token)
        return reply

    @routes.get("/documents/{document_id}/exports/{export_id}")
    async def download(
        metadata: Annotated[Metadata, Depends(sign_in.signed_in)], document_id: str, export_id: str
    ) -> Response:
        metadata = await in_workspace_of(document_id, metadata)
        asked = export_pb2.GetExportRequest(document_id=document_id, export_id=export_id)
        export = await upstream.call(asked, metadata)
        if not export.url:
            raise NotFound(export.failure or "The export is still being written. Try again in a moment.")
        return RedirectResponse(export.url, 303)

    @routes.get("/benchmarks/{benchmark_id}/report")
    async def benchmark_report(
        metadata: Annotated[Metadata, Depends(sign_in.signed_in)], benchmark_id: str
    ) -> Response:
        metadata = await in_workspace_of(benchmark_id, metadata)
        benchmark = await upstream.call(benchmark_pb2.GetBenchmarkRequest(benchmark_id=benchmark_id), metadata)
        policy = "default-src 'none'; style-src 'unsafe-inline'; frame-ancestors 'none'"
        return HTMLResponse(
            report.page(benchmark), headers={"content-security-policy": policy, "cache-control": "no-store"}
        )

    @routes.get("/metrics")
    async def metrics(metadata: Annotated[Metadata, Depends(sign_in.signed_in)]) -> Response:
        found = await upstream.call(verify_pb2.GetMetricsRequest(), metadata)
        return Response(found.text, media_type="text/plain; version=0.0.4")

    for path in SCREENS:
        routes.add_api_route(path, app_page)
    return routes


async def app_page() -> Response:
    return FileResponse(STATIC / "index.html")
