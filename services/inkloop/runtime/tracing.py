"""OpenTelemetry traces, if OTEL_EXPORTER_OTLP_ENDPOINT is set. Otherwise none of it is even imported.

A trace passes through gRPC in the metadata, and through the queue in the task's row, since a message names no task.
"""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

_tracer: Any = None


def start(service: str) -> None:
    global _tracer
    if os.environ.get("OTEL_EXPORTER_OTLP_ENDPOINT") or os.environ.get("OTEL_EXPORTER_OTLP_TRACES_ENDPOINT"):
        from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
        from opentelemetry.sdk.resources import Resource
        from opentelemetry.sdk.trace import TracerProvider
        from opentelemetry.sdk.trace.export import BatchSpanProcessor

        provider = TracerProvider(resource=Resource.create({"service.name": service}))
        provider.add_span_processor(BatchSpanProcessor(OTLPSpanExporter()))
        _tracer = provider.get_tracer("inkloop")


@contextmanager
def span(name: str, kind: str, parent: str = "", **attributes: str) -> Iterator[None]:
    """`parent` is a W3C traceparent. An error is recorded by its type alone, since its message can quote a page."""
    if _tracer is None:
        yield
        return
    from opentelemetry import propagate, trace

    context = propagate.extract({"traceparent": parent}) if parent else None
    options = {"record_exception": False, "set_status_on_exception": False}
    with _tracer.start_as_current_span(name, context, trace.SpanKind[kind], attributes, **options) as current:
        try:
            yield
        except Exception as error:
            current.set_status(trace.StatusCode.ERROR, type(error).__name__)
            raise


def current() -> str:
    if _tracer is None:
        return ""
    from opentelemetry import propagate

    propagate.inject(carrier := dict[str, str]())
    return carrier.get("traceparent", "")
