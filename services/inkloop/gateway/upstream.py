"""The gateway's calls to the services."""

from collections.abc import Mapping
from typing import Any
from urllib.parse import quote

import grpc
from google.protobuf.descriptor import MethodDescriptor
from google.protobuf.message import Message

from inkloop.core.roles import Caller, Role
from inkloop.rpc.client import CALL_SECONDS, PERSON, Metadata, credentials, plain_errors
from inkloop.rpc.methods import METHODS, SERVED_BY, path_of, reply_type
from inkloop.runtime import tracing
from inkloop.v1 import accounts_pb2


class Upstream:
    def __init__(self, channels: Mapping[str, grpc.aio.Channel]) -> None:
        self.channels = channels

    def channel(self, method: MethodDescriptor) -> grpc.aio.Channel:
        return self.channels[SERVED_BY[method.containing_service]]

    async def call(self, request: Message, metadata: Metadata) -> Any:
        """A request's type names its call."""
        method = METHODS[request.DESCRIPTOR.name.removesuffix("Request")]
        call: Any = self.channel(method).unary_unary(path_of(method))
        with plain_errors():
            reply = await call(
                request.SerializeToString(),
                metadata=(*metadata, ("traceparent", tracing.current())),
                timeout=CALL_SECONDS,
            )
        return reply_type(method).FromString(reply)

    async def identify(self, token: str, workspace: str, person: str) -> Caller:
        who = await self.call(
            accounts_pb2.GetCallerRequest(), (*credentials(token, workspace), (PERSON, quote(person)))
        )
        return Caller(who.name, Role(who.role), who.workspace)
