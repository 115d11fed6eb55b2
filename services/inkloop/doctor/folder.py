"""Checks of a laptop's data folder."""

import os
import shlex
import shutil
from pathlib import Path

from sqlalchemy import text

from inkloop.backup.place import Place, check_parts_match
from inkloop.core.data_folder import DATABASE
from inkloop.doctor.findings import Doubt, Fault

LEAST_FREE_BYTES, LITTLE_FREE_BYTES = 200 * 10**6, 5 * 10**9  # one upload can take 4 GB
PRIVATE = ("token", "service-token", "server.json", DATABASE, f"{DATABASE}-wal", "blobs")


async def writable(folder: Path) -> str:
    if not (nearest := _nearest(folder)).is_dir():
        raise Fault(f"{nearest} is not a folder. Choose another --data.")
    for path in (nearest, folder / DATABASE, folder / "blobs"):
        if path.exists() and not os.access(path, os.R_OK | os.W_OK):
            raise Fault(f"{path} cannot be written. Give it to this user, or choose another --data.")
    return f"{folder} can be written." if (folder / DATABASE).exists() else f"`inkloop up` will set {folder} up."


async def free_space(folder: Path) -> str:
    free = shutil.disk_usage(_nearest(folder)).free
    if free < LITTLE_FREE_BYTES:
        kind = Fault if free < LEAST_FREE_BYTES else Doubt
        raise kind(f"Only {free / 10**9:.1f} GB are free. Make room, or move the data folder.")
    return f"{free / 10**9:,.0f} GB are free."


async def private(folder: Path) -> str:
    if os.name != "posix":
        return "Not checked on this system."
    shared = [path for name in PRIVATE if (path := folder / name).exists() and path.stat().st_mode & 0o077]
    if shared and folder.stat().st_mode & 0o011:
        raise Fault(f"Other users can get at your data. Run: chmod 700 {shlex.quote(str(folder))}")
    return "Only its owner can read the data."


async def integrity(place: Place, folder: Path) -> str:
    await check_parts_match(folder)
    async with place.database() as database, database.read() as session:
        whole = await session.scalar(text("PRAGMA quick_check(1)")) == "ok"
        if not whole or (await session.execute(text("PRAGMA foreign_key_check"))).first():
            raise Fault("The database is damaged. Restore a backup into a new folder.")
    return "SQLite finds no damage."


def _nearest(folder: Path) -> Path:
    return next(path for path in (folder, *folder.parents) if path.exists())
