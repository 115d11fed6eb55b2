"""Where the work is kept: a laptop's data folder, or a cluster's PostgreSQL and S3. Opening one changes nothing."""

import os
import shutil
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager
from dataclasses import dataclass
from pathlib import Path

from sqlalchemy import exists, select
from sqlalchemy.exc import DatabaseError

from inkloop.backup import schema
from inkloop.config import Config, missing
from inkloop.core.data_folder import DATABASE
from inkloop.core.errors import NotFound, WrongState
from inkloop.rpc.address import data_folder
from inkloop.runtime import scratch
from inkloop.store.database import Database
from inkloop.store.folder_blobs import FolderBlobs
from inkloop.store.s3_blobs import S3Blobs
from inkloop.store.tables import Page


@dataclass(frozen=True)
class Place:
    config: Config
    folder: Path | None

    @classmethod
    def chosen(cls, data: Path | None, config: Config) -> "Place":
        return cls(config, (data or data_folder()).resolve() if data or not config.database_url else None)

    def __str__(self) -> str:
        return str(self.folder or "the configured database and bucket")

    @asynccontextmanager
    async def database(self) -> AsyncIterator[Database]:
        if self.folder is None:
            database = Database.postgresql(self.config.secret("database_url"))
            try:
                yield database
            finally:
                await database.close()
        else:
            async with _folder_database(self.folder) as database:
                yield database

    def blobs(self, *, read_only: bool) -> FolderBlobs | S3Blobs:
        if self.folder:
            return FolderBlobs(self.folder / "blobs", secret="", read_only=read_only)
        if self.config.s3 is None:
            raise missing("s3.url")
        return S3Blobs(self.config.s3)


async def check_parts_match(folder: Path) -> None:
    """A server would take a folder without its database for a new one, and fail every page of one without blobs."""
    stored = {entry.name for entry in folder.glob("blobs/*")}
    has_rows = has_images = False
    if (folder / DATABASE).stat().st_size:  # SQLite would delete the log beside an empty file
        async with _folder_database(folder) as database, database.read() as session:
            has_rows = await schema.revision_of(await session.connection()) is not None
            if has_rows and not stored:
                has_images = bool(await session.scalar(select(exists().where(Page.image_hash != ""))))
    if not has_rows and any(file.is_file() for file in folder.glob("blobs/*/*/*/*")):
        raise WrongState(
            f"{folder} holds documents' files, but its database is empty. "
            "Put inkloop.db back, restore a backup, or choose another --data."
        )
    if has_images:
        raise WrongState(
            f"{folder} holds documents, but its folder `blobs` is empty. "
            "Put the files back. If they are lost, a backup and a restore keep the text."
        )


@asynccontextmanager
async def _folder_database(folder: Path) -> AsyncIterator[Database]:
    if not (folder / DATABASE).is_file():
        raise NotFound(f"{folder} holds no inkloop data. Give --data, or a cluster's --config.")
    with _readable(folder) as file:
        database = Database.sqlite(file)
        try:
            yield database
        except DatabaseError as error:
            if getattr(error.orig, "sqlite_errorname", "").startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB")):
                raise WrongState(f"The database in {folder} is damaged. Restore a backup into a new folder.") from None
            raise
        finally:
            await database.close()


@contextmanager
def _readable(folder: Path) -> Iterator[Path]:
    """Even a reader needs SQLite's index of its log. Where there is none and none can be made, a copy is read."""
    if os.access(folder, os.W_OK) or (folder / "inkloop.db-shm").exists():
        yield folder / DATABASE
        return
    with scratch.folder() as copy:
        for file in folder.glob("inkloop.db*"):
            shutil.copyfile(file, copy / file.name)
        yield copy / DATABASE
