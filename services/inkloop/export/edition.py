"""What a format is given to write, and the words in which all formats describe it."""

import unicodedata
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from inkloop.core.layout import Layout, Line
from inkloop.core.records import Record
from inkloop.rpc.layouts import layout_of
from inkloop.rpc.messages import to_records
from inkloop.v1.ingest_pb2 import Document
from inkloop.v1.verify_pb2 import Page

CATALOGUE_FIELDS = ("shelfmark", "repository", "dates", "rights")


@dataclass(frozen=True)
class Edition:
    document: Document
    pages: Iterable[Page]  # can be gone through once
    image: Callable[[Page], bytes | None]  # the JPEG master of a page that has an `image_hash`, unless it is lost
    record_fields: Sequence[str] | None = None  # None where the preset has no records
    verified_only: bool = False
    derived_fields: Sequence[str] = ()  # those that the preset's steps repair, normalise or add

    @property
    def catalogue(self) -> dict[str, str]:
        values = {name: getattr(self.document.catalogue, name) for name in CATALOGUE_FIELDS}
        return {name: value for name, value in values.items() if value}

    def image_name(self, page: Page) -> str:
        return f"{page.number:0{max(len(str(self.document.pages)), 4)}}.jpg"

    @property
    def facts(self) -> dict[str, str]:
        """All but the title."""
        facts = {name.capitalize(): value for name, value in self.catalogue.items()}
        return {**facts, "Pages": "verified pages only"} if self.verified_only else facts


def standing(page: Page) -> str:
    if page.verified:
        return "verified"
    if page.state in ("skipped", "blank", "failed"):
        return f"{page.state}, not verified"
    return "not verified" if page.text or page.HasField("reading") else "not read, not verified"


def page_name(page: Page) -> str:
    return f"Page {page.number} ({page.label})" if page.label else f"Page {page.number}"


def page_facts(page: Page) -> dict[str, str]:
    facts = {"Status": standing(page), "Folio": page.label, "Source": page.source}
    if page.verified:
        facts |= {"Verified by": page.verified_by, "Verified at": page.verify_time.ToJsonString()}
    return {name: value for name, value in facts.items() if value}


def page_note(page: Page) -> str:
    status = f"Verified by {page.verified_by}" if page.verified else standing(page).capitalize()
    return f"{status}. Source: {page.source}" if page.source else f"{status}."


def page_layout(page: Page) -> Layout:
    """A person's, or else the reading's. Its text is always the page's, and all its lines and regions have ids."""
    for own in (page, page.reading):
        layout = layout_of(own.lines, own.regions)
        if (layout.lines or layout.regions) and layout.text.rstrip("\n") == page.text.rstrip("\n"):
            return layout if all(line.id and line.region for line in layout.lines) else layout.tidied()
    return Layout(lines=[Line(text=text) for text in page.text.split("\n")] if page.text else []).tidied()


def records_of(page: Page, *, derived: bool = False) -> list[Record]:
    return [_with_integers(record) for record in to_records(page.derived_records if derived else page.records)]


def _with_integers(value: Any) -> Any:
    """A message holds every number as a float, and a year is not 1848.0."""
    if isinstance(value, dict):
        return {key: _with_integers(inner) for key, inner in value.items()}
    if isinstance(value, list):
        return [_with_integers(inner) for inner in value]
    return int(value) if isinstance(value, float) and value.is_integer() else value


def runs_leftwards(text: str) -> bool:
    """The first letter decides, as in Unicode's bidirectional algorithm."""
    return next((kind for kind in map(unicodedata.bidirectional, text) if kind in ("L", "R", "AL")), "L") != "L"
