"""Passes gRPC calls on to the service that serves them, as bytes, with their credentials and deadline."""

from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager
from functools import partial
from typing import Any

import grpc
from google.protobuf.descriptor import MethodDescriptor, ServiceDescriptor

from inkloop.core.errors import InkloopError
from inkloop.gateway.client_address import client_address
from inkloop.gateway.upstream import Upstream
from inkloop.rpc.access import Context, abort
from inkloop.rpc.client import CLIENT_ADDRESS, DEVICE_PROOFS, STREAM_SECONDS, plain_errors
from inkloop.rpc.methods import SERVED_BY, path_of
from inkloop.rpc.server import Services

PASSED_ON = ("authorization", "inkloop-workspace", "traceparent", DEVICE_PROOFS)


def services(upstream: Upstream, clients: Mapping[str, str]) -> Services:
    """`clients` gives the host behind each piped connection."""
    return {service.full_name: partial(_add, upstream, clients, service) for service in SERVED_BY}


def _add(upstream: Upstream, clients: Mapping[str, str], service: ServiceDescriptor, server: grpc.aio.Server) -> None:
    handlers = {method.name: _handler(upstream.channel(method), clients, method) for method in service.methods}
    server.add_generic_rpc_handlers([grpc.method_handlers_generic_handler(service.full_name, handlers)])


def _handler(channel: Any, clients: Mapping[str, str], method: MethodDescriptor) -> "grpc.RpcMethodHandler[Any, Any]":
    async def unary(request: bytes, context: Context) -> Any:
        async with _passing_on(context, clients) as options:
            return await channel.unary_unary(path_of(method))(request, **options)

    async def stream(request: bytes, context: Context) -> AsyncIterator[bytes]:
        async with _passing_on(context, clients) as options:
            async for reply in channel.unary_stream(path_of(method))(request, **options):
                yield reply

    if method.server_streaming:
        return grpc.unary_stream_rpc_method_handler(stream)
    return grpc.unary_unary_rpc_method_handler(unary)


@asynccontextmanager
async def _passing_on(context: Context, clients: Mapping[str, str]) -> AsyncIterator[dict[str, Any]]:
    remaining = context.time_remaining()
    given: list[Any] = list(context.invocation_metadata() or ())
    forwarded_for = [value for name, value in given if name == "x-forwarded-for"]
    metadata = [(name, value) for name, value in given if name in PASSED_ON]
    metadata.append((CLIENT_ADDRESS, client_address(clients.get(context.peer(), ""), forwarded_for)))
    try:
        with plain_errors():
            yield {"metadata": metadata, "timeout": STREAM_SECONDS if remaining is None else remaining}
    except InkloopError as error:
        await abort(context, error)
