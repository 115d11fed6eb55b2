"""Where the work is kept: a laptop's data folder, or a cluster's PostgreSQL and S3. Opening one changes nothing."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass
from pathlib import Path

from sqlalchemy.exc import DatabaseError

from inkloop.config import Config, missing
from inkloop.core.errors import NotFound, WrongState
from inkloop.rpc.address import data_folder
from inkloop.store.database import Database
from inkloop.store.folder_blobs import FolderBlobs
from inkloop.store.s3_blobs import S3Blobs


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
        elif (file := self.folder / "inkloop.db").is_file():
            database = Database.sqlite(file)
        else:
            raise NotFound(f"{self.folder} holds no inkloop data. Give --data, or a cluster's --config.")
        try:
            yield database
        except DatabaseError as error:
            if getattr(error.orig, "sqlite_errorname", "").startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB")):
                raise WrongState(f"The database in {self} is damaged. Restore a backup into a new folder.") from None
            raise
        finally:
            await database.close()

    def blobs(self, *, read_only: bool) -> FolderBlobs | S3Blobs:
        if self.folder:
            return FolderBlobs(self.folder / "blobs", secret="", read_only=read_only)
        if self.config.s3 is None:
            raise missing("s3.url")
        return S3Blobs(self.config.s3)
