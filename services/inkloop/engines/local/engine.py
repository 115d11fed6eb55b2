"""Joins the local engine's CPU work, which runs in children, to the blobs that let any replica go on with it."""

import hashlib
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass

from inkloop.core.layout import Layout, Line, Region
from inkloop.core.learning import ENGINE_VERSION, REFIT_PAGES
from inkloop.core.presets.steps import Status
from inkloop.core.reading import Transcript
from inkloop.core.text import marks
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
Columns = Sequence[str] | None  # see `core.tables.columns_of`


class LearningLost(Exception):
    """A hand or a trained recogniser is missing or damaged."""


@dataclass(frozen=True)
class Extractor:
    """A function that gives an image's features, and one that gives those of lines that were drawn on it."""

    function: Callable[..., bytes]
    for_lines: Callable[..., bytes]
    name: str = ""  # part of their key
    arguments: tuple[object, ...] = ()
    blob_key: str | None = None  # of a blob to pass after those

    @classmethod
    def close(cls, recogniser_key: str | None) -> "Extractor":
        name = keys.recogniser_name(recogniser_key) or keys.CLOSE
        return cls(api.extract_closely, api.extract_lines_closely, name, blob_key=recogniser_key)


QUICK = Extractor(api.extract, api.extract_lines)


def _key(document: Document, image_hash: str, columns: Columns, extractor: Extractor) -> str:
    """A register's features are the same whatever its columns."""
    return keys.features(document, image_hash, columns is not None, extractor.name)


def verified_text(lesson: Lesson) -> str | Layout:
    return Layout.model_validate_json(lesson.layout) if lesson.layout else lesson.text


