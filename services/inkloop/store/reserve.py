"""A file of spare room beside SQLite's, so that inkloop can start, and delete, on a disk that is full."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from inkloop.core.data_folder import DATABASE

RESERVE_BYTES = 8 * 2**20
LEFT_FREE_BYTES = 2**20  # when it is put back on a disk that is still nearly full


@contextmanager
def drawing_on(folder: Path) -> Iterator[None]:
    """Gives its room up if the disk is short, and afterwards takes back what it can."""
    reserve = folder / "reserve"
    with suppress(OSError):
        if shutil.disk_usage(folder).free < RESERVE_BYTES:
            reserve.unlink()
    try:
        yield
    finally:
        with suppress(OSError):
            (folder / DATABASE).stat()  # so that nothing is written where a disk has been unplugged
            missing = RESERVE_BYTES - (reserve.stat().st_size if reserve.exists() else 0)
            if (size := min(missing, shutil.disk_usage(folder).free - LEFT_FREE_BYTES)) > 0:
                with reserve.open("ab") as file:
                    file.write(os.urandom(size))  # which a compressing file system cannot shrink
