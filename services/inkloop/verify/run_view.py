"""A page's run, step by step."""

from dataclasses import dataclass

from sqlalchemy import select
from sqlalchemy.ext.asyncio import AsyncSession

from inkloop.core.presets import conditions
from inkloop.core.presets.steps import Ended
from inkloop.core.reading import Transcript
from inkloop.documents import preset_versions, runs
from inkloop.documents.runs import Results
from inkloop.documents.views import step_message
from inkloop.store.blobs import Blobs, MissingBlob, get_model
from inkloop.store.tables import Document, FollowUp, Page, PresetVersion, Task
from inkloop.v1 import verify_pb2 as pb

TEXT_CHARACTERS = 5000


@dataclass(frozen=True)
class RunView:
    message: pb.Run
    blob_keys: dict[str, str]

    async def with_texts(self, blobs: Blobs) -> pb.Run:
        for shown in (step for step in self.message.steps if step.step.name in self.blob_keys):
            try:
                found = await get_model(blobs, self.blob_keys[shown.step.name], Transcript)
            except MissingBlob:  # a newer run has just replaced it
                continue
            shown.text = (found.text if found.clean_text is None else found.clean_text)[:TEXT_CHARACTERS]
        return self.message


async def of_page(session: AsyncSession, document: Document, page: Page) -> RunView:
    """A part that has not begun is shown as the document's preset has it."""
    version = await session.get_one(PresetVersion, page.preset_id or document.preset_id)
    view = RunView(pb.Run(preset=version.name, preset_version=version.number, preset_hash=version.hash), {})
    planned = await preset_versions.workflow_for(session, document)
    tasks = (await session.scalars(select(Task).filter_by(page_id=page.id))).all()
    parts = (
        ("step", page.preset_id, planned.before_verifying),
        ("follow-up", await session.get(FollowUp, page.id), planned.after_verifying),
    )
    for kind, has_begun, workflow in parts:
        run = (await runs.of_pages(session, document, [(page, kind)]))[0] if has_begun else None
        results = (await runs.results_of(session, [run]))[0] if run else {}
        ended = run.progress(results).ended if run else {}
        for path, step in (run.workflow if run else workflow).walk():
            shown = view.message.steps.add(step=step_message(path, step))
            _describe(
                shown, ended.get(path), results, [task for task in tasks if f"{task.subject}/".startswith(f"{path}/")]
            )
            if path == planned.gate:
                shown.step.waits_for.extend(planned.steps[path].waits_for)
            if (result := results.get((path, 0))) and result.blob_key:
                view.blob_keys[path] = result.blob_key
    return view


def _describe(shown: pb.StepRun, ended: Ended | None, results: Results, tasks: list[Task]) -> None:
    own = [result for (path, _), result in results.items() if path == shown.step.name]
    shown.state = (
        ended.status if ended else "running" if any(task.claim for task in tasks) else "queued" if tasks else "waiting"
    )
    if shown.step.for_each:
        shown.items, shown.items_finished = len(own) + len(tasks), len(own)
    if times := [result.seconds for result in own if result.seconds is not None]:
        shown.seconds = sum(times)
    if ended and ended.result:
        shown.reason = results[ended.result].reason
        shown.outputs.update(
            {name: str(value).lower() for name, value in conditions.seen(ended.status, ended.outputs).items()}
        )
