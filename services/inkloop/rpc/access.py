"""The one interceptor: it finds each call's caller, checks their role, bounds the call's time and reports errors."""

import asyncio
import logging
import re
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable
from contextlib import asynccontextmanager
from contextvars import ContextVar
from typing import Any
from urllib.parse import unquote

import grpc
from google.protobuf.message import Message

from inkloop.core.errors import BadInput, InkloopError, NotAllowed, TimedOut
from inkloop.core.roles import Caller
from inkloop.rpc.calls import ALLOWED, WITHOUT_TOKEN
from inkloop.rpc.client import PERSON
from inkloop.runtime import logs

log = logging.getLogger(__name__)

Context = grpc.aio.ServicerContext[Any, Any]
Identify = Callable[[str, str, str], Awaitable[Caller]]

CALL_SECONDS = 120  # for callers who set no deadline

_caller: ContextVar[Caller] = ContextVar("caller")


def caller() -> Caller:
    return _caller.get()


def metadata_of(context: Context) -> dict[str, Any]:
    return dict(tuple(context.invocation_metadata() or ()))


class AccessInterceptor(grpc.aio.ServerInterceptor):
    def __init__(self, identify: Identify, relayed: Iterable[str] = ()) -> None:
        """Calls to `relayed` services are checked where they are served."""
        self.identify = identify
        self.unchecked = tuple(f"/{service}/" for service in ("grpc.health.v1.Health", *relayed))

    async def intercept_service(self, continuation: Callable[..., Any], handler_call_details: Any) -> Any:
        handler, path = await continuation(handler_call_details), handler_call_details.method
        if handler is None or path.startswith(self.unchecked):
            return handler
        name = path.rpartition("/")[2]

        async def unary(request: Message, context: Context) -> Any:
            async with self._guard(name, request, context), asyncio.timeout(CALL_SECONDS):
                return await handler.unary_unary(request, context)

        async def stream(request: Any, context: Context) -> AsyncIterator[Any]:
            async with self._guard(name, request, context):
                async for reply in (handler.unary_stream or handler.stream_stream)(request, context):
                    yield reply

        kind = "unary_unary" if handler.unary_unary else "unary_stream" if handler.unary_stream else "stream_stream"
        return handler._replace(**{kind: stream if handler.response_streaming else unary})

    @asynccontextmanager
    async def _guard(self, name: str, request: object, context: Context) -> AsyncIterator[None]:
        metadata = metadata_of(context)
        named = {"document_id": getattr(request, "document_id", ""), "page": getattr(request, "page", "")}
        ids = {key: value for key, value in named.items() if re.fullmatch("[0-9a-f]{1,16}", value)}
        try:
            with logs.about(name, "SERVER", metadata.get("traceparent", ""), **ids):
                if name not in WITHOUT_TOKEN:
                    _caller.set(await self._admit(name, metadata))
                _refuse_nul(request)
                yield
        except InkloopError as error:
            await abort(context, error)
        except TimeoutError:
            await abort(context, TimedOut("The server took too long. Try again."))
        except Exception:
            log.exception("%s failed", name)
            await abort(context, InkloopError("The server failed. Its log has the cause."))

    async def _admit(self, name: str, metadata: dict[str, Any]) -> Caller:
        token = metadata.get("authorization", "").rpartition(" ")[2]
        who = await self.identify(token, metadata.get("inkloop-workspace", ""), unquote(metadata.get(PERSON, "")))
        if who.role not in ALLOWED.get(name, ()):
            raise NotAllowed(f"The role {who.role} may not call {name}. Ask an owner of the workspace.")
        return who


async def abort(context: Context, error: InkloopError) -> None:
    """The message goes in a header, where a byte can take three, and clients drop headers of over 8 KB."""
    message = str(error)[:1000].encode(errors="replace")[:2000].decode(errors="ignore")
    await context.abort(grpc.StatusCode[error.grpc_code], message)


def _refuse_nul(value: object) -> None:
    """PostgreSQL cannot store a NUL, and no text holds one."""
    if isinstance(value, str) and "\0" in value:
        raise BadInput("The text holds a NUL character, so it is not plain text. Save it as UTF-8.")
    if isinstance(value, Message) and value.DESCRIPTOR.name != "Point":  # a layout has thousands
        for field, content in value.ListFields():
            is_map = field.message_type and field.message_type.GetOptions().map_entry
            for item in [*content, *content.values()] if is_map else content if field.is_repeated else [content]:
                _refuse_nul(item)
