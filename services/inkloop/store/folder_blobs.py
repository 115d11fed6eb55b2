"""Blobs in a folder. The gateway serves its signed URLs."""

import asyncio
import errno
import hmac
import os
import secrets
import shutil
import time
from collections.abc import AsyncGenerator, AsyncIterator, Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, BinaryIO, Literal, TypeVar

from inkloop.core import limits
from inkloop.core.errors import NotAllowed, Unavailable
from inkloop.store.blobs import PIECE_BYTES, Listed, MissingBlob

T = TypeVar("T")


class FolderBlobs:
    def __init__(self, root: Path, secret: str, *, read_only: bool = False) -> None:
        self.root, self.secret = root, secret.encode()
        self.unfinished = root / ".unfinished"
        if not read_only:  # a reader may run beside the server, whose unfinished files these are
            shutil.rmtree(self.unfinished, ignore_errors=True)
            self.unfinished.mkdir(parents=True, exist_ok=True)

    async def put(self, key: str, content: bytes | Path) -> None:
        def write() -> None:
            with self._replacing(key) as file:
                if isinstance(content, bytes):
                    file.write(content)
                else:
                    with content.open("rb") as original:
                        shutil.copyfileobj(original, file)
                _sync(file)

        await _in_thread(write)

    async def receive(self, key: str, chunks: AsyncIterator[bytes]) -> None:
        with _reporting_faults(), self._replacing(key) as file:
            async for chunk in chunks:
                await asyncio.to_thread(file.write, chunk)
            await asyncio.to_thread(_sync, file)

    async def get(self, key: str) -> bytes:
        return await _in_thread((self.root / key).read_bytes)

    async def pieces(self, key: str) -> AsyncGenerator[bytes, None]:
        with _reporting_faults(), (self.root / key).open("rb") as file:
            while piece := await asyncio.to_thread(file.read, PIECE_BYTES):
                yield piece

    async def local_file(self, key: str, scratch: Path) -> Path:
        return self.root / key

    async def size(self, key: str) -> int | None:
        with suppress(FileNotFoundError):
            return (self.root / key).stat().st_size
        return None

    async def listed(self, prefix: str) -> list[Listed]:
        def walk() -> Iterator[Listed]:
            for folder, _, names in os.walk(self.root / prefix):
                for file in (Path(folder, name) for name in names):
                    with suppress(FileNotFoundError):
                        status = file.stat()
                        yield Listed(file.relative_to(self.root).as_posix(), status.st_size, status.st_mtime)

        return await _in_thread(lambda: list(walk()))

    def disk(self) -> tuple[int, int]:
        usage = shutil.disk_usage(self.root)
        return usage.free, usage.total

    async def move(self, key: str, new_key: str) -> None:
        await _in_thread(lambda: self._place(self.root / key, new_key))

    async def delete(self, key: str) -> None:
        await _in_thread(lambda: (self.root / key).unlink(missing_ok=True))

    async def delete_all(self, prefix: str) -> None:
        def unless_racing(_function: object, _path: str, raised: Any) -> None:
            """A task that is still writing there tidies up after itself."""
            if raised[1].errno not in (errno.ENOENT, errno.ENOTEMPTY):
                raise raised[1]

        await _in_thread(lambda: shutil.rmtree(self.root / prefix, onerror=unless_racing))

    def signed_url(self, method: Literal["GET", "PUT"], key: str, save_as: str = "") -> str:
        expires = int(time.time()) + limits.LINK_SECONDS
        return f"/blobs/{key}?expires={expires}&signature={self._signature(method, key, expires)}"

    def check_signature(self, method: str, key: str, expires: int, signature: str) -> None:
        expected = self._signature(method, key, expires)
        if expires < time.time() or not hmac.compare_digest(signature.encode(), expected.encode()):
            raise NotAllowed("This link is wrong or has expired. Ask for a new one.")

    def _signature(self, method: str, key: str, expires: int) -> str:
        return hmac.new(self.secret, f"{method}\n{expires}\n{key}".encode(), "sha256").hexdigest()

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
        (self.root / key).parent.mkdir(parents=True, exist_ok=True)
        file.replace(self.root / key)


def _sync(file: BinaryIO) -> None:
    """A blob is on the disk before any record names it."""
    file.flush()
    os.fsync(file.fileno())


async def _in_thread(work: Callable[[], T]) -> T:
    with _reporting_faults():
        return await asyncio.to_thread(work)


@contextmanager
def _reporting_faults() -> Iterator[None]:
    try:
        yield
    except FileNotFoundError:
        raise MissingBlob from None
    except OSError as error:
        raise Unavailable(f"The data folder cannot be used ({error.strerror}). Check its disk.") from error
