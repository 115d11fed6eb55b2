"""Named arrays as one compressed blob. Nothing is pickled, so loading a blob cannot run code."""

import io
import struct
from typing import Any

import numpy as np
import zstandard
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Integers = NDArray[np.integer[Any]]
Pixels = NDArray[Any]

ZIP_ENTRY = struct.Struct("<26xHH")  # an entry's header ends with the lengths of its name and its extra field


def pack(**arrays: NDArray[Any]) -> bytes:
    archive = io.BytesIO()
    np.savez(archive, allow_pickle=False, **arrays)
    return zstandard.compress(archive.getvalue(), level=1)  # higher levels seek repeats, which these lack


def unpack(blob: bytes) -> dict[str, NDArray[Any]]:
    with np.load(io.BytesIO(zstandard.decompress(blob)), allow_pickle=False) as archive:
        return dict(archive)


def first_array(blob: bytes) -> NDArray[Any]:
    """The one that was packed first. Only the blob's beginning is decompressed."""
    with zstandard.ZstdDecompressor().stream_reader(blob) as archive:
        name_length, extra_length = ZIP_ENTRY.unpack(archive.read(ZIP_ENTRY.size))
        archive.read(name_length + extra_length)
        return np.lib.format.read_array(archive, allow_pickle=False)


def from_text(text: str) -> NDArray[np.uint8]:
    return np.frombuffer(text.encode(errors="replace"), np.uint8)


def to_text(array: NDArray[np.uint8]) -> str:
    return array.tobytes().decode()
