"""Where a document's blobs lie. All are under one prefix, so that deleting it leaves nothing."""

import re

from inkloop.core.learning import ENGINE_VERSION
from inkloop.store.tables import Document

CLOSE = "close"  # names the features that the built-in recognisers give for learning
KRAKEN = "kraken-"  # begins the name of a kraken model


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


def features(document: Document, image_hash: str, is_table: bool, recogniser: str) -> str:
    parts = [image_hash, str(ENGINE_VERSION), "table" if is_table else "", recogniser]
    return f"{prefix(document)}features/{'-'.join(filter(None, parts))}"


def line_features(features_key: str, places_hash: str) -> str:
    """Of the lines that were cut out of that page by their own outlines."""
    return f"{features_key}.{places_hash}"


def is_outdated_features(key: str, document: Document) -> bool:
    """Those of an earlier engine, or of a trained recogniser that the document does not read with."""
    found = re.search(r"/features/[0-9a-f]+-(\d+)(?:-table)?-?([^.]*)", key)
    if found is None:
        return False
    in_use = [recogniser_name(document.recogniser_key)] if document.recogniser_key else ["", CLOSE]
    is_current = found[2] in in_use or found[2].startswith(KRAKEN)
    return int(found[1]) < ENGINE_VERSION or not is_current


def image_hash_in(key: str) -> str | None:
    """Of an image, or of what is derived from it alone."""
    found = re.search(r"/(?:images|thumbnails|features)/([0-9a-f]+)[^/]*$", key)
    return found[1] if found else None


def reply(document: Document, name: str) -> str:
    return f"{prefix(document)}replies/{name}.json.zst"


# A task's output is named after its claim, so that a worker that lost its claim cannot overwrite its successor's.


def hand(document: Document, claim: str | None) -> str:
    return f"{prefix(document)}hands/{claim}"


def checkpoint(document: Document, claim: str | None, steps_done: int) -> str:
    return f"{prefix(document)}checkpoints/{claim}-{steps_done}"


def recogniser(document: Document, checkpoint_key: str) -> str:
    """A document's own copy of a training's last checkpoint."""
    return f"{prefix(document)}recognisers/{recogniser_name(checkpoint_key)}"


def recogniser_name(key: str | None) -> str:
    return (key or "").rpartition("/")[2]


def step_result(document: Document, claim: str | None) -> str:
    return f"{prefix(document)}steps/{claim}.json.zst"


def export(document: Document, claim: str | None, ending: str) -> str:
    return f"{prefix(document)}exports/{claim}.{ending}"
