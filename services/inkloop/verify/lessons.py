"""The only way by which a page's text reaches an engine: the standing revisions of verified pages."""

from sqlalchemy import Select, select
from sqlalchemy.ext.asyncio import AsyncSession

from inkloop.core.layout import Layout
from inkloop.core.states import VERIFIED
from inkloop.core.text.placing import NOTHING
from inkloop.documents import texts
from inkloop.store.tables import PAGE_IS_VERIFIED, Document, Page, Revision
from inkloop.v1 import verify_pb2 as pb
from inkloop.verify import lexicon


async def newest(session: AsyncSession, document: Document, limit: int, with_layouts: int = 0) -> list[pb.Lesson]:
    """Open pages' verified lines come too."""
    found = await _fetch(session, _taught(document).order_by(Page.taught_at.desc()).limit(limit))
    for lesson in found[: max(with_layouts, 0)]:
        text = await texts.of_page(session, await session.get_one(Page, lesson.page_id))
        layout = text.layout(NOTHING) if text.written else Layout(lines=[line for _, line in text.confirmed_lines()])
        lesson.layout = layout.model_dump_json(exclude_defaults=True)
    return found


async def context(session: AsyncSession, document: Document, page: Page, asked: pb.GetContextRequest) -> pb.Context:
    others = _taught(document).where(PAGE_IS_VERIFIED, Revision.text != "")
    before = others.where(Page.number < page.number).order_by(Page.number.desc()).limit(asked.neighbours)
    after = others.where(Page.number > page.number).order_by(Page.number).limit(asked.neighbours)
    near = [*await _fetch(session, before), *await _fetch(session, after)]
    near.sort(key=lambda lesson: (abs(lesson.number - page.number), lesson.number))
    # The first to be verified, so that it stays the same from page to page.
    first = others.where(Page.image_hash != "", Page.id != page.id).order_by(Page.taught_at).limit(1)
    examples = await _fetch(session, first) if asked.example else []
    return pb.Context(
        lexicon=await lexicon.for_context(session, document, asked.lexicon_words),
        neighbours=near[: asked.neighbours],
        example=examples[0] if examples else None,
    )


def _taught(document: Document) -> Select[Page, str]:
    standing = select(Page, Revision.text).join(Revision, Revision.id == Page.standing_revision_id)
    return standing.where(Page.document_id == document.id, Page.taught_at.is_not(None))


async def _fetch(session: AsyncSession, query: Select[Page, str]) -> list[pb.Lesson]:
    return [
        pb.Lesson(
            page_id=page.id,
            number=page.number,
            image_hash=page.image_hash,
            text=text,
            revision_id=page.standing_revision_id or "",
            is_whole=page.verdict in VERIFIED,
        )
        for page, text in await session.execute(query)
    ]
