"""What TEI's header says of the document, and of its letters."""

import re
from contextlib import suppress
from datetime import date

from inkloop.core.records import Record, strings
from inkloop.export.edition import Edition, records_of
from inkloop.export.markup import element, escaped
from inkloop.v1.verify_pb2 import Page


def description(edition: Edition) -> str:
    title, catalogue = edition.document.title, edition.document.catalogue
    identifier = element("repository", catalogue.repository) + element("idno", catalogue.shelfmark)
    dates = element("origDate", catalogue.dates)
    history = f"<history><origin>{dates}</origin></history>" if dates else ""
    rights = f"<availability>{element('p', catalogue.rights)}</availability>" if catalogue.rights else ""
    scope = "Only the pages that a person verified." if edition.verified_only else "All pages, verified or not."
    return (
        f"<fileDesc>\n<titleStmt><title>{escaped(title)}</title></titleStmt>\n"
        f"<publicationStmt><authority>{escaped(catalogue.repository)}</authority>{rights}</publicationStmt>\n"
        f"<sourceDesc><msDesc><msIdentifier>{identifier or '<idno/>'}{element('msName', title)}</msIdentifier>"
        f"{history}</msDesc></sourceDesc>\n</fileDesc>\n"
        f"<encodingDesc><samplingDecl><p>{scope}</p></samplingDecl></encodingDesc>\n"
    )


def letters(page: Page, edition: Edition) -> str:
    """A `correspDesc` for each verified record, where records have a sender or a recipient."""
    if not (page.records_verified and {"sender", "recipient"} & set(edition.record_fields or ())):
        return ""
    records, derived = records_of(page), records_of(page, derived=True)
    actions = map(_actions, records, derived if len(derived) == len(records) else records)
    return "".join(f'<correspDesc corresp="#page-{page.number}">{own}</correspDesc>\n' for own in actions if own)


def _actions(record: Record, derived: Record) -> str:
    def named(name: str, field: str) -> str:
        return "".join(element(name, value.strip()) for value in strings(record.get(field)))

    sent = named("persName", "sender") + named("placeName", "place")
    if written := str(record.get("date") or "").strip():
        sent += f"<date{when(str(derived.get('date'))) or when(written)}>{escaped(written)}</date>"
    actions = {"sent": sent, "received": named("persName", "recipient")}
    return "".join(f'<correspAction type="{kind}">{own}</correspAction>' for kind, own in actions.items() if own)


def when(value: str) -> str:
    """The attribute, if that is a year, a month or a day as ISO 8601 writes it."""
    if re.fullmatch(r"[0-9]{4}(-[0-9]{2}){0,2}", value):
        with suppress(ValueError):
            date.fromisoformat(f"{value}-01-01"[:10])
            return f' when="{value}"'
    return ""
