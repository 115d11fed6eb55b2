"""Blobs in a folder. The gateway serves its signed URLs.

The folder may be on a disk that is unplugged, and its path then leads to nothing or to an empty mount point. That is an
outage: no blob counts as missing, and nothing is written there.
"""

import errno
import hmac
import os
import secrets
import shutil
import time
from collections.abc import AsyncGenerator, AsyncIterator, Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any, BinaryIO, Literal, TypeVar

import anyio

from inkloop.core import limits
from inkloop.core.errors import NotAllowed, Unavailable
from inkloop.store.blobs import PIECE_BYTES, THREADS, Listed, MissingBlob

T = TypeVar("T")


class FolderBlobs:
    def __init__(self, root: Path, secret: str, *, read_only: bool = False) -> None:
        self.root, self.secret = root, secret.encode()
        self.unfinished = root / ".unfinished"
        self.threads = anyio.CapacityLimiter(THREADS)
        self.landmark = root if read_only else self.unfinished  # which an empty mount point lacks
        if not read_only:
            self.unfinished.mkdir(parents=True, exist_ok=True)

    def remove_unfinished(self) -> None:
        """Only for the process that holds the data folder's lock."""
        for file in self.unfinished.iterdir():
            file.unlink()

    def check_present(self) -> None:
        if not os.path.isdir(self.landmark):  # noqa: PTH112, since Path raises for a disk that has failed
            raise Unavailable("The data folder is not there. Connect its disk, and work goes on.")

    async def put(self, key: str, content: bytes | Path) -> None:
        def write() -> None:
            with self._replacing(key) as file:
                if isinstance(content, bytes):
                    file.write(content)
                else:
                    with content.open("rb") as original:
                        shutil.copyfileobj(original, file)
                _sync(file)

        await self._in_thread(write)

    async def receive(self, key: str, chunks: AsyncIterator[bytes]) -> None:
        with self._reporting_faults(), self._replacing(key) as file:
            async for chunk in chunks:
                await self._in_thread(partial(file.write, chunk))
            await self._in_thread(partial(_sync, file))

    async def get(self, key: str) -> bytes:
        return await self._in_thread((self.root / key).read_bytes)

    async def pieces(self, key: str) -> AsyncGenerator[bytes, None]:
        with self._reporting_faults(), (self.root / key).open("rb") as file:
            while piece := await self._in_thread(partial(file.read, PIECE_BYTES)):
                yield piece

    async def local_file(self, key: str, scratch: Path) -> Path:
        if await self.size(key) is None:
            raise MissingBlob
        return self.root / key

    async def size(self, key: str) -> int | None:
        with suppress(MissingBlob), self._reporting_faults():
            return (self.root / key).stat().st_size
        return None

    async def listed(self, prefix: str) -> list[Listed]:
        def walk() -> Iterator[Listed]:
            for folder, _, names in os.walk(self.root / prefix):
                for file in (Path(folder, name) for name in names):
                    with suppress(FileNotFoundError):
                        status = file.stat()
                        yield Listed(file.relative_to(self.root).as_posix(), status.st_size, status.st_mtime)

        found = await self._in_thread(lambda: list(walk()))
        self.check_present()  # or the walk may have ended early
        return found

    def disk(self) -> tuple[int, int]:
        with self._reporting_faults():
            usage = shutil.disk_usage(self.root)
        return usage.free, usage.total

    async def move(self, key: str, new_key: str) -> None:
        await self._in_thread(lambda: self._place(self.root / key, new_key))

    async def delete(self, key: str) -> None:
        await self._in_thread(lambda: (self.root / key).unlink(missing_ok=True))

    async def delete_all(self, prefix: str) -> None:
        def unless_racing(_function: object, _path: str, raised: Any) -> None:
            """A task that is still writing there tidies up after itself."""
            if raised[1].errno not in (errno.ENOENT, errno.ENOTEMPTY):
                raise raised[1]

        await self._in_thread(lambda: shutil.rmtree(self.root / prefix, onerror=unless_racing))
        self.check_present()  # or it may have ended early

    def signed_url(self, method: Literal["GET", "PUT"], key: str, save_as: str = "", size: int | None = None) -> str:
        expires = int(time.time()) + limits.LINK_SECONDS
        url = f"/blobs/{key}?expires={expires}&signature={self._signature(method, key, expires, size)}"
        return url if size is None else f"{url}&size={size}"

    def check_signature(self, method: str, key: str, expires: int, signature: str, size: int | None = None) -> None:
        expected = self._signature(method, key, expires, size)
        if expires < time.time() or not hmac.compare_digest(signature.encode(), expected.encode()):
            raise NotAllowed("This link is wrong or has expired. Ask for a new one.")

    def _signature(self, method: str, key: str, expires: int, size: int | None) -> str:
        request = method if size is None else f"{method} {size}"
        return hmac.new(self.secret, f"{request}\n{expires}\n{key}".encode(), "sha256").hexdigest()

    @contextmanager
    def _replacing(self, key: str) -> Iterator[BinaryIO]:
        unfinished = self.unfinished / secrets.token_hex()
        try:
            with unfinished.open("wb") as file:
                yield file
            self._place(unfinished, key)
        finally:
            unfinished.unlink(missing_ok=True)

    def _place(self, file: Path, key: str) -> None:
        self.check_present()  # before any folder is made
        (self.root / key).parent.mkdir(parents=True, exist_ok=True)
        file.replace(self.root / key)

    async def _in_thread(self, work: Callable[[], T]) -> T:
        with self._reporting_faults():
            return await anyio.to_thread.run_sync(work, abandon_on_cancel=True, limiter=self.threads)

    @contextmanager
    def _reporting_faults(self) -> Iterator[None]:
        self.check_present()
        try:
            yield
        except FileNotFoundError:
            self.check_present()
            raise MissingBlob from None
        except OSError as error:
            raise Unavailable(f"The data folder cannot be used ({error.strerror}). Check its disk.") from error


def _sync(file: BinaryIO) -> None:
    """A blob is on the disk before any record names it."""
    file.flush()
    os.fsync(file.fileno())
