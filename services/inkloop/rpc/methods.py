"""Every call of the API, by name."""

from typing import Any

from google.protobuf.descriptor import MethodDescriptor, ServiceDescriptor
from google.protobuf.message_factory import GetMessageClass

from inkloop.v1 import (
    accounts_pb2,
    benchmark_pb2,
    export_pb2,
    ingest_pb2,
    lexicon_pb2,
    presets_pb2,
    review_pb2,
    verify_pb2,
)

_PROCESSES = {
    accounts_pb2: "ingest",
    ingest_pb2: "ingest",
    presets_pb2: "ingest",
    benchmark_pb2: "ingest",
    verify_pb2: "verify",
    lexicon_pb2: "verify",
    review_pb2: "verify",
    export_pb2: "export",
}

SERVED_BY: dict[ServiceDescriptor, str] = {
    service: process
    for module, process in _PROCESSES.items()
    for service in module.DESCRIPTOR.services_by_name.values()
}
METHODS: dict[str, MethodDescriptor] = {method.name: method for service in SERVED_BY for method in service.methods}


def path_of(method: MethodDescriptor) -> str:
    return f"/{method.containing_service.full_name}/{method.name}"


def request_type(method: MethodDescriptor) -> Any:
    return GetMessageClass(method.input_type)


def reply_type(method: MethodDescriptor) -> Any:
    return GetMessageClass(method.output_type)
