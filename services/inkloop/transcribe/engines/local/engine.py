"""Joins the local engine's CPU work, which runs in children, to the blobs that let any replica go on with it."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from inkloop.children import ChildFailed, Children
from inkloop.core import marks, records
from inkloop.core.presets import Preset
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
        document, columns = job.document, job.preset.columns
        hand = await self.blobs.get(document.hand_key) if document.hand_key else None
        features = await self._features(document, job.page.image_hash, job.preset)
        transcript: Transcript = await self._call("decode", features, hand)
        if not transcript.sees_writing and job.preset.settings.blank_threshold and not job.page.insisted:
            return Result(Status.BLANK)
        if columns:
            transcript.records = records.from_rows([line.text for line in transcript.lines], columns)
        return Result(Status.DONE, transcript)

    async def learn(self, preset: Preset, lessons: Sequence[tuple[Document, Lesson]]) -> bytes:
        """`lessons` come best first, each with the document that its page is in."""
        pages = []
        for document, lesson in [it for it in lessons if it[1].image_hash][:TRAINING_PAGES]:
            with suppress(ChildFailed):  # a page that was typed because it cannot be read still teaches its words
                pages.append((await self._features(document, lesson.image_hash, preset), marks.as_written(lesson.text)))
        texts = [marks.as_written(lesson.text) for _, lesson in reversed(lessons)]
        hand: bytes = await self._call("fit", pages[::-1], texts)
        return hand

    async def _features(self, document: Document, image_hash: str, preset: Preset) -> bytes:
        is_table = bool(preset.columns)
        key = keys.features(document, image_hash, FEATURES_VERSION + "-table" * is_table)
        with suppress(MissingBlob):
            return await self.blobs.get(key)
        features: bytes = await self._call("extract", await self.blobs.get(keys.image(document, image_hash)), is_table)
        await self.blobs.put(key, features)
        return features

    async def _call(self, function: str, *args: object) -> Any:
        name = f"inkloop.transcribe.engines.local.api:{function}"
        return await self.children.call(name, *args, seconds=CALL_SECONDS, megabytes=CALL_MEGABYTES)
