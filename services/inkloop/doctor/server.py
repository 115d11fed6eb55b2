"""Checks of the running server, as a client meets it."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from functools import partial

from inkloop.core.errors import NotFound
from inkloop.rpc.api_client import Client
from inkloop.v1 import accounts_pb2, export_pb2, verify_pb2

SERVICES = ("ingest", "verify", "export")


async def token(client: Client) -> str:
    caller = await asyncio.to_thread(client.rpc.accounts.GetCaller, accounts_pb2.GetCallerRequest())
    return f"{client.server.url} accepts the token, with the role {caller.role}."


async def service(client: Client, name: str) -> str:
    """Makes a call that every role may make. Saying that there is no such document is an answer too."""
    questions: dict[str, Callable[[], object]] = {
        "ingest": partial(client.document, "none"),
        "verify": partial(client.rpc.verify.ListPages, verify_pb2.ListPagesRequest(document_id="none")),
        "export": partial(client.rpc.export.GetExport, export_pb2.GetExportRequest(document_id="none")),
    }
    with suppress(NotFound):
        await asyncio.to_thread(questions[name])
    return "It answers through the gateway."
