"""Blobs in an S3 bucket. The client is synchronous, so each call runs in a thread."""

import io
import mimetypes
from collections.abc import AsyncGenerator, AsyncIterator, Callable
from contextlib import suppress
from datetime import timedelta
from pathlib import Path
from typing import BinaryIO, Literal, TypeVar, cast
from urllib.parse import quote, urlsplit

import anyio
import urllib3
from minio import Minio
from minio.commonconfig import CopySource
from minio.deleteobjects import DeleteObject
from minio.error import MinioException, S3Error

from inkloop.config import S3
from inkloop.core import limits
from inkloop.core.errors import BadInput, Unavailable
from inkloop.store.blobs import PIECE_BYTES, THREADS, Listed, MissingBlob

T = TypeVar("T")


class S3Blobs:
    def __init__(self, settings: S3) -> None:
        self.bucket, self.relay = settings.bucket, settings.relay
        self.client = _client(settings.url, settings)
        self.signer = _client(settings.public_url or settings.url, settings)  # the host is part of a signature
        self.threads = anyio.CapacityLimiter(THREADS)

    async def make_bucket(self) -> None:
        def make() -> None:
            if not self.client.bucket_exists(bucket_name=self.bucket):
                try:
                    self.client.make_bucket(bucket_name=self.bucket)
                except S3Error:
                    if not self.client.bucket_exists(bucket_name=self.bucket):  # another service may have been first
                        raise

        await self._in_thread(make)

    async def put(self, key: str, content: bytes | Path) -> None:
        def write() -> None:
            size = len(content) if isinstance(content, bytes) else content.stat().st_size
            kind = mimetypes.guess_type(key)[0] or "application/octet-stream"
            with io.BytesIO(content) if isinstance(content, bytes) else content.open("rb") as data:
                self.client.put_object(
                    bucket_name=self.bucket, object_name=key, data=data, length=size, content_type=kind
                )

        await self._in_thread(write)

    async def receive(self, key: str, chunks: AsyncIterator[bytes]) -> None:
        data = cast(BinaryIO, _Chunks(chunks))
        kind = mimetypes.guess_type(key)[0] or "application/octet-stream"
        unknown_length = {"length": -1, "part_size": 2 * PIECE_BYTES, "num_parallel_uploads": 1}
        put: Callable[..., object] = self.client.put_object
        await self._in_thread(
            lambda: put(bucket_name=self.bucket, object_name=key, data=data, content_type=kind, **unknown_length)
        )

    async def pieces(self, key: str) -> AsyncGenerator[bytes, None]:
        with await self._in_thread(lambda: self.client.get_object(bucket_name=self.bucket, object_name=key)) as reply:
            while piece := await self._in_thread(lambda: reply.read(PIECE_BYTES)):
                yield piece

    async def get(self, key: str) -> bytes:
        return await self._in_thread(lambda: self.client.get_object(bucket_name=self.bucket, object_name=key).read())

    async def local_file(self, key: str, scratch: Path) -> Path:
        await self._in_thread(
            lambda: self.client.fget_object(bucket_name=self.bucket, object_name=key, file_path=str(scratch))
        )
        return scratch

    async def size(self, key: str) -> int | None:
        with suppress(MissingBlob):
            return await self._in_thread(lambda: self.client.stat_object(bucket_name=self.bucket, object_name=key).size)
        return None

    async def listed(self, prefix: str) -> list[Listed]:
        def walk() -> list[Listed]:
            found = self.client.list_objects(bucket_name=self.bucket, prefix=prefix, recursive=True)
            return [
                Listed(str(blob.object_name), blob.size or 0, blob.last_modified.timestamp())
                for blob in found
                if blob.last_modified
            ]

        return await self._in_thread(walk)

    def check_present(self) -> None:
        """Its local files are copies."""

    def disk(self) -> None:
        return None

    async def move(self, key: str, new_key: str) -> None:
        source = CopySource(bucket_name=self.bucket, object_name=key)
        await self._in_thread(
            lambda: self.client.copy_object(bucket_name=self.bucket, object_name=new_key, source=source)
        )
        await self.delete(key)

    async def delete(self, key: str) -> None:
        await self._in_thread(lambda: self.client.remove_object(bucket_name=self.bucket, object_name=key))

    async def delete_all(self, prefix: str) -> None:
        def delete() -> None:
            found = self.client.list_objects(bucket_name=self.bucket, prefix=prefix, recursive=True)
            doomed = (DeleteObject(str(blob.object_name)) for blob in found)
            for refusal in self.client.remove_objects(bucket_name=self.bucket, delete_object_list=doomed):
                raise MinioException(refusal.code)

        await self._in_thread(delete)

    def signed_url(self, method: Literal["GET", "PUT"], key: str, save_as: str = "", size: int | None = None) -> str:
        saving = {"response-content-disposition": f"attachment; filename*=UTF-8''{quote(save_as, safe='')}"}
        url = self.signer.get_presigned_url(
            method=method,
            bucket_name=self.bucket,
            object_name=key,
            expires=timedelta(seconds=limits.LINK_SECONDS),
            response_headers={**saving} if save_as else None,
            extra_query_params=None if size is None else {"size": str(size)},
        )
        return f"/blobs/{key}?{urlsplit(url).query}" if self.relay else url

    async def _in_thread(self, work: Callable[[], T]) -> T:
        try:
            return await anyio.to_thread.run_sync(work, abandon_on_cancel=True, limiter=self.threads)
        except (MinioException, urllib3.exceptions.HTTPError) as error:
            cause = error.code if isinstance(error, S3Error) else type(error).__name__
            if cause == "NoSuchKey":
                raise MissingBlob from None
            raise Unavailable(f"The S3 store cannot be used ({cause}). Check its address and keys.") from error


class _Chunks:
    """A file for the client's thread, which the event loop fills."""

    def __init__(self, chunks: AsyncIterator[bytes]) -> None:
        self.chunks, self.chunk = chunks, io.BytesIO()

    def read(self, size: int) -> bytes:
        return self.chunk.read(size) or anyio.from_thread.run(self._read_next, size)

    async def _read_next(self, size: int) -> bytes:
        self.chunk = io.BytesIO(await anext(self.chunks, b""))
        return self.chunk.read(size)


def _client(url: str, settings: S3) -> Minio:
    address = urlsplit(url)
    if address.scheme not in ("http", "https") or not address.netloc:
        raise BadInput(f"An S3 address looks like https://HOST or http://HOST:PORT, not {url}.")
    return Minio(
        endpoint=address.netloc,
        secure=address.scheme == "https",
        region=settings.region,
        access_key=settings.access_key,
        secret_key=settings.secret_key.get_secret_value(),
        # The client's own time-outs are five minutes, even to connect.
        http_client=urllib3.PoolManager(
            maxsize=THREADS,
            timeout=urllib3.Timeout(connect=5, read=120),
            retries=urllib3.Retry(total=2, backoff_factor=0.2, status_forcelist=[500, 502, 503, 504]),
        ),
    )
