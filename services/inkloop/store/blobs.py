"""What the services need of a file store. `folder_blobs` and `s3_blobs` provide it."""

from collections.abc import AsyncGenerator, AsyncIterator
from pathlib import Path
from typing import Literal, NamedTuple, Protocol, TypeVar

import zstandard
from pydantic import BaseModel

from inkloop.core.errors import InkloopError

Model = TypeVar("Model", bound=BaseModel)

PIECE_BYTES = 4 * 2**20


class MissingBlob(InkloopError):
    def __init__(self) -> None:
        super().__init__("A stored file is missing.")


class Listed(NamedTuple):
    key: str
    size: int
    modified_at: float


class Blobs(Protocol):
    async def put(self, key: str, content: bytes | Path) -> None:
        """All or nothing."""

    async def receive(self, key: str, chunks: AsyncIterator[bytes]) -> None:
        """Likewise, in flat memory."""

    async def get(self, key: str) -> bytes: ...

    def pieces(self, key: str) -> AsyncGenerator[bytes, None]: ...

    async def local_file(self, key: str, scratch: Path) -> Path:
        """A file to read from. It is `scratch` if it had to be fetched."""

    async def size(self, key: str) -> int | None: ...

    async def listed(self, prefix: str) -> list[Listed]: ...

    def disk(self) -> tuple[int, int] | None:
        """Free and total bytes, if the store tells."""

    async def move(self, key: str, new_key: str) -> None: ...

    async def delete(self, key: str) -> None: ...

    async def delete_all(self, prefix: str) -> None: ...

    def signed_url(self, method: Literal["GET", "PUT"], key: str, save_as: str = "") -> str:
        """`save_as` names a download, where the store is a host that a web page cannot name it for."""


async def put_model(blobs: Blobs, key: str, model: BaseModel) -> None:
    await blobs.put(key, zstandard.compress(model.model_dump_json(exclude_defaults=True).encode()))


async def get_model(blobs: Blobs, key: str, kind: type[Model]) -> Model:
    return kind.model_validate_json(zstandard.decompress(await blobs.get(key)))
