"""Each format writes a stream of pages to a file, holding one page at a time."""

from collections.abc import AsyncIterator, Awaitable, Callable
from pathlib import Path

from inkloop.export.formats import csv, json, txt
from inkloop.v1.ingest_pb2 import Document
from inkloop.v1.verify_pb2 import Page

Writer = Callable[[Path, Document, AsyncIterator[Page]], Awaitable[None]]

WRITERS: dict[str, Writer] = {"txt": txt.write, "json": json.write, "csv": csv.write}
