"""Numbers and dates in records. What could be read in two ways stays as it is written."""

import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from inkloop.core.presets.preset_steps import Normalise
from inkloop.core.records import Record

_DIGITS = str.maketrans("OoIl|SBZ", "00111582")
# A letter at the end is left alone unless it is O or I: 10l and 5s are livres and shillings.
_CONFUSED = re.compile(r"(?<![^\W_])[\dOoIl|SBZ][\dOoIl|SBZ.,]*[\dOI](?![^\W_])")
_GROUPS = r"(?:\d+|[1-9]\d{{0,2}}(?:[{} '’\xa0\u202f]\d{{3}})+)"
LONGEST = 60


def repaired(records: Sequence[Record], types: Mapping[str, str]) -> list[Record]:
    def repair(value: str, _kind: str) -> str:
        return _CONFUSED.sub(
            lambda match: match[0].translate(_DIGITS) if re.search(r"\d", match[0]) else match[0], value
        )

    return _changed(records, types, repair)


def normalised(records: Sequence[Record], types: Mapping[str, str], options: Normalise) -> list[Record]:
    def normalise(value: str, kind: str) -> Any:
        meanings = _dates(value.strip(), options) if kind == "date" else _numbers(value.strip(), options.decimal_mark)
        return meanings.pop() if len(meanings) == 1 else value

    return _changed(records, types, normalise)


def changes(before: Sequence[Record], after: Sequence[Record]) -> int:
    return sum(old.get(name) != value for old, new in zip(before, after, strict=True) for name, value in new.items())


def _changed(records: Sequence[Record], types: Mapping[str, str], change: Callable[[str, str], Any]) -> list[Record]:
    return [
        {
            name: change(value, types[name])
            if name in types and isinstance(value, str) and len(value) <= LONGEST
            else value
            for name, value in record.items()
        }
        for record in records
    ]


def _numbers(text: str, decimal_mark: str | None) -> set[Any]:
    meanings: set[Any] = set()
    for mark in decimal_mark or ".,":
        pattern = rf"([-−+]?)({_GROUPS.format(',' if mark == '.' else '.')})(?:[{mark}](\d+))?"
        if (found := re.fullmatch(pattern, text)) and sum(map(str.isdigit, text)) <= 15:  # a double holds no more
            digits = ("-" if found[1] in ("-", "−") else "") + re.sub(r"\D", "", found[2])
            meanings.add(float(f"{digits}.{found[3]}") if found[3] else int(digits))
    return meanings


def _dates(text: str, options: Normalise) -> set[Any]:
    """Only whole dates with their century, as ISO 8601. The calendar is taken as it is written."""
    import dateparser  # slow to import

    years = re.findall(r"(?<!\d)\d{4}(?!\d)", text)
    if len(years) != 1:
        return set()
    meanings = set()
    for order in (
        ["YMD"] if text.startswith(years[0]) else [options.date_order] if options.date_order else ["DMY", "MDY"]
    ):
        settings: Any = {"DATE_ORDER": order, "STRICT_PARSING": True, "PARSERS": ["absolute-time"]}
        found = dateparser.parse(text, languages=list(options.languages), settings=settings)
        if found and found.year == int(years[0]):
            meanings.add(found.date().isoformat())
    return meanings
