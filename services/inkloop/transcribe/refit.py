"""Learns a document's hand from its verified pages. Each refit starts afresh, so an undone page leaves no trace."""

from contextlib import suppress

from inkloop import documents
from inkloop.core.learning import ENGINE_VERSION, REFIT_PAGES
from inkloop.core.presets.preset import LOCAL
from inkloop.documents import hands, trainings
from inkloop.engines.registry import Engines
from inkloop.store import keys
from inkloop.store.blobs import MissingBlob
from inkloop.store.store import Store
from inkloop.store.tables import Document, Training
from inkloop.tasks import tasks
from inkloop.tasks.tasks import Claim
from inkloop.transcribe.curriculum import Curriculum


class Refit:
    def __init__(self, store: Store, engines: Engines, train_after_pages: int) -> None:
        self.store, self.engines, self.train_after_pages = store, engines, train_after_pages

    async def run(self, claim: Claim) -> None:
        # The lessons are no older than the claim's generation. If they are newer, another refit follows this one.
        document, hand_key = claim.document, None
        taught = await Curriculum.of(self.store, self.engines.verify, document, REFIT_PAGES)
        recogniser_key, retracted = await self._recogniser(document, taught.teachers)
        if taught.lessons:
            hand_key = keys.hand(document, claim.task.claim)
            extractors = await self.engines.extractors(taught.engines, recogniser_key)
            await self.store.blobs.put(
                hand_key, await self.engines.local.learn(taught.columns, taught.lessons, extractors)
            )
        async with documents.holding(self.store, claim) as (change, task):
            if retracted and (own := await change.session.get(Training, retracted)):
                await trainings.discard(change, own)
            if LOCAL in taught.engines:
                await trainings.queue_if_due(change, self.train_after_pages)
            hands.replace(change, hand_key, recogniser_key)
            change.document.learned_generation, change.document.refit_failure = document.generation, None
            change.document.hand_retractions = document.retractions
            await tasks.finish(change, task)

    async def give_up(self, claim: Claim, reason: str) -> None:
        """The last hand stays, unless it may hold what has been taken back since."""
        async with documents.holding(self.store, claim) as (change, task):
            document = change.document
            if document.hand_retractions != document.retractions:
                hands.replace(change, None, None)
            read_with = "what it had learned before" if document.hand_key else "nothing learned"
            document.refit_failure = (
                f"Learning failed. {reason} Pages are read with {read_with}, until the next confirmation."
            )
            document.learned_generation = document.generation
            await tasks.finish(change, task)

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
            if won and won.blob_key and stands and (key := await self._copy(document, won.blob_key)):
                return key, retracted
            if won and teacher is document:
                retracted = won.id
        return None, retracted

    async def _copy(self, document: Document, checkpoint_key: str) -> str | None:
        """Its own copy goes only with the hand that corrects it. None if both are missing or damaged."""
        key, blobs = keys.recogniser(document, checkpoint_key), self.store.blobs
        for source in (key, checkpoint_key):
            with suppress(MissingBlob):
                if await self.engines.local.is_whole(recogniser := await blobs.get(source)):
                    if source != key:
                        await blobs.put(key, recogniser)
                    return key
        return None
