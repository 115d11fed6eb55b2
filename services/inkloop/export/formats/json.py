"""JSON: the document's fields, and a list `pages`."""

import json
from collections.abc import AsyncIterator
from pathlib import Path
from typing import Any

from inkloop.rpc.messages import to_json
from inkloop.v1.ingest_pb2 import Document
from inkloop.v1.verify_pb2 import Page

DOCUMENT_FIELDS = ("id", "title", "catalogue", "preset", "preset_version", "preset_hash")
PAGE_FIELDS = (
    "id",
    "number",
    "label",
    "source",
    "state",
    "verified",
    "verified_by",
    "approved_by",
    "verify_time",
    "failure",
    "text",
    "records",
    "records_verified",
)


async def write(path: Path, document: Document, pages: AsyncIterator[Page]) -> None:
    with path.open("w", encoding="utf-8", newline="\n") as file:
        file.write(_dump(to_json(document), DOCUMENT_FIELDS).removesuffix("}") + ', "pages": [')
        separator = "\n"
        async for page in pages:
            file.write(separator + _dump(to_json(page), PAGE_FIELDS))
            separator = ",\n"
        file.write("\n]}\n")


def _dump(values: dict[str, Any], fields: tuple[str, ...]) -> str:
    return json.dumps({name: values.get(name) for name in fields}, ensure_ascii=False)
