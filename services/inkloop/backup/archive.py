"""The archive: a tar stream, compressed with zstd, that is written and read in one pass.

Each entry is small enough to hold in memory, and carries a checksum of itself and all before it. So nothing damaged is
ever used, and a lost, repeated or moved entry shows too. In order:

    inkloop.json            the format, and the schema's revision
    blobs/KEY               a blob
    large/KEY/NUMBER        a piece of a large blob; an empty piece ends it
    gaps/DOCUMENT           the blobs of a document that were not there to be copied
    rows/TABLE/NUMBER       some rows, as JSON; a table comes after those that it refers to
    end
"""

import hashlib
import io
import json
import tarfile
import time
from collections.abc import Iterator
from importlib.metadata import version
from typing import BinaryIO, NamedTuple

import zstandard

from inkloop.core.errors import BadInput, WrongState

FORMAT = 1
FIRST, LAST = "inkloop.json", "end"
ENTRY_BYTES = 64 * 2**20
BUFFER_BYTES = 2**16
NEWER = "This backup was made by a newer inkloop. Upgrade inkloop to restore it."
DAMAGED = "This backup is cut short or damaged. Use another copy."
FOREIGN = "This is not an inkloop backup, or its beginning is damaged. Give a file that `inkloop backup` wrote."


class Entry(NamedTuple):
    kind: str
    name: str
    content: bytes


class Writer:
    def __init__(self, stream: BinaryIO, revision: str) -> None:
        self.compressed = zstandard.ZstdCompressor(level=1).stream_writer(stream, closefd=False)
        self.checksum, self.began = "", int(time.time())
        about = {"format": FORMAT, "revision": revision, "release": version("inkloop"), "created_at": self.began}
        self.add(FIRST, json.dumps(about).encode())

    def add(self, path: str, content: bytes) -> None:
        self.checksum = _chained(self.checksum, path, content)
        header = tarfile.TarInfo(path)
        header.size, header.mode, header.mtime = len(content), 0o600, self.began
        header.pax_headers = {"comment": self.checksum}  # the one keyword that every tar passes over in silence
        for part in (header.tobuf(tarfile.PAX_FORMAT), content, bytes(-len(content) % tarfile.BLOCKSIZE)):
            self.compressed.write(part)

    def finish(self) -> None:
        """An archive that was not finished is refused as cut short."""
        self.add(LAST, b"")
        self.compressed.write(bytes(2 * tarfile.BLOCKSIZE))
        self.compressed.flush(zstandard.FLUSH_FRAME)


class Reader:
    """`entry` is the current one, already checked."""

    def __init__(self, stream: BinaryIO) -> None:
        self.entries = _checked_entries(stream)
        try:
            first = next(self.entries)
            about = json.loads(first.content)
            if about["format"] > FORMAT:
                raise WrongState(NEWER)
            self.revision = str(about["revision"])
        except (BadInput, ValueError, KeyError, TypeError):
            raise BadInput(FOREIGN) from None
        self.entry = next(self.entries)

    def take(self, *kinds: str) -> Iterator[Entry]:
        """The next entries, for as long as they are of these kinds."""
        while self.entry.kind in kinds:
            taken, self.entry = self.entry, next(self.entries)
            yield taken

    def finish(self) -> None:
        if self.entry.kind != LAST:
            raise BadInput(DAMAGED)


def _checked_entries(stream: BinaryIO) -> Iterator[Entry]:
    checksum = ""
    try:
        plain = zstandard.ZstdDecompressor().stream_reader(stream, closefd=False)
        with tarfile.open(fileobj=io.BufferedReader(plain), mode="r|", bufsize=BUFFER_BYTES) as tar:
            while (header := tar.next()) and header.isfile() and header.size <= ENTRY_BYTES:
                tar.members.clear()  # type: ignore[attr-defined]  # it would remember every header
                content = file.read() if (file := tar.extractfile(header)) else b""
                if (checksum := _chained(checksum, header.name, content)) != header.pax_headers.get("comment"):
                    break
                kind, _, name = header.name.partition("/")
                yield Entry(kind, name, content)
    except (tarfile.TarError, zstandard.ZstdError, ValueError):
        pass
    raise BadInput(DAMAGED)  # a reader stops at the last entry, so it gets here only without one


def _chained(checksum: str, path: str, content: bytes) -> str:
    digest = hashlib.sha256(f"{checksum}\n{path}\n".encode())
    digest.update(content)
    return digest.hexdigest()
