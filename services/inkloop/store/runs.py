"""A run is one pass of a page through some of its preset's steps: those before verification, or those after it."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass

from sqlalchemy import delete, select
from sqlalchemy.ext.asyncio import AsyncSession

from inkloop.core import steps
from inkloop.core.conditions import Outputs, PageFacts
from inkloop.core.finishing.doubt import outputs_of
from inkloop.core.presets import LOCAL
from inkloop.core.steps import Key, Progress, Status
from inkloop.core.workflow import Workflow
from inkloop.store import presets, tasks, texts
from inkloop.store.store import Change
from inkloop.store.tables import Document, FollowUp, Page, StepResult, Task
from inkloop.store.tasks import Priority

FOLLOW_UP = 0  # the number of the run after verification. Readings count from 1.
CLOSING: Key = ("(end)", 0)  # a task that ends a run whose outcome is an earlier step's result

Results = Mapping[Key, StepResult]


@dataclass(frozen=True)
class Run:
    page: Page
    workflow: Workflow
    follow_up: FollowUp | None = None

    @property
    def number(self) -> int:
        return FOLLOW_UP if self.follow_up else self.page.run

    @property
    def kind(self) -> str:
        return "follow-up" if self.follow_up else "step"

    async def results(self, session: AsyncSession) -> dict[Key, StepResult]:
        found = await session.scalars(select(StepResult).filter_by(page_id=self.page.id, run=self.number))
        return {(result.step, result.item): result for result in found}

    def progress(self, results: Results) -> Progress:
        page, finished = self.page, {key: (it.status, Outputs(**it.outputs)) for key, it in results.items()}
        return steps.progress(self.workflow, finished, PageFacts(page.number, page.label, page.width, page.height))

    def queue(
        self, change: Change, progress: Progress, queued: Collection[Key] = (), needs_generation: int = 0
    ) -> None:
        page, priority = self.page, Priority.WINDOW if self.follow_up else self.page.priority
        for due in (it for it in progress.due if it.key not in queued):
            engine = due.step.engine or ""
            fields = {
                "engine": engine,
                "retries": due.step.retries,
                "needs_generation": needs_generation * (engine == LOCAL),
            }
            tasks.add(change, self.kind, priority, page=page, subject=due.key[0], item=due.key[1], **fields)
        if not progress.due and CLOSING not in queued:
            tasks.add(change, self.kind, priority, page=page, subject=CLOSING[0])


async def of_page(session: AsyncSession, document: Document, page: Page, kind: str) -> Run:
    """Under the preset version that it began with."""
    pinned = await session.get_one(FollowUp, page.id) if kind == "follow-up" else page
    whole = await presets.workflow(session, pinned.preset_id, pinned.preset_hash, document.engine)
    return (
        Run(page, whole.after_verifying, pinned) if isinstance(pinned, FollowUp) else Run(page, whole.before_verifying)
    )


async def forget_follow_up(change: Change, page: Page) -> None:
    """What was made from a text goes with it."""
    session = change.session
    if await session.scalar(delete(FollowUp).filter_by(page_id=page.id).returning(FollowUp.page_id)):
        await session.execute(delete(Task).filter_by(page_id=page.id, kind="follow-up"))
        results = delete(StepResult).filter_by(page_id=page.id, run=FOLLOW_UP).returning(StepResult.blob_key)
        change.blobs_to_delete += filter(None, await session.scalars(results))
        change.document.has_tasks = await tasks.any_task(session, change.document)


async def start_follow_up(change: Change, page: Page) -> None:
    """For a verified page. The gate's result is its text."""
    session, document = change.session, change.document
    workflow = await presets.workflow(session, document.preset_id, document.preset_hash, document.engine)
    assert workflow.gate
    gate = StepResult(page_id=page.id, run=FOLLOW_UP, step=workflow.gate, item=0, status=Status.DONE)
    gate.keep(outputs_of((await texts.of_page(session, page)).as_transcript()))
    run = Run(
        page,
        workflow.after_verifying,
        FollowUp(page_id=page.id, preset_id=document.preset_id, preset_hash=document.preset_hash),
    )
    session.add_all([gate, run.follow_up])
    run.queue(change, run.progress({(gate.step, 0): gate}))
