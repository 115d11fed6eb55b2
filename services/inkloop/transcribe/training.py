"""Trains a document's own recogniser, and has it adopted if it wins on verified pages that it did not see.

A training has a worker, a slot and child processes of its own, so no reading waits for it. Every few dozen steps it
commits a checkpoint, from which any replica goes on.
"""

import hashlib
from collections.abc import AsyncIterator
from contextlib import aclosing, asynccontextmanager, suppress
from dataclasses import dataclass

from inkloop import documents
from inkloop.core import learning
from inkloop.core.errors import BadInput
from inkloop.core.learning import ENGINE_VERSION, TrainingState
from inkloop.core.text import marks
from inkloop.core.text.scoring import errors
from inkloop.documents import hands, trainings
from inkloop.engines.local.deep import api as deep
from inkloop.engines.local.engine import QUICK, Extractor, LearningLost, Lessons, LocalEngine, verified_text
from inkloop.rpc.verify_client import VerifyClient
from inkloop.runtime.children import Children
from inkloop.store import images, keys
from inkloop.store.blobs import MissingBlob
from inkloop.store.store import Store, get_document
from inkloop.store.tables import Training
from inkloop.tasks import tasks
from inkloop.tasks.tasks import Claim
from inkloop.tasks.worker import Postponed
from inkloop.transcribe.curriculum import Curriculum

SLICE_STEPS = 50
CALL_SECONDS = 24 * 3600  # on a busy machine the child hardly runs at all
MATCHING_PAGES = 6  # teach enough to find each row's text
MOST_PAGES = 200  # of all the teachers together


class Train:
    def __init__(self, store: Store, verify: VerifyClient) -> None:
        self.store, self.verify = store, verify

    async def run(self, claim: Claim) -> None:
        curriculum = await Curriculum.of(self.store, self.verify, claim.document, MOST_PAGES)
        try:
            await Attempt(self.store, claim, curriculum).run()
        except (
            MissingBlob,
            LearningLost,
        ):  # a refit replaced the recogniser, a page was turned, or the checkpoint is gone
            async with documents.holding(self.store, claim) as (change, task):
                training = await change.session.get_one(Training, task.subject)
            if training.blob_key and await self.store.blobs.size(training.blob_key) is None:
                await _start_over(self.store, claim)
            raise

    async def give_up(self, claim: Claim, reason: str) -> None:
        async with documents.holding(self.store, claim) as (change, task):
            await trainings.end(
                change, await change.session.get_one(Training, task.subject), TrainingState.FAILED, reason
            )
            await tasks.finish(change, task)


