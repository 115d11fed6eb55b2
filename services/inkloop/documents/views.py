"""Documents and steps as clients see them."""

from google.protobuf.timestamp_pb2 import Timestamp
from sqlalchemy import func, select
from sqlalchemy.ext.asyncio import AsyncSession

from inkloop.core import money, states
from inkloop.core.presets.preset_steps import Step
from inkloop.documents import schedule
from inkloop.store.tables import Document, Page, PresetVersion, Task
from inkloop.tasks import engine_holds, tasks
from inkloop.v1 import ingest_pb2, presets_pb2


def moment(seconds: float) -> Timestamp:
    return Timestamp(seconds=int(seconds), nanos=int(seconds % 1 * 1000) * 1_000_000)


async def document_message(session: AsyncSession, document: Document) -> ingest_pb2.Document:
    counts: dict[str, int] = dict.fromkeys(states.PAGE_STATES, 0)
    groups = select(Page.verdict, Page.progress, func.count()).where(Page.document_id == document.id)
    for verdict, progress, count in await session.execute(groups.group_by(Page.verdict, Page.progress)):
        counts[states.page_state(progress, verdict)] += count
    busy = await tasks.is_busy(session, document)
    begun = busy or document.generation > bool(document.like_id) or counts[states.Verdict.SKIPPED] > 0
    preset = await session.get_one(PresetVersion, document.preset_id)
    return ingest_pb2.Document(
        id=document.id,
        title=document.title,
        catalogue=ingest_pb2.Catalogue(**document.catalogue),
        state=states.document_state(document.ingest, document.stop, done=document.done, begun=begun),
        reason=document.reason or await _why_held(session, document),
        pages=document.pages,
        counts=counts,
        expected_pages=document.expected_pages,
        left_out=document.left_out,
        following_up=document.follows_up and await tasks.any_task(session, document, Task.kind == "follow-up"),
        busy=busy,
        require_approval=document.require_approval,
        pace=ingest_pb2.Pace(**vars(schedule.pace_of(document))),
        generation=document.generation,
        splitting=document.ingest == states.Ingest.RUNNING,
        preset=preset.name,
        preset_version=preset.number,
        preset_hash=document.preset_hash,
        engine=document.engine,
        budget_usd=money.to_usd(document.budget),
        spent_usd=money.to_usd(document.spent),
        create_time=moment(document.created_at),
    )


def step_message(path: str, step: Step) -> presets_pb2.PresetStep:
    scope = path[: path.rfind("/") + 1]
    return presets_pb2.PresetStep(
        name=path,
        uses=step.uses,
        engine=step.engine or "",
        waits_for=[scope + name for name in step.waits_for],
        condition=step.condition or "",
        fallback_for=scope + step.fallback_for if step.fallback_for else "",
        for_each=str(len(step.for_each)) if isinstance(step.for_each, tuple) else step.for_each or "",
    )


async def _why_held(session: AsyncSession, document: Document) -> str:
    for engine, reason in (await engine_holds.held(session) if document.has_tasks else {}).items():
        if await tasks.any_task(session, document, Task.engine == engine):
            return f"{reason} The work goes on by itself."
    return ""
