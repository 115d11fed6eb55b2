"""Records: the entries of a page as data, in the shape that a preset's JSON Schema gives."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from difflib import SequenceMatcher
from typing import Any

from jsonschema import Draft202012Validator, SchemaError
from jsonschema.exceptions import best_match
from referencing import Registry
from referencing.exceptions import Unresolvable

from inkloop.core.errors import InvalidField

Record = dict[str, Any]
Schema = Mapping[str, Any]


def check_schema(schema: Schema) -> None:
    try:
        Draft202012Validator.check_schema(dict(schema))
    except SchemaError as error:
        raise InvalidField(error.message[:200], "record_schema", *map(str, error.absolute_path)) from None
    except OverflowError:
        raise InvalidField("a pattern in it repeats something too often", "record_schema") from None
    if schema.get("type", "object") != "object":
        raise InvalidField("it describes one record, so its type is `object`", "record_schema")


def fault(records: object, schema: Schema) -> str | None:
    if not isinstance(records, list) or not all(isinstance(record, dict) for record in records):
        return "`records` is not a list of objects"
    validator = Draft202012Validator(schema, registry=Registry())  # an empty registry fetches no reference
    for number, record in enumerate(records, 1):
        try:
            if error := best_match(validator.iter_errors(record)):
                return f"record {number}, {error.json_path}: {error.message[:200]}"
        except (Unresolvable, RecursionError):
            return "the preset's schema has a `$ref` that leads nowhere"
    return None


def fields(schema: Schema | None) -> dict[str, Any]:
    return dict((schema or {}).get("properties") or {})


def text_fields(names: Iterable[str]) -> dict[str, Any]:
    return {name: {"type": "string"} for name in names}


def renames(old: Mapping[str, Any], new: Mapping[str, Any]) -> dict[str, str]:
    """A field that takes another's place and type is taken for the same one, as long as some field keeps its name."""

    def kind(field: Any) -> object:
        return field.get("type") if isinstance(field, dict) else field

    if len(old) > 1 and old.keys().isdisjoint(new):
        return {}
    blocks = SequenceMatcher(None, list(old), list(new), autojunk=False).get_opcodes()
    return {
        before: after
        for tag, start, end, new_start, new_end in blocks
        if tag == "replace" and end - start == new_end - new_start
        for before, after in zip(list(old)[start:end], list(new)[new_start:new_end], strict=True)
        if before not in new and after not in old and kind(old[before]) == kind(new[after])
    }


def renamed(records: Sequence[Record], names: Mapping[str, str]) -> list[Record]:
    """A value keeps its old name rather than replace another."""
    found = []
    for record in records:
        found.append(moved := dict(record))
        for name in record:
            if name in names and names[name] not in moved:
                moved[names[name]] = moved.pop(name)
    return found


def strings(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from strings(inner)


def with_strings(value: Any, change: Callable[[str], str]) -> Any:
    if isinstance(value, dict):
        return {change(key): with_strings(inner, change) for key, inner in value.items()}
    if isinstance(value, list):
        return [with_strings(inner, change) for inner in value]
    return change(value) if isinstance(value, str) else value


def without_nulls(records: Sequence[Record]) -> list[Record]:
    """Models write null for what a page does not say, whatever the schema."""
    return [{key: value for key, value in record.items() if value is not None} for record in records]
