"""Where a batch's pages go. A place is named by a page's id, so it holds while people move and split pages."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import PurePosixPath

from sqlalchemy import func, select

from inkloop.core import files
from inkloop.core.errors import BadInput
from inkloop.store.store import Change
from inkloop.store.tables import Page, Source


async def insert_at(change: Change, sources: Sequence[Source], number: int) -> None:
    if not 0 < number <= change.document.pages + 1:
        raise BadInput(f"The first new page can have a number from 1 to {change.document.pages + 1}.")
    before_id = await _id_of(change, number)
    for source in sources:
        source.before_id = before_id


async def replace(change: Change, sources: Sequence[Source], page: Page) -> None:
    scans = [source for source in sources if files.ending(source.name) not in files.TEXT_ENDINGS]
    if len(scans) != 1:
        raise BadInput(f"One file takes the place of a page's scan, and {len(scans)} were given.")
    await take_place_of(change, scans[0], page)


async def take_place_of(change: Change, source: Source, page: Page) -> None:
    source.replaces_id, source.before_id = page.id, await _id_of(change, page.number + 1)


async def replace_failed(change: Change, sources: Sequence[Source]) -> None:
    """A file that failed and is sent again has the same name, though perhaps not all its folders."""
    by_name = defaultdict(list)
    for source in sources:
        by_name[PurePosixPath(source.name).name].append(source)
    pairs = [
        (source, page)
        for page in await failed_files(change)
        for source in by_name[PurePosixPath(page.source_name).name]
        if f"/{source.name}".endswith(f"/{page.source_name}") or page.source_name.endswith(f"/{source.name}")
    ]
    uses = Counter(one.id for pair in pairs for one in pair)
    for source, page in pairs:
        if uses[source.id] == uses[page.id] == 1:
            await take_place_of(change, source, page)


async def failed_files(change: Change) -> Sequence[Page]:
    """The pages that each stand for a whole file which gave no image."""
    file, ours = func.coalesce(Page.source_id, Page.source_name), Page.document_id == change.document.id
    alone = select(file).where(ours).group_by(file).having(func.count() == 1)
    failed = select(Page).where(ours, Page.number > 0, Page.image_hash == "", file.in_(alone))
    return (await change.session.scalars(failed.order_by(Page.number))).all()


async def among_its_batch(change: Change, source: Source) -> None:
    """For a file that gave no page: after those of the files before it, or else before those of the files after it."""
    session, batch = change.session, select(Source.id).filter_by(document_id=source.document_id, batch=source.batch)

    async def numbers(*, earlier: bool) -> Sequence[int]:
        side = Source.position < source.position if earlier else Source.position > source.position
        outer = batch.where(Source.container_id.is_(None), side)
        made_of = Page.source_id.in_(outer) | Page.source_id.in_(batch.where(Source.container_id.in_(outer)))
        ours = select(Page.number).where(Page.document_id == source.document_id, Page.number > 0, made_of)
        return (await session.scalars(ours)).all()

    if before := await numbers(earlier=True):
        source.before_id = await _id_of(change, max(before) + 1)
    elif behind := await numbers(earlier=False):
        source.before_id = await _id_of(change, min(behind))


async def number_for(change: Change, before_id: str | None) -> int:
    page = await change.session.get(Page, before_id) if before_id else None
    return page.number if page and page.number > 0 else change.document.pages + 1


async def _id_of(change: Change, number: int) -> str | None:
    return await change.session.scalar(select(Page.id).filter_by(document_id=change.document.id, number=number))
