"""Files to and from signed URLs, a chunk at a time."""

import os
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import httpx2

from inkloop.cli import waiting
from inkloop.cli.inputs import Upload
from inkloop.cli.output import Report
from inkloop.core import files
from inkloop.core.errors import BadInput, InkloopError, Unavailable
from inkloop.rpc.api_client import Client
from inkloop.v1 import ingest_pb2

CHUNK_BYTES = 1 << 20
FILES_AT_ONCE = 4
FILES_PER_CALL = 16  # few enough to be sent before their URLs expire


def add_document(
    client: Client,
    upload: Upload,
    report: Report,
    password: str = "",
    transcriptions: str = "",
    on_leaving: Callable[[str], None] = lambda _: None,
    **settings: Any,
) -> str:
    """Returns the id once a page has come of it. A document that gives none is removed again.

    `on_leaving` is given the id if the wait is broken off, since the server goes on.
    """
    _check_limits(upload)
    ingest = client.rpc.ingest
    document_id = ingest.CreateDocument(ingest_pb2.CreateDocumentRequest(**settings)).id
    removal = ingest_pb2.DeleteDocumentRequest(document_id=document_id, forever=True)
    try:
        _send_files(client, document_id, upload, report, password)
    except BaseException:
        with suppress(InkloopError):
            ingest.DeleteDocument(removal)
        raise
    try:
        ingest.StartIngest(
            ingest_pb2.StartIngestRequest(document_id=document_id, keep_order=True, transcriptions=transcriptions)
        )
        document = waiting.watch(
            client, document_id, lambda state: state.pages > state.counts["failed"] or not state.splitting
        )
    except (KeyboardInterrupt, Unavailable):
        on_leaving(document_id)
        raise
    if document.state == "failed":
        ingest.DeleteDocument(removal)
        raise BadInput(document.reason)
    return document_id


def add_pages(
    client: Client, document_id: str, upload: Upload, report: Report, password: str, transcriptions: str, **choices: Any
) -> ingest_pb2.Document:
    """Returns the document once they are all split."""
    _check_limits(upload)
    client.watch(document_id, lambda state: not state.splitting)
    _send_files(client, document_id, upload, report, password)
    client.rpc.ingest.StartIngest(
        ingest_pb2.StartIngestRequest(
            document_id=document_id, keep_order=True, transcriptions=transcriptions, **choices
        )
    )
    return client.watch(document_id, lambda state: not state.splitting)


def _check_limits(upload: Upload) -> None:
    files.check_page_count(files.least_pages(upload.files))
    for name, file in upload.files.items():
        files.check_size(name, file.stat().st_size if isinstance(file, Path) else 0)


def _send_files(client: Client, document_id: str, upload: Upload, report: Report, password: str) -> None:
    sizes = {name: file.stat().st_size for name, file in upload.files.items() if isinstance(file, Path)}
    announced = [
        ingest_pb2.File(name=name, password=password, size=sizes.get(name, 0), url="" if name in sizes else str(file))
        for name, file in upload.files.items()
    ]
    total, sent = sum(sizes.values()), 0

    def chunks(name: str) -> Iterator[bytes]:
        nonlocal sent
        with Path(upload.files[name]).open("rb") as file:
            while chunk := file.read(CHUNK_BYTES):
                yield chunk
                report("Uploading", sent := sent + len(chunk), total)

    def send(target: ingest_pb2.Upload) -> None:
        length = {"content-length": str(sizes[target.name])}
        http.put(target.url, content=chunks(target.name), headers=length).raise_for_status()

    with _http(client) as http, ThreadPoolExecutor(FILES_AT_ONCE) as pool:
        for start in range(0, len(announced), FILES_PER_CALL):
            batch = announced[start : start + FILES_PER_CALL]
            request = ingest_pb2.AddFilesRequest(document_id=document_id, files=batch, start_over=not start)
            list(pool.map(send, client.rpc.ingest.AddFiles(request).uploads))


def download(client: Client, url: str, file: Path) -> None:
    """An existing file stays as it is until the new one is whole."""
    with _http(client) as http, http.stream("GET", url) as reply, _replacing(file) as write:
        for chunk in reply.raise_for_status().iter_bytes():
            write(chunk)


@contextmanager
def _replacing(file: Path) -> Iterator[Callable[[bytes], object]]:
    if file.exists() and not file.is_file():  # a pipe or a device
        with file.open("wb") as opened:
            yield opened.write
        return
    file = file.resolve()
    unfinished = file.with_name(f".inkloop-{os.getpid()}.part")
    try:
        with unfinished.open("wb") as opened:
            yield opened.write
        unfinished.replace(file)
    finally:
        unfinished.unlink(missing_ok=True)


@contextmanager
def _http(client: Client) -> Iterator[httpx2.Client]:
    try:
        with httpx2.Client(base_url=client.server.url, timeout=120, trust_env=not client.server.is_near) as http:
            yield http
    except httpx2.HTTPError as error:
        cause = error.response.reason_phrase if isinstance(error, httpx2.HTTPStatusError) else str(error)
        raise Unavailable(f"The transfer to or from {error.request.url.host} failed ({cause}). Try again.") from None
