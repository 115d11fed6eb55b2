"""A PDF's numbered objects, written as they come. The PDF libraries hold a whole document in memory."""

import zlib
from array import array
from typing import BinaryIO

OFFSET_BYTES = 6


class Objects:
    def __init__(self, file: BinaryIO) -> None:
        self.file, self.offsets = file, array("Q", [0])
        file.write(b"%PDF-1.7\n%\xe2\xe3\xcf\xd3\n")

    def reserve(self) -> int:
        """A number to refer to now, for an object that is added later."""
        self.offsets.append(0)
        return len(self.offsets) - 1

    def add(self, entries: str, stream: bytes | None = None, *, number: int = 0) -> int:
        number = number or self.reserve()
        self.offsets[number] = self.file.tell()
        if stream is None:
            self.file.write(f"{number} 0 obj\n<<{entries}>>\nendobj\n".encode())
        else:
            head = f"{number} 0 obj\n<<{entries} /Length {len(stream)}>>\nstream\n".encode()
            self.file.writelines([head, stream, b"\nendstream\nendobj\n"])
        return number

    def add_packed(self, stream: bytes, entries: str = "") -> int:
        return self.add(f"{entries} /Filter /FlateDecode", zlib.compress(stream))

    def finish(self, root: int, info: int) -> None:
        """A cross-reference stream, because the older table cannot point past 10 GB."""
        number = self.reserve()
        start = self.offsets[number] = self.file.tell()
        table = b"".join(bytes([offset > 0]) + offset.to_bytes(OFFSET_BYTES) + b"\0" for offset in self.offsets)
        entries = f"/Type /XRef /Size {number + 1} /W [1 {OFFSET_BYTES} 1] /Root {root} 0 R /Info {info} 0 R"
        self.add(entries, table, number=number)
        self.file.write(f"startxref\n{start}\n%%EOF\n".encode())


def string(text: str) -> str:
    return f"<feff{text.encode('utf-16-be').hex()}>"
