"""Learns a document's hand from its verified pages. Each refit starts afresh, so an undone page leaves no trace."""

from inkloop.rpc.verify_client import VerifyClient
from inkloop.store import keys, presets, schedule, tasks
from inkloop.store.store import Change, Store
from inkloop.store.tables import Document, Task
from inkloop.store.tasks import Claim
from inkloop.transcribe.engines.local.engine import LocalEngine


class Refit:
    def __init__(self, store: Store, verify: VerifyClient, engine: LocalEngine) -> None:
        self.store, self.verify, self.engine = store, verify, engine

    async def run(self, claim: Claim) -> None:
        # The lessons are no older than the claim's generation. If they are newer, another refit follows this one.
        document, hand_key = claim.document, None
        async with self.store.database.read() as session:
            preset = await presets.of_document(session, document)
            teachers = [document, await session.get_one(Document, document.like_id)] if document.like_id else [document]
        if lessons := [(teacher, lesson) for teacher in teachers for lesson in await self.verify.lessons(teacher)]:
            hand_key = keys.hand(document, claim.task.claim)
            await self.store.blobs.put(hand_key, await self.engine.learn(preset, lessons))
        async with tasks.holding(self.store, claim) as (change, task):
            await _adopt(change, task, hand_key, document.generation)

    async def give_up(self, change: Change, task: Task, reason: str) -> None:
        """The old hand may hold what an undo took back, so pages are read with none until the next refit."""
        await _adopt(change, task, None, change.document.generation)


async def _adopt(change: Change, task: Task, hand_key: str | None, generation: int) -> None:
    document = change.document
    if document.hand_key:
        change.blobs_to_delete.append(document.hand_key)
    document.hand_key, document.learned_generation = hand_key, generation
    await tasks.finish(change, task)
    await schedule.advance(change)
