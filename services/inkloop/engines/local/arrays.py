"""Named arrays as one compressed blob. Nothing is pickled, so loading a blob cannot run code."""

import io
from typing import Any

import numpy as np
import zstandard
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Integers = NDArray[np.integer[Any]]
Pixels = NDArray[Any]


def pack(**arrays: NDArray[Any]) -> bytes:
    archive = io.BytesIO()
    np.savez(archive, allow_pickle=False, **arrays)
    return zstandard.compress(archive.getvalue())


def unpack(blob: bytes) -> dict[str, NDArray[Any]]:
    with np.load(io.BytesIO(zstandard.decompress(blob)), allow_pickle=False) as archive:
        return dict(archive)


def from_text(text: str) -> NDArray[np.uint8]:
    return np.frombuffer(text.encode(errors="replace"), np.uint8)


def to_text(array: NDArray[np.uint8]) -> str:
    return array.tobytes().decode()