@dataclass(frozen=True)
class Attempt:
    store: Store
    claim: Claim
    curriculum: Curriculum

    async def run(self) -> None:
        training = await self._plan()
        with_images = [lesson for lesson in self.curriculum.lessons if lesson[1].image_hash][:MOST_PAGES]
        held_out = [
            lesson
            for lesson in self.curriculum.lessons
            if lesson[1].page_id in training.held_out and lesson[1].is_whole
        ]
        taught = [with_image for with_image in with_images if with_image[1].page_id not in training.held_out]
        if len(held_out) < len(training.held_out) or training.engine_version != ENGINE_VERSION:
            await _start_over(self.store, self.claim)

        before = await self._error_rate(await self._recogniser_in_use(), taught, held_out)
        if before <= learning.GOOD_ENOUGH and not training.asked:
            return await self._end(before, None)
        async with self._engine() as engine:
            await self._add_pages(engine, taught)
            checkpoint = await self._train(engine, training, taught)
        await self._end(before, await self._error_rate(checkpoint, taught, held_out))

    async def _plan(self) -> Training:
        """The pages to judge by are chosen once, from those that the recogniser in use has not seen either."""
        async with documents.holding(self.store, self.claim) as (change, task):
            training = await change.session.get_one(Training, task.subject)
            if not training.held_out:
                winners = [await trainings.winner(change.session, teacher) for teacher in self.curriculum.teachers]
                seen = {page_id for winner in winners if winner for page_id in winner.page_ids}
                own = [lesson for teacher, lesson in self.curriculum.lessons if teacher is self.claim.document]
                whole = [lesson for lesson in own if lesson.is_whole and lesson.image_hash and lesson.text.strip()]
                unseen = sorted(
                    (lesson for lesson in whole if lesson.page_id not in seen),
                    key=lambda lesson: _shuffled(lesson.image_hash),
                )
                training.held_out = [lesson.page_id for lesson in unseen[: learning.held_out_count(len(whole))]]
                training.pages, training.engine_version = max(training.pages, len(whole)), ENGINE_VERSION
                if not training.held_out or len(whole) < learning.FEWEST_TO_TRAIN:
                    raise BadInput(f"It needs {learning.FEWEST_TO_TRAIN} verified pages that have an image and text.")
            training.state = TrainingState.RUNNING
        return training

    async def _recogniser_in_use(self) -> str | None:
        async with self.store.database.read() as session:
            return (await get_document(session, self.claim.document.id, None)).recogniser_key

    @asynccontextmanager
    async def _engine(self) -> AsyncIterator[LocalEngine]:
        """Each stage has a fresh child, so that their memory does not add up."""
        async with aclosing(Children(1)) as children:
            engine = LocalEngine(self.store.blobs, children, CALL_SECONDS)
            await engine.call(deep.give_way)
            yield engine

    async def _error_rate(self, recogniser_key: str | None, taught: Lessons, held_out: Lessons) -> float:
        """With a refit on top, as a person would see it."""
        columns, extractor, scores = self.curriculum.columns, Extractor.close(recogniser_key), []
        async with self._engine() as engine:
            hand = await engine.learn(columns, taught, [extractor])
            for document, lesson in held_out:
                read = await engine.decode(
                    await engine.features(document, lesson.image_hash, columns, extractor), hand, columns
                )
                scores.append(errors(marks.without_gaps(read.text), marks.as_written(lesson.text)))
        return sum(wrong for wrong, _ in scores) / max(sum(length for _, length in scores), 1)

    async def _add_pages(self, engine: LocalEngine, taught: Lessons) -> None:
        columns = self.curriculum.columns
        hand = await engine.learn(columns, taught[:MATCHING_PAGES], [QUICK])
        for teacher, lesson in taught:
            with suppress(MissingBlob):  # it has been turned or split since
                image = await images.get(self.store.blobs, teacher, lesson.image_hash)
                await engine.call(deep.add_page, image, columns is not None, verified_text(lesson), hand)

    async def _train(self, engine: LocalEngine, training: Training, taught: Lessons) -> str:
        """Gives the last checkpoint's key."""
        done, key = training.steps_done, training.blob_key
        checkpoint = await self.store.blobs.get(key) if key else None
        steps = await engine.call(deep.begin, learning.most_steps(len(taught)), done, checkpoint, SLICE_STEPS)
        while done < steps:
            done = min(done + SLICE_STEPS, steps)
            key = keys.checkpoint(self.claim.document, self.claim.task.claim, done)
            await self.store.blobs.put(key, await engine.call(deep.train_slice))
            await self._commit(key, done, steps, taught)
        if not key:
            raise BadInput("Hardly any verified line could be found on its page.")
        return key

    async def _commit(self, key: str, done: int, steps: int, taught: Lessons) -> None:
        async with documents.holding(self.store, self.claim) as (change, task):
            training = await change.session.get_one(Training, task.subject)
            change.blobs_to_delete += filter(None, [training.blob_key])
            training.blob_key, training.steps_done, training.steps = key, done, steps
            training.revisions = sorted({*training.revisions, *(lesson.revision_id for _, lesson in taught)})
            training.page_ids = sorted({*training.page_ids, *(lesson.page_id for _, lesson in taught)})
            task.attempts = 1  # it has got somewhere, so a worker's death hours ago no longer counts
            stands = await trainings.still_taught(change.session, training.revisions)
        if not stands:
            await _start_over(self.store, self.claim)
        if change.document.stop:
            raise Postponed(0)

    async def _end(self, before: float, after: float | None) -> None:
        """The refit that follows a win checks once more that nothing was taken back, and only then adopts it."""
        async with documents.holding(self.store, self.claim) as (change, task):
            training = await change.session.get_one(Training, task.subject)
            training.errors_before, training.errors_after = before, after
            won = after is not None and after < learning.CLEARLY_FEWER * before
            await trainings.end(change, training, TrainingState.WON if won else TrainingState.LOST)
            await tasks.finish(change, task)
            if won:
                hands.outdate(change)


async def _start_over(store: Store, claim: Claim) -> None:
    async with documents.holding(store, claim) as (change, task):
        await trainings.discard(change, await change.session.get_one(Training, task.subject))
    raise Postponed(0)


def _shuffled(image_hash: str) -> str:
    """An order that has nothing to do with the pages', and is the same on every server."""
    return hashlib.sha256(image_hash.encode()).hexdigest()
