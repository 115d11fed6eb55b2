"""Messages as JSON, the same in REST, the command and exports."""

from typing import Any

from google.protobuf.json_format import MessageToDict, ParseDict
from google.protobuf.message import Message
from google.protobuf.struct_pb2 import ListValue, Struct, Value

from inkloop.core.errors import BadInput


def to_json(message: Message) -> dict[str, Any]:
    return MessageToDict(
        message,
        always_print_fields_with_no_presence=True,
        preserving_proto_field_name=True,
        unquote_int64_if_possible=True,
    )


def to_records(records: Message) -> list[dict[str, Any]]:
    try:
        listed: Any = MessageToDict(records)
    except ValueError:
        raise BadInput("The records hold a number that is not finite. Write it as text.") from None
    return list(listed)


def from_records(records: list[dict[str, Any]]) -> ListValue:
    return ListValue(values=[Value(struct_value=ParseDict(record, Struct())) for record in records])
