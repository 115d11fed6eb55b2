"""A run is one pass of a page through some of its preset's steps: those before verification, or those after it."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from sqlalchemy import delete, select
from sqlalchemy.ext.asyncio import AsyncSession

from inkloop.core.finishing.doubt import outputs_of
from inkloop.core.presets import steps
from inkloop.core.presets.conditions import Outputs, PageFacts
from inkloop.core.presets.steps import Key, RunProgress, Status
from inkloop.core.presets.workflow import Workflow
from inkloop.documents import preset_versions, texts
from inkloop.store.store import Change
from inkloop.store.tables import Document, FollowUp, Page, StepResult, Task
from inkloop.tasks import tasks
from inkloop.tasks.tasks import Priority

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

    def progress(self, results: Results) -> RunProgress:
        page, finished = self.page, {key: (result.status, Outputs(**result.outputs)) for key, result in results.items()}
        return steps.progress(self.workflow, finished, PageFacts(page.number, page.label, page.width, page.height))

    def queue(
        self,
        change: Change,
        progress: RunProgress,
        queued: Collection[Key] = (),
        needs_generation: int = 0,
        **more: Any,
    ) -> None:
        page, priority = self.page, Priority.WINDOW if self.follow_up else self.page.priority
        for due in (due for due in progress.due if due.key not in queued):
            engine = due.step.engine or ""
            fields = {
                "engine": engine,
                "retries": due.step.retries,
                "needs_generation": needs_generation if engine in change.document.learning_engines else 0,
            }
            tasks.add(change, self.kind, priority, page=page, subject=due.key[0], item=due.key[1], **fields, **more)
        if not progress.due and CLOSING not in queued:
            tasks.add(change, self.kind, priority, page=page, subject=CLOSING[0], **more)


async def of_pages(session: AsyncSession, document: Document, wanted: Sequence[tuple[Page, str]]) -> list[Run]:
    """For pages with their tasks' kinds. Each run is under the preset version that it began with."""
    found, workflows = [], {}
    for page, kind in wanted:
        pinned = await session.get_one(FollowUp, page.id) if kind == "follow-up" else page
        if (version := (pinned.preset_id, pinned.preset_hash)) not in workflows:
            workflows[version] = await preset_versions.workflow_for(session, document, version)
        whole = workflows[version]
        found.append(
            Run(page, whole.after_verifying, pinned)
            if isinstance(pinned, FollowUp)
            else Run(page, whole.before_verifying)
        )
    return found


async def results_of(session: AsyncSession, found: Sequence[Run]) -> list[Results]:
    results: dict[tuple[str, int], dict[Key, StepResult]] = {(run.page.id, run.number): {} for run in found}
    query = select(StepResult).where(StepResult.page_id.in_({run.page.id for run in found}))
    for result in (
        await session.scalars(query.where(StepResult.run.in_({run.number for run in found}))) if found else ()
    ):
        results.get((result.page_id, result.run), {})[result.step, result.item] = result
    return [results[run.page.id, run.number] for run in found]


async def forget_follow_up(change: Change, page: Page) -> None:
    """What was made from a text goes with it."""
    session = change.session
    if await session.scalar(delete(FollowUp).filter_by(page_id=page.id).returning(FollowUp.page_id)):
        await session.execute(delete(Task).filter_by(page_id=page.id, kind="follow-up"))
        results = delete(StepResult).filter_by(page_id=page.id, run=FOLLOW_UP).returning(StepResult.blob_key)
        change.blobs_to_delete += filter(None, await session.scalars(results))
        await tasks.recount(change)


async def start_follow_up(change: Change, page: Page) -> None:
    """For a verified page. The gate's result is its text."""
    session, document = change.session, change.document
    workflow = await preset_versions.workflow_for(session, document)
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
