"""Gets hold of a document's file, whether it was uploaded or is to be fetched."""

import asyncio
from collections.abc import Collection
from pathlib import Path
from threading import Event

from inkloop import outside
from inkloop.core.errors import BadInput
from inkloop.store import keys
from inkloop.store.blobs import Blobs
from inkloop.store.tables import Document, Source

FETCH_SECONDS = 4 * 3600


async def take(blobs: Blobs, document: Document, source: Source, scratch: Path, allowed_hosts: Collection[str]) -> Path:
    """Keeps a copy that its sender cannot replace, since a signed URL works again until it expires."""
    upload, kept = keys.upload(document, source.id), keys.source(document, source.id)
    if await blobs.size(kept) is None:
        if source.url:
            await _fetch(source, scratch, allowed_hosts)
            await blobs.put(kept, scratch)
            return scratch
        _check_arrival(source, await blobs.size(upload))
        await blobs.move(upload, kept)
        _check_arrival(source, await blobs.size(kept))
    return await blobs.local_file(kept, scratch)


async def _fetch(source: Source, file: Path, allowed_hosts: Collection[str]) -> None:
    stop = Event()
    try:
        async with asyncio.timeout(FETCH_SECONDS):
            await asyncio.to_thread(outside.fetch, source.url, source.authorization, file, allowed_hosts, stop)
    except TimeoutError:
        raise BadInput(f"the download took over {FETCH_SECONDS // 3600} hours. Upload the file instead.") from None
    finally:
        stop.set()


def _check_arrival(source: Source, size: int | None) -> None:
    if size != source.size:
        raise BadInput(f"{size or 0:,} bytes arrived, and {source.size:,} were announced. Upload it again.")
