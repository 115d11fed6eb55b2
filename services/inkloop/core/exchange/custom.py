"""PAGE's `custom` attribute, as Transkribus writes it: `readingOrder {index:0;} person {offset:4; length:5;}`."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from inkloop.core.layout import Point
from inkloop.core.text.typed import storable

_SPECIAL = re.compile(r"""[\\"'{}:;\s\x00-\x1f\ufffe\uffff]""")
_SPECIAL_IN_TYPE = re.compile(r"[\\{};\x00-\x1f\ufffe\uffff]|^\s|\s$")
_ESCAPE = re.compile(r"\\u([0-9a-fA-F]{4})")


class Entry(NamedTuple):
    name: str
    properties: Mapping[str, str]


def parse(custom: str) -> list[Entry]:
    entries = []
    for written in custom.split("}")[:-1]:
        before, brace, body = written.rpartition("{")
        if brace and (name := _unescaped("".join(before.split()[-1:]))):
            pairs = (pair.partition(":") for pair in body.split(";") if pair.strip())
            properties = {_unescaped(key): _unescaped(value) if colon else "true" for key, colon, value in pairs}
            entries.append(Entry(name, {key: value for key, value in properties.items() if key and value}))
    return entries


def find(entries: Iterable[Entry], name: str) -> Mapping[str, str]:
    """What is said of the element as a whole, and not of a range of its text."""
    return next((own for found, own in entries if found == name and "offset" not in own), {})


def written(entries: Iterable[Entry]) -> str:
    return " ".join(
        _escaped(name) + " {" + " ".join(f"{_escaped(key)}:{_escaped(own[key])};" for key in own if own[key]) + "}"
        for name, own in entries
    )


def structure(type_name: str, *, strict: bool) -> str:
    """It must come last, since eScriptorium reads to the last semicolon. Only Transkribus undoes escapes."""
    return f"structure {{type:{_escaped(type_name, _SPECIAL if strict else _SPECIAL_IN_TYPE)};}}" if type_name else ""


def numbers(points: Sequence[Point]) -> str:
    return ",".join([f"{x},{y}" for x, y in points])


def _escaped(text: str, special: re.Pattern[str] = _SPECIAL) -> str:
    return special.sub(lambda found: f"\\u{ord(found[0]):04x}", text)


def _unescaped(text: str) -> str:
    if "\\" not in text:
        return text.strip()
    halves = _ESCAPE.sub(lambda found: chr(int(found[1], 16)), text.strip())
    return storable(halves.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "ignore"))
