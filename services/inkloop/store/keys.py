"""Where a document's blobs lie. All are under one prefix, so that deleting it leaves nothing."""

import re

from inkloop.store.tables import Document


def prefix(document: Document) -> str:
    return f"{document.workspace}/{document.id}/"


def upload(document: Document, source_id: str) -> str:
    return f"{prefix(document)}uploads/{source_id}"


def source(document: Document, source_id: str) -> str:
    return f"{prefix(document)}sources/{source_id}"


def image(document: Document, image_hash: str) -> str:
    return f"{prefix(document)}images/{image_hash}.jpg"


def thumbnail(document: Document, image_hash: str) -> str:
    return f"{prefix(document)}thumbnails/{image_hash}.jpg"


def features(document: Document, image_hash: str, version: str) -> str:
    return f"{prefix(document)}features/{image_hash}-{version}"


def image_hash_in(key: str) -> str | None:
    """Of an image, or of what is derived from it alone."""
    found = re.search(r"/(?:images|thumbnails|features)/([0-9a-f]+)[^/]*$", key)
    return found[1] if found else None


def reply(document: Document, name: str) -> str:
    return f"{prefix(document)}replies/{name}.json.zst"


# A task's output is named after its claim, so that a worker that lost its claim cannot overwrite its successor's.


def hand(document: Document, claim: str | None) -> str:
    return f"{prefix(document)}hands/{claim}"


def step_result(document: Document, claim: str | None) -> str:
    return f"{prefix(document)}steps/{claim}.json.zst"


def export(document: Document, claim: str | None, ending: str) -> str:
    return f"{prefix(document)}exports/{claim}.{ending}"
