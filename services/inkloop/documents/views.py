"""Documents and steps as clients see them."""

from collections.abc import Sequence

from google.protobuf.timestamp_pb2 import Timestamp
from sqlalchemy import func, select
from sqlalchemy.ext.asyncio import AsyncSession

from inkloop.core import money, states
from inkloop.core.presets.preset_steps import Step
from inkloop.documents import schedule
from inkloop.store.tables import Document, Page, PresetVersion
from inkloop.tasks import backlog
from inkloop.tasks.backlog import Backlog
from inkloop.v1 import ingest_pb2, presets_pb2


def moment(seconds: float) -> Timestamp:
    return Timestamp(seconds=int(seconds), nanos=int(seconds % 1 * 1000) * 1_000_000)


async def document_message(session: AsyncSession, document: Document) -> ingest_pb2.Document:
    return (await document_messages(session, [document]))[0]


async def document_messages(session: AsyncSession, documents: Sequence[Document]) -> list[ingest_pb2.Document]:
    """With as many statements for all as for one."""
    counts = {document.id: dict.fromkeys(map(str, states.PAGE_STATES), 0) for document in documents}
    groups = Page.document_id, Page.verdict, Page.progress
    pages = select(*groups, func.count()).where(Page.document_id.in_(counts), Page.number > 0).group_by(*groups)
    for document_id, verdict, progress, count in await session.execute(pages):
        counts[document_id][states.page_state(progress, verdict)] += count
    named = select(PresetVersion.id, PresetVersion.name, PresetVersion.number)
    versions = await session.execute(named.where(PresetVersion.id.in_({document.preset_id for document in documents})))
    presets = {version_id: (name, number) for version_id, name, number in versions}
    work = await backlog.of_documents(session, documents)
    return [
        _message(document, counts[document.id], work[document.id], *presets[document.preset_id])
        for document in documents
    ]


def _message(
    document: Document, counts: dict[str, int], work: Backlog, preset: str, preset_version: int
) -> ingest_pb2.Document:
    begun = work.busy or document.generation > bool(document.like_id) or counts[states.Verdict.SKIPPED] > 0
    return ingest_pb2.Document(
        id=document.id,
        title=document.title,
        catalogue=ingest_pb2.Catalogue(**document.catalogue),
        state=states.document_state(document.ingest, document.stop, done=document.done, begun=begun),
        reason=document.reason or work.setback,
        summary=states.summary(counts, max(document.pages, document.expected_pages)),
        learning_failure=document.refit_failure or "",
        pages=document.pages,
        counts=counts,
        expected_pages=document.expected_pages,
        left_out=document.left_out,
        last_ingest=ingest_pb2.IngestCounts(**document.batch_counts),
        following_up=work.following_up,
        busy=work.busy,
        require_approval=document.require_approval,
        pace=ingest_pb2.Pace(**vars(schedule.pace_of(document))),
        generation=document.generation,
        splitting=document.ingest == states.Ingest.RUNNING,
        preset=preset,
        preset_version=preset_version,
        preset_hash=document.preset_hash,
        renamed_fields=document.renamed_fields,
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
