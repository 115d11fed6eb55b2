"""A gRPC server with health checks and reflection."""

import socket
from collections.abc import AsyncIterator, Callable, Mapping
from contextlib import asynccontextmanager

import grpc
from grpc_health.v1 import health, health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha import reflection

from inkloop.core.errors import Unavailable
from inkloop.rpc.access import AccessInterceptor

Services = Mapping[str, Callable[[grpc.aio.Server], None]]

OPTIONS = [
    ("grpc.so_reuseport", 0),  # or a second server would silently share the port
    ("grpc.max_connection_age_ms", 300_000),  # clients then find new replicas
]
STOP_SECONDS = 3


@asynccontextmanager
async def serving(host: str, port: int, services: Services, access: AccessInterceptor) -> AsyncIterator[str]:
    """Yields the address. `services` maps each full name to what adds it to a server."""
    server = grpc.aio.server(interceptors=[access], options=OPTIONS)
    for add in services.values():
        add(server)
    checks = health.aio.HealthServicer()
    health_pb2_grpc.add_HealthServicer_to_server(checks, server)
    for name in ("", *services):
        await checks.set(name, health_pb2.HealthCheckResponse.SERVING)
    reflection.enable_server_reflection([*services, health.SERVICE_NAME, reflection.SERVICE_NAME], server)

    if port:
        listen(host, port).close()  # gRPC reports a taken port only in its own log
    port = server.add_insecure_port(join(host, port))
    await server.start()
    try:
        yield join(host, port)
    finally:
        await checks.enter_graceful_shutdown()
        await server.stop(STOP_SECONDS)


def join(host: str, port: int) -> str:
    return f"[{host}]:{port}" if ":" in host else f"{host}:{port}"


def listen(host: str, port: int) -> socket.socket:
    try:
        if host == "::":
            return socket.create_server((host, port), family=socket.AF_INET6, dualstack_ipv6=True)
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        cause = (error.strerror or "").partition(" (")[0]
        raise Unavailable(f"Cannot listen on {join(host, port)} ({cause}). Choose another with --port.") from None
