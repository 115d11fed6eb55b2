"""JSON: the document's fields, and a list `pages` with text, records, geometry and provenance."""

import json
from pathlib import Path
from typing import Any

from inkloop.export.edition import Edition, lines_of, records_of
from inkloop.rpc.messages import to_json
from inkloop.v1.transcribe_pb2 import Line
from inkloop.v1.verify_pb2 import Page

DOCUMENT_FIELDS = ("id", "title", "catalogue", "preset", "preset_version", "preset_hash")
READING_FIELDS = ("engine", "preset_hash", "context_hash", "create_time", "warning")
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
    "imported",
    "failure",
    "text",
    "records",
    "records_verified",
    "clean_text",
    "derived_records",
    "image_hash",
    "width",
    "height",
)


def write(path: Path, edition: Edition) -> None:
    head = {**_chosen(to_json(edition.document), DOCUMENT_FIELDS), "verified_only": edition.verified_only}
    with path.open("w", encoding="utf-8", newline="\n") as file:
        file.write(json.dumps(head, ensure_ascii=False).removesuffix("}") + ', "pages": [')
        separator = "\n"
        for page in edition.pages:
            file.write(separator + json.dumps(_page(page), ensure_ascii=False))
            separator = ",\n"
        file.write("\n]}\n")


def _page(page: Page) -> dict[str, Any]:
    without_lines = Page()  # to_json is slow on thousands of points
    without_lines.CopyFrom(page)
    del without_lines.lines[:]
    if page.HasField("reading"):
        del without_lines.reading.lines[:]
    values = to_json(without_lines)
    if page.HasField("records"):
        values["records"] = records_of(page)
    if page.HasField("derived_records"):
        values["derived_records"] = records_of(page, derived=True)
    reading = _chosen(values["reading"], READING_FIELDS) if "reading" in values else None
    return {**_chosen(values, PAGE_FIELDS), "reading": reading, "lines": [_line(line) for line in lines_of(page)]}


def _line(line: Line) -> dict[str, Any]:
    words = [
        {
            "text": word.text,
            "confidence": round(word.confidence, 3) if word.HasField("confidence") else None,
            "doubtful": word.doubtful,
        }
        for word in line.words
    ]
    return {"text": line.text, "polygon": [(point.x, point.y) for point in line.polygon], "words": words}


def _chosen(values: dict[str, Any], fields: tuple[str, ...]) -> dict[str, Any]:
    return {name: values.get(name) for name in fields}
