"""Which fields of a record hold numbers and dates."""

from inkloop.core.presets.preset_steps import TypedFields
from inkloop.core.records import Schema


def typed(schema: Schema | None, options: TypedFields) -> dict[str, str]:
    """Each field that holds a `number` or a `date`."""
    found = {}
    for name, field in ((schema or {}).get("properties") or {}).items():
        described = field if isinstance(field, dict) else {}
        if described.get("format") == "date":
            found[name] = "date"
        elif described.get("format") == "number" or described.get("type") in ("number", "integer"):
            found[name] = "number"
    return found | options.fields
