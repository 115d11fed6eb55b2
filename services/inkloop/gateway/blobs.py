"""Signed URLs that lead to the gateway. Bytes pass through a chunk at a time."""

import re
from collections.abc import AsyncIterator
from urllib.parse import quote

import httpx2
from fastapi import APIRouter, Request, Response
from fastapi.responses import FileResponse, StreamingResponse
from starlette.background import BackgroundTask

from inkloop.config import S3
from inkloop.core import files, limits
from inkloop.core.errors import NotAllowed, NotFound, TooLarge, Unavailable
from inkloop.store.folder_blobs import FolderBlobs

KEY = re.compile(r"(\w[\w.-]{0,200}/){0,8}\w[\w.-]{0,200}", re.ASCII)  # nothing that could leave the bucket
KEEP = {"cache-control": f"private, max-age={limits.LINK_SECONDS}"}


def folder_router(blobs: FolderBlobs) -> APIRouter:
    routes = APIRouter(include_in_schema=False)

    @routes.get("/blobs/{key:path}")
    async def download(key: str, expires: int = 0, signature: str = "") -> Response:
        blobs.check_signature("GET", key, expires, signature)
        if await blobs.size(key) is None:
            raise NotFound("This file has been deleted.")
        return FileResponse(blobs.root / key, headers=KEEP)

    @routes.put("/blobs/{key:path}")
    async def upload(
        request: Request, key: str, expires: int = 0, signature: str = "", size: int | None = None
    ) -> Response:
        blobs.check_signature("PUT", key, expires, signature, size)
        await blobs.receive(key, _bounded(request, size))
        return Response()

    return routes


def s3_router(s3: S3, client: httpx2.AsyncClient) -> APIRouter:
    """The store checks the signature, which covers `size`, so the gateway needs no key."""
    routes = APIRouter(include_in_schema=False)

    @routes.api_route("/blobs/{key:path}", methods=["GET", "PUT"])
    async def relay(request: Request, key: str, size: int | None = None) -> Response:
        if "X-Amz-Signature" not in request.query_params or not KEY.fullmatch(key):
            raise NotAllowed("This link is wrong or has expired. Ask for a new one.")
        outgoing = client.build_request(
            request.method,
            httpx2.URL(s3.url, path=f"/{s3.bucket}/{key}", query=quote(request.scope["query_string"], "%&=+").encode()),
            headers={name: request.headers[name] for name in ("content-length", "range") if name in request.headers},
            content=_bounded(request, size) if request.method == "PUT" else None,
        )
        try:
            reply = await client.send(outgoing, stream=True)
        except httpx2.TransportError:
            raise Unavailable("The S3 store does not answer. Try again in a moment.") from None
        passed = ("content-type", "content-length", "content-range", "content-encoding", "etag")
        headers = {name: reply.headers[name] for name in passed if name in reply.headers}
        headers |= KEEP if reply.is_success else {}
        return StreamingResponse(reply.aiter_raw(), reply.status_code, headers, background=BackgroundTask(reply.aclose))

    return routes


def _bounded(request: Request, announced: int | None) -> AsyncIterator[bytes]:
    def check(size: int) -> None:
        files.check_size("The upload", size)
        if announced is not None and size > announced:
            raise TooLarge(f"The upload has more than the {announced:,} bytes that were announced. Add the file again.")

    check(int(request.headers.get("content-length", 0)))

    async def chunks() -> AsyncIterator[bytes]:
        received = 0
        async for chunk in request.stream():
            check(received := received + len(chunk))
            yield chunk

    return chunks()
