"""JSON: the document's fields, and a list `pages` with text, records, layout and provenance."""

import json
from pathlib import Path
from typing import Any

from inkloop.core.layout import Line, Word
from inkloop.export.edition import Edition, page_layout, records_of
from inkloop.rpc.messages import to_json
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
    del without_lines.lines[:], without_lines.regions[:]
    if page.HasField("reading"):
        del without_lines.reading.lines[:], without_lines.reading.regions[:]
    values = to_json(without_lines)
    if page.HasField("records"):
        values["records"] = records_of(page)
    if page.HasField("derived_records"):
        values["derived_records"] = records_of(page, derived=True)
    reading = _chosen(values["reading"], READING_FIELDS) if "reading" in values else None
    layout = page_layout(page)
    return {
        **_chosen(values, PAGE_FIELDS),
        "reading": reading,
        "regions": [region.model_dump() for region in layout.regions],
        "lines": list(map(_line, layout.lines)),
    }


def _line(line: Line) -> dict[str, Any]:
    return {**vars(line), "tags": list(map(vars, line.tags)), "words": list(map(_word, line.words))}


def _word(word: Word) -> dict[str, Any]:
    return {name: round(value, 3) if isinstance(value, float) else value for name, value in vars(word).items()}


def _chosen(values: dict[str, Any], fields: tuple[str, ...]) -> dict[str, Any]:
    return {name: values.get(name) for name in fields}
