"""A page's master image and thumbnail, which are stored together."""

import asyncio

from inkloop.core.page_image import PageImage
from inkloop.store import integrity, keys
from inkloop.store.blobs import Blobs, DamagedBlob
from inkloop.store.tables import Document


async def put(blobs: Blobs, document: Document, image: PageImage) -> None:
    await asyncio.gather(
        blobs.put(keys.image(document, image.sha256), image.master),
        blobs.put(keys.thumbnail(document, image.sha256), image.thumbnail),
    )


async def get(blobs: Blobs, document: Document, image_hash: str) -> bytes:
    """The master, checked against its hash."""
    key = keys.image(document, image_hash)
    if integrity.is_damaged(key, master := await blobs.get(key)):
        raise DamagedBlob("The page's stored image is damaged. `inkloop doctor --all` makes it again.")
    return master


async def are_whole(blobs: Blobs, document: Document, image_hash: str) -> bool:
    both = keys.image(document, image_hash), keys.thumbnail(document, image_hash)
    return all([await integrity.is_whole(blobs, key) for key in both])
