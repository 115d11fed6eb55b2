"""Records what has come of a batch's files, and the end of the batch."""

from collections.abc import Sequence

from sqlalchemy import select, update

from inkloop.core import files, geometry
from inkloop.core.imported import ImportedPage
from inkloop.core.states import Action, Ingest, PageProgress, Transcriptions
from inkloop.core.text.typed import page_text
from inkloop.documents import revisions, schedule
from inkloop.documents.revisions import Decision
from inkloop.ingest.unpacking import Closed, Outcome, Split
from inkloop.store.store import Change
from inkloop.store.tables import Page, Revision, Source, Task, new_id
from inkloop.tasks import tasks
from inkloop.tasks.tasks import Priority

NO_SECRETS = {"url": "", "other_url": "", "authorization": "", "password": ""}


async def record(change: Change, outcomes: Sequence[Outcome]) -> None:
    session, document = change.session, change.document
    named = await session.scalars(select(Source).where(Source.id.in_({outcome.source.id for outcome in outcomes})))
    sources = {source.id: source for source in named}
    for outcome in outcomes:
        source, pages_in_file = sources[outcome.source.id], 0 if isinstance(outcome, Closed) else outcome.pages_in_file
        document.expected_pages += pages_in_file - source.pages
        files.check_page_count(document.expected_pages)
        source.pages = pages_in_file
        if isinstance(outcome, Closed):
            document.left_out += bool(outcome.left_out and not source.left_out)
            source.left_out = source.left_out or outcome.left_out
        else:
            source.pages_split += 1
            await _add_page(change, outcome)
        source.finished = source.pages_split == source.pages


async def _add_page(change: Change, split: Split) -> None:
    document, image, text = change.document, split.image, split.text
    document.pages += 1
    page = Page(id=new_id(), document_id=document.id, number=document.pages, source_name=split.source.name)
    page.serial = page.number
    page.label = (text and text.label) or split.source.label or (image.label if image else "")
    page.progress, page.failure = PageProgress.FAILED, split.failure
    if split.failure:
        change.tallies["failures", "unreadable page"] += 1
    has_text = bool(text and text.text.strip())
    if image:
        page.progress = PageProgress.BLANK if image.blank and not has_text else PageProgress.PENDING
        page.image_hash, page.width, page.height = image.sha256, image.width, image.height
    change.session.add(page)
    if text and has_text:
        await change.session.flush()
        await _import(change, page, text)


async def _import(change: Change, page: Page, text: ImportedPage) -> None:
    document = change.document
    verified = document.transcriptions == Transcriptions.VERIFIED and not (text.unverified or document.require_approval)
    revision = Revision(action=Action.CONFIRMED if verified else Action.IMPORTED, text=page_text(text.text))
    if page.image_hash and text.is_placed:
        across, down = text.size if text.size and all(text.size) else (page.width, page.height)
        affine = geometry.scale(page.width / across, page.height / down)
        revision.write(geometry.moved(text, affine, page.width, page.height), page)
    await revisions.append(Decision(change, page, document.added_by, "", None), revision)
    await revisions.let_stand(change, page, revision)
    if verified and page.image_hash and document.free and not revision.placed:  # a reading gives its lines' places
        await schedule.start_runs(change, [page], Priority.BULK, insisted=True)


async def end(change: Change, task: Task, failure: str) -> None:
    """A batch that fails takes nothing from the pages that earlier ones gave."""
    session, document = change.session, change.document
    batch = update(Source).filter_by(document_id=document.id, batch=document.batches - 1)
    if failure:
        unused = batch.where(~Source.finished).values(finished=True, left_out=failure).returning(Source.id)
        document.left_out += len((await session.scalars(unused)).all())
    await session.execute(batch.values(NO_SECRETS))

    nothing_came = await _why_nothing_came(change)
    failed = nothing_came or (failure and document.batches == 1)
    document.ingest, document.expected_pages = Ingest.FAILED if failed else Ingest.FINISHED, document.pages
    document.reason = (failure or nothing_came) if failed else document.reason
    await tasks.finish(change, task)


async def _why_nothing_came(change: Change) -> str:
    """The first failure, if no page has an image."""
    document = change.document
    best = select(Page).filter_by(document_id=document.id, trashed_at=None).order_by(Page.image_hash == "", Page.number)
    if page := await change.session.scalar(best.limit(1)):
        return "" if page.image_hash else page.failure
    left_out = (
        select(Source).filter_by(document_id=document.id, batch=document.batches - 1).where(Source.left_out != "")
    )
    source = await change.session.scalar(left_out.order_by(Source.position).limit(1))
    return f"{source.name}: {source.left_out}" if source else "The files hold no pages."
