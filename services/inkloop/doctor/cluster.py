"""Checks of the servers and services that a cluster's configuration names."""

import os
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

import grpc
import httpx2
from grpc_health.v1 import health_pb2, health_pb2_grpc
from sqlalchemy import extract, func, select

from inkloop.config import S3, Config
from inkloop.doctor.findings import Doubt, Fault
from inkloop.rpc.client import service_channel
from inkloop.store import nats_waker
from inkloop.store.database import Database
from inkloop.store.s3_blobs import S3Blobs
from inkloop.store.tables import new_id

ANSWER_SECONDS = 5
PROBE = b"inkloop doctor"


async def clock(database: Database, lease_seconds: float) -> str:
    """Leases are times on the workers' own clocks, and are renewed four times in their length."""
    async with database.read() as session:
        await session.connection()
        before = time.time()
        theirs = float(await session.scalar(select(extract("epoch", func.clock_timestamp()))) or 0)
        skew = max(before - theirs, theirs - time.time(), 0)
    if skew > lease_seconds / 4:
        raise Fault(f"This clock and the database's differ by {skew:,.0f} seconds. Set both by NTP.")
    return f"It is within {skew + 0.05:.1f} seconds of the database's."


async def nats(config: Config) -> str:
    await nats_waker.check(config.secret("nats_url"))
    return "It answers, with JetStream."


async def bucket(settings: S3) -> str:
    async with _probe(blobs := S3Blobs(settings)) as key:
        if await blobs.get(key) != PROBE:
            raise Fault("The store gave back other bytes than it was given. Check `s3.url`.")
    return f"The bucket {settings.bucket} can be written and read."


async def signed_urls(settings: S3) -> str:
    """The gateway's relay passes them on to `url`."""
    direct = settings.model_copy(update={"public_url": settings.public_url or settings.url})
    async with _probe(blobs := S3Blobs(direct)) as key:
        sent = await _request("PUT", blobs.signed_url("PUT", key), content=PROBE * 2)
        fetched = await _request("GET", url := blobs.signed_url("GET", key))
        if not (sent.is_success and fetched.content == PROBE * 2):
            raise Fault(
                f"The store answers signed URLs with {max(sent.status_code, fetched.status_code)}. "
                "Check `s3.public_url`, `s3.region` and this machine's clock."
            )
        if (await _request("GET", url.partition("?")[0])).is_success:
            raise Fault("Anyone can read the bucket without a signature. Make it private.")
    return "They work, and nothing opens without one."


async def cors(settings: S3) -> str:
    if settings.relay:
        return "Browsers reach the store through the gateway."
    origin = os.environ.get("INKLOOP_SERVER", "").strip().rstrip("/")
    asking = {"origin": origin or "https://inkloop.invalid", "access-control-request-method": "PUT"}
    asking["access-control-request-headers"] = "content-type"
    reply = await _request("OPTIONS", S3Blobs(settings).signed_url("PUT", ".doctor/cors"), headers=asking)
    if reply.is_success and reply.headers.get("access-control-allow-origin") in ("*", asking["origin"]):
        return f"Browsers may upload from {origin or 'any address'}."
    if not origin:
        raise Doubt("Browsers may not upload from every address. Set INKLOOP_SERVER to the web app's, to check that.")
    raise Fault(
        f"Browsers cannot upload. Allow GET and PUT from {origin} in the bucket's CORS, or unset `s3.public_url`."
    )


async def service(name: str, address: str) -> str:
    async with service_channel(address) as channel:
        try:
            health: Any = health_pb2_grpc.HealthStub(channel)
            reply = await health.Check(health_pb2.HealthCheckRequest(), timeout=ANSWER_SECONDS)
        except grpc.RpcError as error:
            if error.code() == grpc.StatusCode.DEADLINE_EXCEEDED:  # a NetworkPolicy drops packets
                raise Doubt(f"{address} is silent, or closed to this machine. Set INKLOOP_SERVER to ask it.") from None
            raise Fault(f"Nothing answers at {address}. Start {name}, or correct `addresses.{name}`.") from None
    if reply.status != health_pb2.HealthCheckResponse.SERVING:
        raise Fault(f"It is stopping. Look at the log of {name}.")
    return f"It serves at {address}."


@asynccontextmanager
async def _probe(blobs: S3Blobs) -> AsyncIterator[str]:
    """Outside every workspace, and gone again at once."""
    await blobs.listed(".doctor/")  # fails without the bucket, which some stores would make for a write
    await blobs.put(key := f".doctor/{new_id()}", PROBE)
    try:
        yield key
    finally:
        await blobs.delete(key)


async def _request(
    method: str, url: str, content: bytes | None = None, headers: dict[str, str] | None = None
) -> httpx2.Response:
    try:
        async with httpx2.AsyncClient(timeout=ANSWER_SECONDS, trust_env=False) as client:
            return await client.request(method, url, content=content, headers=headers)
    except httpx2.TransportError:
        host = httpx2.URL(url).netloc.decode()
        raise Fault(f"The store does not answer at {host}, where clients are sent. Check `s3.public_url`.") from None
