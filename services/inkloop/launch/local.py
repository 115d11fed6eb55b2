"""Every service in one process, on SQLite and a folder."""

import secrets
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from pathlib import Path

from filelock import FileLock, Timeout
from pydantic import SecretStr

from inkloop.backup.place import check_parts_match
from inkloop.config import Config
from inkloop.core.data_folder import DATABASE
from inkloop.core.errors import BadInput, WrongState
from inkloop.gateway import run as gateway
from inkloop.launch import process
from inkloop.rpc.address import Server, write_private
from inkloop.runtime.children import affordable_children
from inkloop.store import reserve
from inkloop.store.database import Database
from inkloop.store.folder_blobs import FolderBlobs
from inkloop.store.store import Store
from inkloop.store.wakers import LocalWaker
from inkloop.tasks import worker

LOOPBACK = "127.0.0.1"
REMOTE_SLOTS = 32  # waiting for a language model takes no core


@asynccontextmanager
async def running(data: Path, config: Config, port: int) -> AsyncIterator[Server]:
    async with AsyncExitStack() as stack:
        stack.callback(lock_folder(data).release)
        with reserve.drawing_on(data):
            server = await _start(stack, data, config, port)
        yield server


async def _start(stack: AsyncExitStack, data: Path, config: Config, port: int) -> Server:
    await check_parts_match(data)
    config = config.model_copy(deep=True)
    config.admin_token = config.admin_token or _kept_secret(data / "token")
    config.service_token = config.service_token or _kept_secret(data / "service-token")
    config.slots = config.slots or affordable_children() + REMOTE_SLOTS

    database = Database.sqlite(data / DATABASE)
    stack.push_async_callback(database.close)
    await process.prepare(database)
    await database.allow_shrinking()
    blobs = FolderBlobs(data / "blobs", config.secret("service_token"))
    blobs.remove_unfinished()
    store = Store(database, blobs, LocalWaker())
    await worker.hand_back_all(store)

    for name in ("verify", "ingest", "export", "transcribe"):  # the later ones call verify
        address = await stack.enter_async_context(process.service(name, store, config, LOOPBACK, 0))
        setattr(config.addresses, name, address)
    url = await stack.enter_async_context(gateway.running(config, LOOPBACK, port, blobs))

    server = Server(url, config.secret("admin_token"))
    stack.callback(server.announce(data).unlink, missing_ok=True)
    return server


def lock_folder(data: Path) -> FileLock:
    """The system lets go of it when the process dies, however it dies."""
    try:
        data.mkdir(mode=0o700, parents=True, exist_ok=True)
        (data / "blobs").mkdir(mode=0o700, exist_ok=True)  # the folder itself may be one that others can read
        (data / DATABASE).touch(mode=0o600)
        lock = FileLock(data / "lock", thread_local=False)
        lock.acquire(timeout=0)
    except Timeout:
        raise WrongState(f"inkloop is already running on {data}. Use that one, or choose another --data.") from None
    except OSError as error:
        raise BadInput(f"{data} cannot be the data folder ({error.strerror}). Choose another --data.") from None
    return lock


def _kept_secret(file: Path) -> SecretStr:
    if not file.exists():
        write_private(file, f"ink_{secrets.token_urlsafe(32)}")
    return SecretStr(file.read_text().strip())
