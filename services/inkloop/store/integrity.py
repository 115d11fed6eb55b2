"""Whether a blob is still what was stored, as far as its key and its format tell."""

import hashlib
import re

import zstandard

from inkloop.store.blobs import Blobs, MissingBlob

CHECKED = re.compile(r"/images/(?P<sha256>[0-9a-f]+)\.jpg$|/thumbnails/|\.json\.zst$")
JPEG_START, JPEG_END = b"\xff\xd8", b"\xff\xd9"


def can_check(key: str) -> bool:
    return bool(CHECKED.search(key))


def is_damaged(key: str, content: bytes) -> bool:
    if not (found := CHECKED.search(key)):
        return False
    if found["sha256"]:
        return hashlib.sha256(content).hexdigest() != found["sha256"]
    if key.endswith(".jpg"):  # a thumbnail is named after its master, so it has no hash of its own
        return not (content.startswith(JPEG_START) and content.endswith(JPEG_END))
    try:
        return not zstandard.decompress(content)
    except zstandard.ZstdError:
        return True


async def is_whole(blobs: Blobs, key: str) -> bool:
    if not can_check(key):
        return await blobs.size(key) is not None
    try:
        return not is_damaged(key, await blobs.get(key))
    except MissingBlob:
        return False
