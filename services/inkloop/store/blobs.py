"""What the services need of a file store. `folder_blobs` and `s3_blobs` provide it."""

from collections.abc import AsyncGenerator, AsyncIterator
from pathlib import Path
from typing import Literal, NamedTuple, Protocol, TypeVar

import zstandard
from pydantic import BaseModel, ValidationError

from inkloop.core.errors import InkloopError

Model = TypeVar("Model", bound=BaseModel)

PIECE_BYTES = 4 * 2**20
THREADS = 16  # a store's own, so that no other work keeps a read waiting


class MissingBlob(InkloopError):
    def __init__(self, message: str = "A stored file is missing.") -> None:
        super().__init__(message)


class DamagedBlob(MissingBlob):
    """It is of no more use than a missing one."""

    def __init__(self, message: str = "A stored file is damaged.") -> None:
        super().__init__(message)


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

    def check_present(self) -> None:
        """Raises Unavailable if what `local_file` gave has gone away with its disk."""

    def disk(self) -> tuple[int, int] | None:
        """Free and total bytes, if the store tells."""

    async def move(self, key: str, new_key: str) -> None: ...

    async def delete(self, key: str) -> None: ...

    async def delete_all(self, prefix: str) -> None: ...

    def signed_url(self, method: Literal["GET", "PUT"], key: str, save_as: str = "", size: int | None = None) -> str:
        """`save_as` names a download, where the store is a host that a web page cannot name it for.

        `size` is the most that the gateway lets an upload have.
        """


async def put_model(blobs: Blobs, key: str, model: BaseModel) -> None:
    await blobs.put(key, zstandard.compress(model.model_dump_json(exclude_defaults=True).encode()))


async def get_model(blobs: Blobs, key: str, kind: type[Model]) -> Model:
    try:
        return kind.model_validate_json(zstandard.decompress(await blobs.get(key)))
    except (zstandard.ZstdError, ValidationError):
        raise DamagedBlob from None
