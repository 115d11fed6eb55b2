"""Messages as JSON, the same in REST, the command and exports."""

from typing import Any

from google.protobuf.json_format import MessageToDict
from google.protobuf.message import Message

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
