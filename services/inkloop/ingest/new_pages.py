"""Records what has come of a batch's files, and the end of the batch."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from sqlalchemy import exists, select, update

from inkloop.core import files
from inkloop.core.states import Ingest, PageProgress
from inkloop.documents import hands, scans
from inkloop.documents.pages import make_room
from inkloop.ingest import places
from inkloop.ingest.importing import texts
from inkloop.ingest.outcomes import Closed, Outcome, Overlay, Split
from inkloop.store.store import Change
from inkloop.store.tables import Page, Source, Task, new_id
from inkloop.tasks import tasks

NO_SECRETS = {"url": "", "other_url": "", "authorization": "", "password": ""}
REASONS_GIVEN = 10  # for one file's pages


async def record(change: Change, outcomes: Sequence[Outcome]) -> None:
    session, document = change.session, change.document
    named = await session.scalars(select(Source).where(Source.id.in_({outcome.source.id for outcome in outcomes})))
    sources = {source.id: source for source in named}
    new: dict[str | None, list[Split]] = defaultdict(list)  # by the page that they go before
    for outcome in outcomes:
        source, pages_in_file = sources[outcome.source.id], outcome.pages_in_file if isinstance(outcome, Split) else 0
        replaces = isinstance(outcome, Split) and bool(source.replaces_id) and outcome.index == 0
        document.expected_pages += pages_in_file - source.pages - replaces
        files.check_page_count(document.expected_pages)
        source.pages = pages_in_file
        source.pages_split += isinstance(outcome, Split)
        source.finished = source.pages_split == source.pages
        if isinstance(outcome, Closed):
            _leave_out(change, source, outcome.left_out)
        elif isinstance(outcome, Overlay):
            await _lay_over(change, source, outcome)
        elif replaces:
            await _replace_scan(change, source, outcome)
        else:
            new[source.before_id].append(outcome)
    for before_id, splits in new.items():
        first, count = await places.number_for(change, before_id), document.pages
        await make_room(change, first, len(splits))
        for offset, split in enumerate(splits):
            await _add_page(change, split, first + offset, serial=count + offset + 1)


async def _add_page(change: Change, split: Split, number: int, serial: int) -> None:
    image, text = split.image, split.text
    page = Page(id=new_id(), document_id=change.document.id, number=number, serial=serial, label=split.label)
    page.progress, page.failure = PageProgress.FAILED, split.failure
    scans.take_in(page, split.source, split.index, image)
    if image:
        page.progress = PageProgress.BLANK if image.blank else PageProgress.PENDING
    else:
        change.tallies["failures", "unreadable page"] += 1
    _count(change, "added" if image else "failed")
    change.session.add(page)
    if text and text.text.strip():
        await change.session.flush()
        await texts.give(change, page, text)


async def _replace_scan(change: Change, source: Source, split: Split) -> None:
    """A file that gives no other image takes nothing from a page that has one."""
    page, image = await change.session.get_one(Page, source.replaces_id), split.image
    if page.image_hash and (image is None or image.sha256 == page.image_hash):
        reason = f"page {page.number} already has this scan." if image else split.failure
        return _leave_out(change, source, reason.removeprefix(f"{source.name}: "))
    _count(change, "replaced" if page.image_hash else "added" if image else "failed")
    if image:
        await scans.replace(change, page, source, image, change.document.added_by)
    else:
        scans.take_in(page, source, 0, None)
        page.failure = split.failure
    page.label = page.label or split.label
    if split.text and split.text.text.strip() and (reason := await texts.give(change, page, split.text)):
        beside = select(Source).filter_by(document_id=page.document_id, beside_id=source.id, left_out="")
        _leave_out(change, await change.session.scalar(beside.limit(1)) or source, reason)


async def _lay_over(change: Change, source: Source, overlay: Overlay) -> None:
    written = [(target, text) for target, text in overlay.texts if text.text.strip()]
    results = [result for target, text in written for result in await texts.lay_over(change, target, text)]
    _count(change, "transcribed", results.count(""))
    reasons = list(filter(None, results if written else ["it has no text."]))
    more = [f"and so on, for {len(reasons):,} pages."] if len(reasons) > REASONS_GIVEN else []
    _leave_out(change, source, " ".join(reasons[:REASONS_GIVEN] + more))


def _leave_out(change: Change, source: Source, reason: str) -> None:
    change.document.left_out += bool(reason and not source.left_out)
    source.left_out = source.left_out or reason


def _count(change: Change, kind: str, pages: int = 1) -> None:
    change.document.batch_counts = dict(Counter(change.document.batch_counts) + Counter({kind: pages}))


async def end(change: Change, task: Task, failure: str) -> None:
    """A batch that fails takes nothing from the pages that earlier ones gave."""
    session, document = change.session, change.document
    batch = update(Source).filter_by(document_id=document.id, batch=document.batches - 1)
    if failure:
        unused = batch.where(~Source.finished).values(finished=True, left_out=failure).returning(Source.id)
        document.left_out += len((await session.scalars(unused)).all())
    await session.execute(batch.values(NO_SECRETS))
    of_batch = Source.document_id == document.id, Source.batch == document.batches - 1
    if await session.scalar(select(exists().where(*of_batch, Source.before_id.is_not(None), Source.pages_split > 0))):
        hands.outdate(change)  # pages have other numbers and neighbours, as after a move

    nothing_came = await _why_nothing_came(change)
    failed = nothing_came or (failure and document.batches == 1)
    document.ingest, document.expected_pages = Ingest.FAILED if failed else Ingest.FINISHED, document.pages
    document.reason = (failure or nothing_came) if failed else document.reason
    await tasks.finish(change, task)


async def _why_nothing_came(change: Change) -> str:
    """The first failure, if no page has an image."""
    document = change.document
    best = select(Page).where(Page.document_id == document.id, Page.number > 0)
    if page := await change.session.scalar(best.order_by(Page.image_hash == "", Page.number).limit(1)):
        return "" if page.image_hash else page.failure
    left_out = (
        select(Source).filter_by(document_id=document.id, batch=document.batches - 1).where(Source.left_out != "")
    )
    source = await change.session.scalar(left_out.order_by(Source.position).limit(1))
    return f"{source.name}: {source.left_out}" if source else "The files hold no pages."
