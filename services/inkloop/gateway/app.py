"""The gateway's HTTP application."""

from importlib.metadata import version

from fastapi import APIRouter, FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse, PlainTextResponse
from fastapi.routing import iter_route_contexts
from fastapi.staticfiles import StaticFiles
from starlette.datastructures import MutableHeaders
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from inkloop.core.errors import InkloopError
from inkloop.gateway import rest, web
from inkloop.gateway.upstream import Upstream
from inkloop.store.folder_blobs import FolderBlobs

BODY_BYTES = 3_000_000  # the longest page text, escaped


def build(upstream: Upstream, blobs: APIRouter, storage_origin: str, folder: FolderBlobs | None) -> ASGIApp:
    return _guarded(routed(upstream, blobs, folder), _headers(storage_origin))


def routed(upstream: Upstream, blobs: APIRouter, folder: FolderBlobs | None = None) -> FastAPI:
    async def healthy() -> str:
        if folder:
            folder.check_present()
        return "ok"

    # FastAPI's own documentation pages load their scripts from another host.
    app = FastAPI(
        title="inkloop", version=version("inkloop"), openapi_url="/api/v1/openapi.json", docs_url=None, redoc_url=None
    )
    for routes in (rest.router(upstream), web.router(upstream), blobs):
        app.include_router(routes)
    for kind in (InkloopError, RequestValidationError, HTTPException, ClientDisconnect):
        app.add_exception_handler(kind, _report)
    app.add_api_route("/healthz", healthy, include_in_schema=False)
    app.mount("/static", StaticFiles(directory=web.STATIC, check_dir=False))
    return app


def _headers(storage_origin: str) -> dict[str, str]:
    """Only page images and uploads may involve another host: the S3 store, where browsers reach it directly."""
    policy = (
        "default-src 'none'; script-src 'self'; style-src 'self'; base-uri 'none'; form-action 'self'; "
        f"frame-ancestors 'none'; img-src 'self' blob: {storage_origin}; connect-src 'self' {storage_origin}"
    )
    return {
        "content-security-policy": policy.strip(),
        "x-content-type-options": "nosniff",
        "referrer-policy": "same-origin",
    }


async def _report(request: Request, error: Exception) -> Response:
    status, message, headers = 400, str(error), None
    if isinstance(error, InkloopError):
        status = error.http_status
    elif isinstance(error, HTTPException):
        status, message, headers = error.status_code, error.detail, error.headers
        if status == 405:
            headers = {"allow": _methods_at(request)}
    elif isinstance(error, RequestValidationError):
        message = "; ".join(f"{'.'.join(map(str, fault['loc']))}: {fault['msg']}" for fault in error.errors()[:5])
    if request.url.path.startswith(("/api/", "/blobs/")):
        return JSONResponse({"error": message.encode(errors="replace").decode()}, status, headers)
    return PlainTextResponse(message, status, headers)


def _methods_at(request: Request) -> str:
    """Starlette names only those of a path's first route."""
    routes = [
        route for route in iter_route_contexts(request.app.routes) if route.path_regex.match(request.scope["path"])
    ]
    return ", ".join(sorted({method for route in routes for method in route.methods or ["GET"]}))


def _guarded(app: ASGIApp, headers: dict[str, str]) -> ASGIApp:
    """Bounds every body but an upload's, and sets the security headers."""

    async def guarded(scope: Scope, receive: Receive, send: Send) -> None:
        received = 0

        async def bounded_receive() -> Message:
            nonlocal received
            message = await receive()
            received += len(message.get("body", b""))
            if received > BODY_BYTES and not scope["path"].startswith("/blobs/"):
                raise HTTPException(413, f"A request has at most {BODY_BYTES:,} bytes. Send files to a signed URL.")
            return message

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                sent = MutableHeaders(scope=message)
                sent.update({name: value for name, value in headers.items() if name not in sent})
                sent.setdefault("cache-control", "no-store" if scope["path"].startswith("/api/") else "no-cache")
            await send(message)

        await app(scope, bounded_receive, send_with_headers)

    return guarded
