"""How other services ask verify for pages."""

from collections.abc import AsyncIterator
from typing import Any

import grpc

from inkloop.core.presets.preset import Settings
from inkloop.rpc.client import CALL_SECONDS, STREAM_SECONDS, credentials, plain_errors
from inkloop.runtime import tracing
from inkloop.store.tables import Document, Page
from inkloop.v1 import verify_pb2 as pb
from inkloop.v1.verify_pb2_grpc import VerifyServiceStub


class VerifyClient:
    def __init__(self, channel: grpc.aio.Channel, token: str) -> None:
        self.stub, self.token = VerifyServiceStub(channel), token

    async def lessons(self, document: Document, with_layouts: int = 0) -> list[pb.Lesson]:
        request = pb.StreamLessonsRequest(document_id=document.id, with_layouts=with_layouts)
        with plain_errors():
            return [lesson async for lesson in self.stub.StreamLessons(request, **self._as(document, CALL_SECONDS))]

    async def context(self, document: Document, page: Page, settings: Settings) -> pb.Context:
        request = pb.GetContextRequest(
            document_id=document.id,
            page=page.id,
            lexicon_words=settings.lexicon_words,
            neighbours=settings.neighbours,
            example=settings.example_page,
        )
        with plain_errors():
            context: pb.Context = await self.stub.GetContext(request, **self._as(document, CALL_SECONDS))
        return context

    async def pages(
        self, document: Document, *, with_lines: bool = False, verified_only: bool = False
    ) -> AsyncIterator[pb.Page]:
        request = pb.StreamPagesRequest(document_id=document.id, with_lines=with_lines, verified_only=verified_only)
        with plain_errors():
            async for page in self.stub.StreamPages(request, **self._as(document, STREAM_SECONDS)):
                yield page

    def _as(self, document: Document, seconds: float) -> dict[str, Any]:
        return {
            "metadata": (*credentials(self.token, document.workspace), ("traceparent", tracing.current())),
            "timeout": seconds,
        }
