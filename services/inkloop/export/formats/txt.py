"""Plain text. Each page stands under a line that says whether a person verified it."""

from collections.abc import AsyncIterator
from pathlib import Path

from inkloop.v1.ingest_pb2 import Document
from inkloop.v1.verify_pb2 import Page


async def write(path: Path, document: Document, pages: AsyncIterator[Page]) -> None:
    with path.open("w", encoding="utf-8", newline="\n") as file:
        async for page in pages:
            file.write(f"[Page {page.number}: {_standing(page)}]\n")
            file.write(f"{page.text}\n\n" if page.text else "\n")


def _standing(page: Page) -> str:
    if page.verified:
        return "verified"
    if page.state in ("skipped", "blank", "failed"):
        return f"{page.state}, not verified"
    return "not verified" if page.HasField("reading") else "not read, not verified"
