"""Joins the local engine's CPU work, which runs in children, to the blobs that let any replica go on with it."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass

from inkloop.core.learning import ENGINE_VERSION, REFIT_PAGES
from inkloop.core.presets.preset import Preset
from inkloop.core.presets.steps import Status
from inkloop.core.reading import Transcript
from inkloop.core.text import marks, placing
from inkloop.engines.engine import Job, Result
from inkloop.engines.local import api, integrity
from inkloop.runtime.children import Arguments, ChildFailed, Children, Returned
from inkloop.store import images, keys
from inkloop.store.blobs import Blobs, MissingBlob
from inkloop.store.tables import Document
from inkloop.v1.verify_pb2 import Lesson

CALL_SECONDS = 300
CALL_MEGABYTES = 3000

Lessons = Sequence[tuple[Document, Lesson]]  # the best first, each with the document that its page is in


class LearningLost(Exception):
    """A hand or a trained recogniser is missing or damaged."""


@dataclass(frozen=True)
class Extractor:
    """A function that gives an image's features."""

    function: Callable[..., bytes]
    name: str = ""  # part of their key
    arguments: tuple[object, ...] = ()
    blob_key: str | None = None  # of a blob to pass after those

    @classmethod
    def close(cls, recogniser_key: str | None) -> "Extractor":
        name = keys.recogniser_name(recogniser_key) or keys.CLOSE
        return cls(api.extract_closely, name, blob_key=recogniser_key)


QUICK = Extractor(api.extract)


class LocalEngine:
    def __init__(self, blobs: Blobs, children: Children, seconds: float = CALL_SECONDS) -> None:
        self.blobs, self.children, self.seconds = blobs, children, seconds

    async def read(self, job: Job, extractor: Extractor | None = None) -> Result:
        document, columns = job.document, job.columns
        hand_key = document.hand_key if document.engine_version == ENGINE_VERSION else None
        hand = await self._learned(hand_key) if hand_key else None
        extractor = extractor or (QUICK if hand is None else Extractor.close(document.recogniser_key))
        features = await self.features(document, job.page.image_hash, job.preset, extractor)
        try:
            transcript = await self.decode(features, hand)
        except ChildFailed:
            await self._check_learned(hand)
            features = await self.features(document, job.page.image_hash, job.preset, extractor, check=True)
            transcript = await self.decode(features, hand)
        if not transcript.sees_writing and job.preset.settings.blank_threshold and not job.page.insisted:
            return Result(Status.BLANK)
        if columns is not None:
            transcript = transcript.laid_out(placing.place(transcript.lines, transcript, columns))
        return Result(Status.DONE, transcript)

    async def learn(self, preset: Preset, lessons: Lessons, extractors: Sequence[Extractor]) -> bytes:
        try:
            return await self._fit(preset, lessons, extractors, check=False)
        except ChildFailed:
            return await self._fit(preset, lessons, extractors, check=True)

    async def _fit(self, preset: Preset, lessons: Lessons, extractors: Sequence[Extractor], *, check: bool) -> bytes:
        pages = []
        for document, lesson in [taught for taught in lessons if taught[1].image_hash][:REFIT_PAGES]:
            for extractor in extractors:
                with suppress(ChildFailed, MissingBlob):  # a page whose image cannot be read still teaches its words
                    features = await self.features(document, lesson.image_hash, preset, extractor, check=check)
                    pages.append((features, marks.as_written(lesson.text)))
        texts = [marks.as_written(lesson.text) for _, lesson in reversed(lessons)]
        return await self.call(api.fit, pages[::-1], texts)

    async def decode(self, features: bytes, hand: bytes | None) -> Transcript:
        return await self.call(api.decode, features, hand)

    async def features(
        self, document: Document, image_hash: str, preset: Preset, extractor: Extractor, *, check: bool = False
    ) -> bytes:
        """With `check`, stored ones are made again if they are damaged."""
        is_table = bool(preset.columns)
        key = keys.features(document, image_hash, is_table, extractor.name)
        with suppress(MissingBlob):
            stored = await self.blobs.get(key)
            if not check or await self.is_whole(stored):
                return stored
        image = await images.get(self.blobs, document, image_hash)
        recogniser = await self._learned(extractor.blob_key) if extractor.blob_key else None
        arguments = (image, is_table, *extractor.arguments, *([] if recogniser is None else [recogniser]))
        try:
            features = await self.call(extractor.function, *arguments)
        except ChildFailed:
            await self._check_learned(recogniser)
            raise
        await self.blobs.put(key, features)
        return features

    async def is_whole(self, blob: bytes) -> bool:
        return await self.call(integrity.is_whole, blob)

    async def _learned(self, key: str) -> bytes:
        try:
            return await self.blobs.get(key)
        except MissingBlob:
            raise LearningLost from None

    async def _check_learned(self, blob: bytes | None) -> None:
        if blob is not None and not await self.is_whole(blob):
            raise LearningLost

    async def call(self, function: Callable[[*Arguments], Returned], *args: *Arguments) -> Returned:
        return await self.children.call(function, *args, seconds=self.seconds, megabytes=CALL_MEGABYTES)
