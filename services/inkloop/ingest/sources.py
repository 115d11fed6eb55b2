"""Gets hold of a document's files, whether uploaded, to be fetched or inside a ZIP, and has a child open them."""

import asyncio
from collections.abc import Callable, Collection
from dataclasses import dataclass
from pathlib import Path
from threading import Event

from inkloop.core import files
from inkloop.core.errors import BadInput, TooLarge
from inkloop.ingest import archive
from inkloop.runtime import safe_http
from inkloop.runtime.children import Arguments, ChildFailed, Children, Returned
from inkloop.store import keys
from inkloop.store.blobs import Blobs
from inkloop.store.tables import Document, Source

FETCH_SECONDS = 4 * 3600
PAGE_SECONDS = 120
PAGE_MEGABYTES = 3000
UNREADABLE = (BadInput, TooLarge, ChildFailed)


async def in_child(children: Children, function: Callable[[*Arguments], Returned], *args: *Arguments) -> Returned:
    return await children.call(function, *args, seconds=PAGE_SECONDS, megabytes=PAGE_MEGABYTES)


@dataclass(frozen=True)
class LocalFile:
    path: Path
    head: bytes

    @property
    def kind(self) -> str | None:
        return files.kind_of(self.head)


@dataclass(frozen=True)
class SourceFiles:
    """Where some files are: in storage or at their addresses, or else in one ZIP."""

    blobs: Blobs
    document: Document
    child: Children
    scratch: Path
    allowed_hosts: Collection[str]
    archive: Path | None = None

    async def fetch(self, source: Source, password: str) -> LocalFile:
        path = self.scratch / source.id
        if self.archive:
            files.check_size("this entry", source.size)
            await in_child(self.child, archive.extract, str(self.archive), source.entry, password, str(path))
        else:
            path = await self._kept_copy(source, path)
        with path.open("rb") as file:
            return LocalFile(path, file.read(files.HEAD_BYTES))

    def discard(self, source: Source) -> None:
        (self.scratch / source.id).unlink(missing_ok=True)

    async def _kept_copy(self, source: Source, scratch: Path) -> Path:
        """One that its sender cannot replace, since a signed URL works again until it expires."""
        blobs, upload, kept = self.blobs, keys.upload(self.document, source.id), keys.source(self.document, source.id)
        if await blobs.size(kept) is None:
            if source.url:
                await self._fetch(source, scratch)
                await blobs.put(kept, scratch)
                return scratch
            if source.container_id:
                raise BadInput("the manifest gives this canvas no image.")
            _check_arrival(source, await blobs.size(upload))
            await blobs.move(upload, kept)
            _check_arrival(source, await blobs.size(kept))
        return await blobs.local_file(kept, scratch)

    async def _fetch(self, source: Source, file: Path) -> None:
        def fetch(url: str) -> None:
            safe_http.check_url(url)
            safe_http.fetch(url, source.authorization, file, self.allowed_hosts, stop)

        stop = Event()
        try:
            async with asyncio.timeout(FETCH_SECONDS):
                try:
                    await asyncio.to_thread(fetch, source.url)
                except BadInput:
                    if not source.other_url:
                        raise
                    await asyncio.to_thread(fetch, source.other_url)
        except TimeoutError:
            raise BadInput(f"the download took over {FETCH_SECONDS // 3600} hours. Upload the file instead.") from None
        finally:
            stop.set()


def _check_arrival(source: Source, size: int | None) -> None:
    if size != source.size:
        raise BadInput(f"{size or 0:,} bytes arrived, and {source.size:,} were announced. Upload it again.")
