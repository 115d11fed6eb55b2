"""Joins the local engine's CPU work, which runs in children, to the blobs that let any replica go on with it."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from inkloop.children import ChildFailed, Children
from inkloop.core import marks
from inkloop.core.reading import Transcript
from inkloop.core.steps import Status
from inkloop.store import keys
from inkloop.store.blobs import Blobs, MissingBlob
from inkloop.store.tables import Document
from inkloop.transcribe.engines.engine import Job, Result
from inkloop.transcribe.engines.local.version import FEATURES_VERSION, TRAINING_PAGES
from inkloop.v1.verify_pb2 import Lesson

CALL_SECONDS = 300
CALL_MEGABYTES = 3000


class LocalEngine:
    def __init__(self, blobs: Blobs, children: Children) -> None:
        self.blobs, self.children = blobs, children

    async def read(self, job: Job) -> Result:
        document, page = job.document, job.page
        hand = await self.blobs.get(document.hand_key) if document.hand_key else None
        transcript: Transcript = await self._call("decode", await self._features(document, page.image_hash), hand)
        return Result(Status.DONE, transcript)

    async def learn(self, document: Document, lessons: Sequence[Lesson]) -> bytes:
        """`lessons` come newest first."""
        pages = []
        for lesson in lessons:
            lesson.text = marks.as_written(lesson.text)
        for lesson in sorted([it for it in lessons if it.image_hash][:TRAINING_PAGES], key=lambda it: it.number):
            with suppress(ChildFailed):  # a page that was typed because it cannot be read still teaches its words
                pages.append((await self._features(document, lesson.image_hash), lesson.text))
        hand: bytes = await self._call("fit", pages, sorted(lesson.text for lesson in lessons))
        return hand

    async def _features(self, document: Document, image_hash: str) -> bytes:
        key = keys.features(document, image_hash, FEATURES_VERSION)
        with suppress(MissingBlob):
            return await self.blobs.get(key)
        features: bytes = await self._call("extract", await self.blobs.get(keys.image(document, image_hash)))
        await self.blobs.put(key, features)
        return features

    async def _call(self, function: str, *args: object) -> Any:
        name = f"inkloop.transcribe.engines.local.api:{function}"
        return await self.children.call(name, *args, seconds=CALL_SECONDS, megabytes=CALL_MEGABYTES)
