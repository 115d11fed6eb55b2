"""PDFium does not give out an image's dictionary. It stands just before the image's data, which PDFium reads in one
piece, so watching the reads finds it."""

import hashlib
import re
from collections import defaultdict
from io import FileIO
from pathlib import Path
from typing import Any

DICTIONARY_BYTES = 2048
OBJECT_START = re.compile(rb"\d\s+\d+\s+obj\s*(?=<<)")


class WatchedFile(FileIO):
    def __init__(self, path: Path) -> None:
        super().__init__(path)
        self._offsets_by_length: dict[int, set[int]] = defaultdict(set)
        self._dictionaries: dict[bytes, set[bytes | None]] = defaultdict(set)  # by the data's hash

    def readinto(self, buffer: Any, /) -> int:
        self._offsets_by_length[len(buffer)].add(self.tell())
        return super().readinto(buffer) or 0

    def dictionaries_of(self, stream: bytes) -> list[bytes]:
        """Of each stream read so far that holds these bytes. None is given if one is in doubt, or encrypted."""
        for offset in self._offsets_by_length.pop(len(stream), ()):  # each once, though all pages have this length
            start = self.seek(max(0, offset - DICTIONARY_BYTES))
            *earlier, dictionary = OBJECT_START.split(self.read(offset - start))
            is_sure = earlier and dictionary.rstrip().endswith(b"stream")
            self._dictionaries[hashlib.sha256(self.read(len(stream))).digest()].add(dictionary if is_sure else None)
        found = self._dictionaries[hashlib.sha256(stream).digest()]
        return [] if None in found else list(filter(None, found))
