"""Looks into ZIP files. It parses what users upload, so it runs only in children."""

import shutil
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache
from lzma import LZMAError
from pathlib import Path
from typing import IO
from zipfile import BadZipFile, ZipFile, ZipInfo

from inkloop.core import files, limits
from inkloop.core.errors import BadInput, TooLarge, no_room

ENCRYPTED = 1
DAMAGE = (BadZipFile, EOFError, OSError, ValueError, zlib.error, LZMAError)


@dataclass(frozen=True)
class Entry:
    index: int
    name: str
    size: int
    left_out: str  # why, if that is known without unpacking it


def entries(path: str, password: str) -> list[Entry]:
    """In natural order, without clutter."""
    with _reporting_damage():
        listed = {index: info for index, info in enumerate(_open(path).infolist()) if not files.is_clutter(_name(info))}
    listed = {index: info for index, info in listed.items() if _name(info) and not _name(info).endswith("/")}
    files.check_file_count(len(listed))
    if sum(info.file_size for info in listed.values()) > limits.UNPACKED_BYTES:
        raise TooLarge(f"a ZIP unpacks to at most {limits.UNPACKED_BYTES // 1024**3} GB. Split it into several.")
    if locked := [index for index, info in listed.items() if info.flag_bits & ENCRYPTED]:
        _head(path, locked[0], password)  # a wrong password is said once, not for each file

    found = []
    for index, info in listed.items():
        name = _name(info)
        unexpected = files.ending(name) not in files.SCAN_ENDINGS | files.TEXT_ENDINGS
        found.append(
            Entry(index, name, info.file_size, _why_left_out(path, index, name, password) if unexpected else "")
        )
    return sorted(found, key=lambda entry: files.natural_key(entry.name))


def extract(path: str, index: int, password: str, target: str) -> None:
    """No more than the entry's stated size comes out, and its name is never used as a path."""
    with _entry(path, index, password) as packed, Path(target).open("wb") as unpacked:
        shutil.copyfileobj(packed, unpacked)


def release() -> None:
    _open.cache_clear()


@lru_cache(maxsize=1)
def _open(path: str) -> ZipFile:
    return ZipFile(path)


def _name(info: ZipInfo) -> str:
    return info.filename.replace("\\", "/")[-limits.NAME_CHARACTERS :]


def _why_left_out(path: str, index: int, name: str, password: str) -> str:
    try:
        head = _head(path, index, password)
    except BadInput as error:
        return str(error)
    if (kind := files.kind_of(head)) in files.CONTAINERS:
        return "a ZIP or a manifest inside a ZIP is not opened. Add it by itself."
    return "" if kind else files.why_no_scan(name, head)


def _head(path: str, index: int, password: str) -> bytes:
    with _entry(path, index, password) as packed:
        return packed.read(files.HEAD_BYTES)


@contextmanager
def _entry(path: str, index: int, password: str) -> Iterator[IO[bytes]]:
    with _reporting_damage():
        try:
            packed = _open(path).open(_open(path).filelist[index], pwd=password.encode())
        except NotImplementedError:
            raise BadInput("the ZIP's compression or encryption is not supported. Unpack it, and add that.") from None
        except RuntimeError:
            problem = "the password is wrong" if password else "the ZIP is protected by a password"
            raise BadInput(f"{problem}. Give the right one (--password).") from None
        with packed:
            yield packed


@contextmanager
def _reporting_damage() -> Iterator[None]:
    try:
        yield
    except (*DAMAGE, NotImplementedError) as error:
        raise no_room(error) or BadInput("the ZIP is damaged or cut short. Download or pack it again.") from None
