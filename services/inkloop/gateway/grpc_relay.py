"""Passes gRPC calls on to the service that serves them, as bytes, with their credentials and deadline."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import partial
from typing import Any

import grpc
from google.protobuf.descriptor import MethodDescriptor, ServiceDescriptor

from inkloop.core.errors import InkloopError
from inkloop.gateway.upstream import Upstream
from inkloop.rpc.access import Context, abort
from inkloop.rpc.client import STREAM_SECONDS, plain_errors
from inkloop.rpc.methods import SERVED_BY, path_of
from inkloop.rpc.server import Services


def services(upstream: Upstream) -> Services:
    return {service.full_name: partial(_add, upstream, service) for service in SERVED_BY}


def _add(upstream: Upstream, service: ServiceDescriptor, server: grpc.aio.Server) -> None:
    handlers = {method.name: _handler(upstream.channel(method), method) for method in service.methods}
    server.add_generic_rpc_handlers([grpc.method_handlers_generic_handler(service.full_name, handlers)])


def _handler(channel: Any, method: MethodDescriptor) -> "grpc.RpcMethodHandler[Any, Any]":
    async def unary(request: bytes, context: Context) -> Any:
        async with _passing_on(context) as options:
            return await channel.unary_unary(path_of(method))(request, **options)

    async def stream(request: bytes, context: Context) -> AsyncIterator[bytes]:
        async with _passing_on(context) as options:
            async for reply in channel.unary_stream(path_of(method))(request, **options):
                yield reply

    if method.server_streaming:
        return grpc.unary_stream_rpc_method_handler(stream)
    return grpc.unary_unary_rpc_method_handler(unary)


@asynccontextmanager
async def _passing_on(context: Context) -> AsyncIterator[dict[str, Any]]:
    remaining = context.time_remaining()
    metadata = [
        pair
        for pair in context.invocation_metadata() or ()
        if pair[0] in ("authorization", "inkloop-workspace", "traceparent")
    ]
    try:
        with plain_errors():
            yield {"metadata": metadata, "timeout": STREAM_SECONDS if remaining is None else remaining}
    except InkloopError as error:
        await abort(context, error)
