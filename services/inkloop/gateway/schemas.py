"""Pydantic models made from the protos' messages, so that REST and its OpenAPI cannot drift from gRPC."""

from datetime import datetime
from functools import cache
from typing import Annotated, Any

from google.protobuf.descriptor import Descriptor, FieldDescriptor
from pydantic import BaseModel, ConfigDict, Field, create_model

SCALARS: dict[int, Any] = {
    FieldDescriptor.TYPE_STRING: str,
    FieldDescriptor.TYPE_BOOL: bool,
    FieldDescriptor.TYPE_DOUBLE: Annotated[float, Field(allow_inf_nan=False)],
    FieldDescriptor.TYPE_INT32: Annotated[int, Field(ge=-(2**31), lt=2**31)],
    FieldDescriptor.TYPE_INT64: Annotated[int, Field(ge=-(2**53), le=2**53)],
}
WELL_KNOWN: dict[str, Any] = {"google.protobuf.Timestamp": datetime, "google.protobuf.ListValue": list[dict[str, Any]]}


@cache
def model(message: Descriptor, without: frozenset[str] = frozenset(), strict: bool = True) -> type[BaseModel]:
    """Unless it is strict, `false` passes for a budget of 0. A query's values are all text, so its model cannot be."""
    fields: dict[str, Any] = {
        field.name: (_type(field), _default(field)) for field in message.fields if field.name not in without
    }
    return create_model(message.name, __config__=ConfigDict(extra="forbid", strict=strict), **fields)


def _default(field: Any) -> Any:
    """A field with a default is in every reply, which tools that generate types rely on."""
    if field.has_presence:
        return None
    return {} if field.message_type and field.message_type.GetOptions().map_entry else field.default_value


def _type(field: Any) -> Any:
    inner = field.message_type
    if inner is None:
        one = SCALARS[field.type]
    elif inner.GetOptions().map_entry:
        return dict[str, _type(inner.fields_by_name["value"])]  # type: ignore[misc]
    else:
        one = WELL_KNOWN.get(inner.full_name) or model(inner)
    return list[one] if field.is_repeated else one  # type: ignore[valid-type]
