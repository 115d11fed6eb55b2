"""Marks and tags under Transkribus's names. Its offsets count UTF-16 units, as Java's do."""

import re
from bisect import bisect_left
from collections.abc import Container, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import accumulate

from inkloop.core.exchange.custom import Entry
from inkloop.core.exchange.spans import ADDED, DELETED, UNCLEAR, Span
from inkloop.core.layout import ABBREVIATION, DATE, NOTE, PERSON, PLACE
from inkloop.core.text.marks import ILLEGIBLE, LOST

NAMES = {ABBREVIATION: "abbrev", NOTE: "comment"}
KINDS = {name: kind for kind, name in NAMES.items()}
VALUE_KEYS = {ABBREVIATION: "expansion", NOTE: "comment", PLACE: "placeName", PERSON: "name", DATE: "when"}
MARKS = {"unclear": UNCLEAR, "add": ADDED, "addition": ADDED, "del": DELETED, "deletion": DELETED, "gap": ILLEGIBLE}
MARK_ENTRIES = {
    DELETED: Entry("textStyle", {"strikethrough": "true"}),
    ADDED: Entry("add", {}),
    UNCLEAR: Entry("unclear", {}),
    ILLEGIBLE: Entry("gap", {}),
    LOST: Entry("gap", {"reason": "lost"}),
}
# Transkribus says `continued` of every part of a tag, so inkloop adds which part it is.
PARTS = {(False, True): "first", (True, True): "middle", (True, False): "last"}
PART, TAG_ONLY = "inkloopPart", "inkloopTagOnly"
OWN_KEYS = ("offset", "length", "continued", PART, TAG_ONLY)
DATE_KEYS = ("year", "month", "day")
UNSET_STYLES = ("false", "0", "0.0")

_ISO_DATE = re.compile(r"(?!0000)([0-9]{4})(?:-(0[1-9]|1[0-2])(?:-(0[1-9]|[12][0-9]|3[01]))?)?")


def entries_of(text: str, spans: Sequence[Span]) -> Iterator[Entry]:
    units = _units(text) if spans else []
    marks = {(span.kind, _extent(span)) for span in spans}
    described = {(MARKS.get(span.kind), _extent(span)) for span in spans if span.attributes}
    for span in spans:
        if (span.kind, _extent(span)) in described:
            continue  # the tag that says more of this mark stands for both
        name, properties = MARK_ENTRIES.get(span.kind) or Entry(NAMES.get(span.kind, span.kind), _properties(span))
        own = {"offset": str(units[span.start]), "length": str(units[span.end] - units[span.start])}
        if part := PARTS.get((span.continued, span.runs_on)):
            own |= {"continued": "true", PART: part}
        if span.kind in MARKS and not (span.attributes and (MARKS[span.kind], _extent(span)) in marks):
            own[TAG_ONLY] = "true"
        yield Entry(name, {**own, **properties})


def _extent(span: Span) -> tuple[int, int, bool, bool]:
    return span.start, span.end, span.continued, span.runs_on


def _properties(tag: Span) -> dict[str, str]:
    properties = {key: value for key, value in tag.attributes.items() if key not in OWN_KEYS}
    if tag.kind == DATE and (date := _ISO_DATE.fullmatch(tag.value)):
        return properties | {key: str(int(part)) for key, part in zip(DATE_KEYS, date.groups(), strict=True) if part}
    if tag.value and not (tag.kind == PERSON and tag.value == _full_name(properties)):
        properties[VALUE_KEYS.get(tag.kind, "value")] = tag.value
    return properties


def spans_of(text: str, entries: Sequence[Entry], from_above: Container[str] = ()) -> Iterator[Span]:
    """`from_above` are the kinds of tag that run on from the line before."""
    ranges = [entry for entry in entries if "offset" in entry.properties]
    if not ranges:
        return
    units, letters = _units(text), [offset for offset, character in enumerate(text) if character.isalnum()]
    for name, given in ranges:
        offset, length = int(given["offset"]), max(int(given.get("length", "0")), 0)
        start, end = (min(bisect_left(units, unit), len(text)) for unit in (offset, offset + length))
        before, upto = bisect_left(letters, start), bisect_left(letters, end)
        continued, runs_on = given.get(PART) in ("middle", "last"), given.get(PART) in ("first", "middle")
        rest = {key: value for key, value in given.items() if key not in OWN_KEYS}
        span = Span(KINDS.get(name, name), start, end, continued=continued, runs_on=runs_on)
        if TAG_ONLY not in given:
            mark, rest = _mark(name, rest, covers_letters=before < upto)
            if mark:
                yield replace(span, kind=mark)
            if not rest and (mark or name == "textStyle"):
                continue
        if "continued" in given and PART not in given:
            span = replace(span, continued=span.kind in from_above and not before, runs_on=upto == len(letters))
        yield _tag(span, rest)


def _mark(name: str, given: dict[str, str], *, covers_letters: bool) -> tuple[str | None, dict[str, str]]:
    """The mark that an entry is, if any, and what else it says."""
    if name == "textStyle":
        styles = {key: value for key, value in given.items() if value not in UNSET_STYLES}
        return DELETED if styles.pop("strikethrough", "") else None, styles
    if name == "gap" and covers_letters:  # a gap would take the place of what someone read there
        return None, given
    if name == "gap" and given.get("reason") in ("lost", "illegible"):
        return f"[{given['reason']}]", {key: value for key, value in given.items() if key != "reason"}
    return MARKS.get(name), given


def _tag(span: Span, given: dict[str, str]) -> Span:
    value = given.pop(VALUE_KEYS.get(span.kind, "value"), "")
    if span.kind == PERSON:
        value = value or _full_name(given)
    elif span.kind == DATE and not value:
        year, month, day = (given.get(key, "").lstrip("0") for key in DATE_KEYS)
        date = f"{year:0>4}-{month:0>2}-{day:0>2}".removesuffix("-00").removesuffix("-00")
        if _ISO_DATE.fullmatch(date):
            value, given = date, {key: own for key, own in given.items() if key not in DATE_KEYS}
    return replace(span, value=value, attributes=given)


def _full_name(given: Mapping[str, str]) -> str:
    return f"{given.get('firstname', '')} {given['lastname']}".strip() if "lastname" in given else ""


def _units(text: str) -> list[int]:
    return [0, *accumulate(2 if character > "\uffff" else 1 for character in text)]