class LocalEngine:
    def __init__(
        self, blobs: Blobs, children: Children, seconds: float = CALL_SECONDS, megabytes: int = CALL_MEGABYTES
    ) -> None:
        self.blobs, self.children, self.seconds, self.megabytes = blobs, children, seconds, megabytes

    async def read(self, job: Job, extractor: Extractor | None = None) -> Result:
        document, columns = job.document, job.columns
        hand_key = document.hand_key if document.engine_version == ENGINE_VERSION else None
        hand = await self._learned(hand_key) if hand_key else None
        extractor = extractor or (QUICK if hand is None else Extractor.close(document.recogniser_key))
        features = await self.features(document, job.page.image_hash, columns, extractor)
        try:
            transcript = await self.decode(features, hand, columns)
        except ChildFailed:
            await self._check_learned(hand)
            features = await self.features(document, job.page.image_hash, columns, extractor, check=True)
            transcript = await self.decode(features, hand, columns)
        if not transcript.sees_writing and job.preset.settings.blank_threshold and not job.page.insisted:
            return Result(Status.BLANK)
        return Result(Status.DONE, transcript)

    async def read_lines(self, document: Document, image_hash: str, columns: Columns, lines: list[Line]) -> list[Line]:
        """It stores nothing, and never waits for the whole page to be looked at."""
        image = await images.get(self.blobs, document, image_hash)
        hand, trained = await self.learned_so_far(document)
        features = None
        for extractor in (Extractor.close(document.recogniser_key), QUICK):
            with suppress(MissingBlob):
                features = features or await self.blobs.get(_key(document, image_hash, columns, extractor))
        try:
            return await self.call(api.read_lines, image, lines, features, hand, trained)
        except ChildFailed:
            if all([await self.is_whole(blob) for blob in (features, hand, trained) if blob]):
                raise
            return await self.call(api.read_lines, image, lines, None, None, None)

    async def read_table(self, document: Document, image_hash: str, tables: Sequence[Region]) -> Layout:
        """From the features of the page's last reading, so that only a page that has none waits for the networks."""
        hand, _ = await self.learned_so_far(document)
        columns = [column.name for column in tables[0].columns]
        extractor = Extractor.close(document.recogniser_key) if hand else QUICK
        try:
            features = await self.features(document, image_hash, columns, extractor)
            return await self.decode(features, hand, columns, tables)
        except (ChildFailed, LearningLost):  # a blob may be damaged
            features = await self.features(document, image_hash, columns, QUICK, check=True)
            return await self.decode(features, hand if hand and await self.is_whole(hand) else None, columns, tables)

    async def learned_so_far(self, document: Document) -> tuple[bytes | None, bytes | None]:
        """The hand and the trained recogniser, for a person who cannot wait for a refit."""
        with suppress(MissingBlob):  # a refit has just replaced them
            if document.hand_key and document.engine_version == ENGINE_VERSION:
                trained = await self.blobs.get(document.recogniser_key) if document.recogniser_key else None
                return await self.blobs.get(document.hand_key), trained
        return None, None

    async def learn(self, columns: Columns, lessons: Lessons, extractors: Sequence[Extractor]) -> bytes:
        try:
            return await self._fit(columns, lessons, extractors, check=False)
        except ChildFailed:
            return await self._fit(columns, lessons, extractors, check=True)

    async def _fit(self, columns: Columns, lessons: Lessons, extractors: Sequence[Extractor], *, check: bool) -> bytes:
        pages: list[api.Verified] = []
        for document, lesson in [taught for taught in lessons if taught[1].image_hash][:REFIT_PAGES]:
            for extractor in extractors:
                with suppress(ChildFailed, MissingBlob):  # a page whose image cannot be read still teaches its words
                    features = await self.features(document, lesson.image_hash, columns, extractor, check=check)
                    text, drawn = verified_text(lesson), None
                    if isinstance(text, Layout) and text.is_placed:
                        drawn = await self._missed(
                            document, lesson.image_hash, columns, extractor, features, text, check=check
                        )
                    pages.append((features, text, drawn, lesson.is_whole))
        texts = [marks.as_written(lesson.text) for _, lesson in reversed(lessons)]
        return await self.call(api.fit, pages[::-1], texts)

    async def decode(
        self, features: bytes, hand: bytes | None, columns: Columns, tables: Sequence[Region] = ()
    ) -> Transcript:
        return await self.call(api.decode, features, hand, columns or (), tables)

    async def features(
        self, document: Document, image_hash: str, columns: Columns, extractor: Extractor, *, check: bool = False
    ) -> bytes:
        """With `check`, stored ones are made again if they are damaged."""
        key = _key(document, image_hash, columns, extractor)
        return await self._extracted(
            key, document, image_hash, extractor, extractor.function, (columns is not None,), check=check
        )

    async def _missed(
        self,
        document: Document,
        image_hash: str,
        columns: Columns,
        extractor: Extractor,
        features: bytes,
        layout: Layout,
        *,
        check: bool,
    ) -> bytes | None:
        """The features of the lines that are none of the page's rows. They are kept for as long as none is moved."""
        try:
            if not (lines := await self.call(api.missed_lines, features, layout)):
                return None
            places = hashlib.sha256(Layout(lines=lines).model_dump_json().encode()).hexdigest()[:16]
            key = keys.line_features(_key(document, image_hash, columns, extractor), places)
            return await self._extracted(
                key, document, image_hash, extractor, extractor.for_lines, (lines, features), check=check
            )
        except ChildFailed:  # the page's own rows still teach, and damaged features show in the fit
            return None

    async def _extracted(
        self,
        key: str,
        document: Document,
        image_hash: str,
        extractor: Extractor,
        function: Callable[..., bytes],
        given: tuple[object, ...],
        *,
        check: bool,
    ) -> bytes:
        with suppress(MissingBlob):
            stored = await self.blobs.get(key)
            if not check or await self.is_whole(stored):
                return stored
        image = await images.get(self.blobs, document, image_hash)
        recogniser = await self._learned(extractor.blob_key) if extractor.blob_key else None
        arguments = (image, *given, *extractor.arguments, *([] if recogniser is None else [recogniser]))
        try:
            features = await self.call(function, *arguments)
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
        return await self.children.call(function, *args, seconds=self.seconds, megabytes=self.megabytes)
