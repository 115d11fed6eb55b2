"""Checks of the running server, as a client meets it."""

import asyncio
from contextlib import suppress

from inkloop.core.errors import NotFound
from inkloop.rpc.api_client import Client

# For each service, a call that every role may make. Saying that there is no such document is an answer too.
QUESTIONS = {"ingest": "GetDocument", "verify": "ListPages", "export": "GetExport"}


async def token(client: Client) -> str:
    caller = await asyncio.to_thread(client.call, "GetCaller")
    return f"{client.server.url} accepts the token, with the role {caller.role}."


async def service(client: Client, name: str) -> str:
    with suppress(NotFound):
        await asyncio.to_thread(client.call, QUESTIONS[name], document_id="none")
    return "It answers through the gateway."
