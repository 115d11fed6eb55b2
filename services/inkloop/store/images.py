"""A page's master image and thumbnail, which are stored together."""

import asyncio

from inkloop.core.page_image import PageImage
from inkloop.store import keys
from inkloop.store.blobs import Blobs
from inkloop.store.tables import Document


async def put(blobs: Blobs, document: Document, image: PageImage) -> None:
    await asyncio.gather(
        blobs.put(keys.image(document, image.sha256), image.master),
        blobs.put(keys.thumbnail(document, image.sha256), image.thumbnail),
    )
