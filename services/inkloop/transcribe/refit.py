"""Learns a document's hand from its verified pages. Each refit starts afresh, so an undone page leaves no trace."""

from contextlib import suppress

from inkloop import documents
from inkloop.core.learning import ENGINE_VERSION
from inkloop.core.presets.preset import LOCAL
from inkloop.documents import hands, trainings
from inkloop.engines.registry import Engines
from inkloop.store import keys
from inkloop.store.blobs import MissingBlob
from inkloop.store.store import Change, Store
from inkloop.store.tables import Document, Task, Training
from inkloop.tasks import tasks
from inkloop.tasks.tasks import Claim
from inkloop.transcribe.curriculum import Curriculum


class Refit:
    def __init__(self, store: Store, engines: Engines, train_after_pages: int) -> None:
        self.store, self.engines, self.train_after_pages = store, engines, train_after_pages

    async def run(self, claim: Claim) -> None:
        # The lessons are no older than the claim's generation. If they are newer, another refit follows this one.
        document, hand_key = claim.document, None
        taught = await Curriculum.of(self.store, self.engines.verify, document)
        recogniser_key, retracted = await self._recogniser(document, taught.teachers)
        if taught.lessons:
            hand_key = keys.hand(document, claim.task.claim)
            extractors = await self.engines.extractors(taught.engines, recogniser_key)
            await self.store.blobs.put(
                hand_key, await self.engines.local.learn(taught.preset, taught.lessons, extractors)
            )
        async with documents.holding(self.store, claim) as (change, task):
            if retracted and (own := await change.session.get(Training, retracted)):
                await trainings.discard(change, own)
            if LOCAL in taught.engines:
                await trainings.queue_if_due(change, self.train_after_pages)
            await _adopt(change, task, hand_key, recogniser_key, document.generation)

    async def give_up(self, claim: Claim, reason: str) -> None:
        """The old hand may hold what an undo took back, so pages are read with none until the next refit."""
        async with documents.holding(self.store, claim) as (change, task):
            await _adopt(change, task, None, None, change.document.generation)

    async def _recogniser(self, document: Document, teachers: list[Document]) -> tuple[str | None, str | None]:
        """The trained recogniser to read with, its own or else its teacher's, and its own training if that is void."""
        retracted = None
        for teacher in teachers:
            async with self.store.database.read() as session:
                won = await trainings.winner(session, teacher)
                stands = (
                    won
                    and won.engine_version == ENGINE_VERSION
                    and await trainings.still_taught(session, won.revisions)
                )
            if won and won.blob_key and stands:
                key = keys.recogniser(
                    document, won.blob_key
                )  # a copy, so that it goes only with the hand that corrects it
                with suppress(MissingBlob):
                    if await self.store.blobs.size(key) is None:
                        await self.store.blobs.put(key, await self.store.blobs.get(won.blob_key))
                    return key, retracted
            if won and teacher is document:
                retracted = won.id
        return None, retracted


async def _adopt(change: Change, task: Task, hand_key: str | None, recogniser_key: str | None, generation: int) -> None:
    hands.replace(change, hand_key, recogniser_key)
    change.document.learned_generation = generation
    await tasks.finish(change, task)
