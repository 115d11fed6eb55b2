"""Gets hold of a document's files, whether uploaded, to be fetched or inside a ZIP, and has a child open them."""

from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from inkloop.core import files
from inkloop.core.errors import BadInput, TooLarge
from inkloop.ingest import archive
from inkloop.runtime import safe_http
from inkloop.runtime.children import Arguments, ChildFailed, Children, Returned
from inkloop.runtime.encryption import Encryption, is_encrypted
from inkloop.store import keys
from inkloop.store.blobs import Blobs
from inkloop.store.tables import Document, Source

PAGE_SECONDS = 120
PAGE_MEGABYTES = 3000
UNREADABLE = (BadInput, TooLarge, ChildFailed)


async def in_child(children: Children, function: Callable[[*Arguments], Returned], *args: *Arguments) -> Returned:
    return await children.call(function, *args, seconds=PAGE_SECONDS, megabytes=PAGE_MEGABYTES)


@contextmanager
def storage_present(blobs: Blobs) -> Iterator[None]:
    """A file that cannot be read while its disk is away is not damaged."""
    try:
        yield
    except (*UNREADABLE, OSError):
        blobs.check_present()
        raise


@dataclass(frozen=True)
class Remote:
    """Where a file is fetched from."""

    url: str = field(repr=False)
    other_url: str = field(repr=False)
    authorization: str = field(repr=False)


@dataclass(frozen=True)
class LocalFile:
    path: Path
    head: bytes

    @classmethod
    def at(cls, path: Path) -> "LocalFile":
        with path.open("rb") as file:
            return cls(path, file.read(files.HEAD_BYTES))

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
    encryption: Encryption
    archive: Path | None = None

    async def in_child(self, function: Callable[[*Arguments], Returned], *args: *Arguments) -> Returned:
        with storage_present(self.blobs):
            return await in_child(self.child, function, *args)

    def password(self, source: Source) -> str:
        return self.encryption.decrypt(source.password, "its password was given to another server. Add the file again.")

    def remote(self, source: Source) -> Remote:
        stored = source.url, source.other_url, source.authorization
        if not is_encrypted(source.url):
            return Remote(*stored)
        refusal = "its URL was given to another server. Add the file again."
        return Remote(*(self.encryption.decrypt(secret, refusal) for secret in stored))

    async def fetch(self, source: Source, password: str) -> LocalFile:
        path = self.scratch / source.id
        if self.archive:
            files.check_size("this entry", source.size)
            await self.in_child(archive.extract, str(self.archive), source.entry, password, str(path))
        else:
            path = await self._kept_copy(source, path)
        with storage_present(self.blobs):
            return LocalFile.at(path)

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
            await self._check_arrival(source, upload)
            await blobs.move(upload, kept)
            await self._check_arrival(source, kept)
        return await blobs.local_file(kept, scratch)

    async def _fetch(self, source: Source, file: Path) -> None:
        remote = self.remote(source)
        try:
            await safe_http.fetch(remote.url, remote.authorization, file, self.allowed_hosts)
        except BadInput:
            if not remote.other_url:
                raise
            await safe_http.fetch(remote.other_url, remote.authorization, file, self.allowed_hosts)

    async def _check_arrival(self, source: Source, key: str) -> None:
        if (size := await self.blobs.size(key)) != source.size:
            if size and size > source.size:  # a store that clients reach directly takes any size
                await self.blobs.delete(key)
            raise BadInput(f"{size or 0:,} bytes arrived, and {source.size:,} were announced. Upload it again.")
