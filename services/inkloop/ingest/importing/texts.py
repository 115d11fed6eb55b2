"""Makes a revision of a transcription. It takes the place of a person's text only if that was asked for."""

from collections.abc import Sequence

from sqlalchemy import select

from inkloop.core import geometry
from inkloop.core.exchange.registers import in_columns
from inkloop.core.imported import ImportedPage
from inkloop.core.layout import Layout
from inkloop.core.page_image import Shape
from inkloop.core.states import Action, PageProgress, Transcriptions
from inkloop.core.text.typed import page_text
from inkloop.documents import revisions, schedule, texts
from inkloop.documents.revisions import Decision
from inkloop.ingest.arranging import dividing
from inkloop.ingest.importing.fitting import fitted
from inkloop.ingest.importing.matching import Target
from inkloop.store.store import Change
from inkloop.store.tables import Page, Revision
from inkloop.tasks.tasks import Priority


async def give(change: Change, page: Page, text: ImportedPage) -> str:
    """For a transcription of the image that the page has now. Gives the reason if the text does not stand."""
    stored = page.scan_shape if page.image_hash == page.scan_hash else None
    shape = Shape(**stored) if stored else Shape(page.width, page.height)
    return await _import(change, page, fitted(text, shape) if page.image_hash else geometry.without_places(text), text)


async def lay_over(change: Change, target: Target, text: ImportedPage) -> list[str]:
    """Over the pages that one scan has become. Gives for each why the text does not stand there, or else ""."""
    session = change.session
    if (known := await session.get(Page, target.row_id)) is None:
        return ["its page has been deleted."]
    if target.image_hash == known.image_hash:
        return [await give(change, known, text)]
    if target.image_hash and target.image_hash != known.first_image:
        return [f"page {known.number} has just been given another image."]
    same = select(Page).filter_by(document_id=known.document_id, source_id=known.source_id).order_by(Page.number)
    same = same.filter_by(source_index=known.source_index, source_name=known.source_name)
    rows = (await session.scalars(same if known.source_id else same.filter_by(serial=known.serial))).all()
    shape, reasons = _shape(rows), []
    whole = fitted(text, shape) if shape else geometry.without_places(text)
    for row in (row for row in rows if row.number > 0 or row.scan_of):
        page = await session.get_one(Page, row.scan_of) if row.scan_of else row
        if page.number < 0:
            continue
        part = _part(row, shape, whole, text) if page is row or not page.spread_id else None
        if part is None:
            reasons.append(f"page {page.number} is half of a split scan, and no outlines say which lines are its own.")
        elif part.layout.text.strip():
            layout = part.layout if page is row else geometry.without_places(part.layout)
            reasons.append(await _import(change, page, layout, text, is_plain=part.is_plain))
    return reasons


def _onto(row: Page) -> geometry.Affine:
    """From its scan as that came in."""
    return row.earlier_images.get(row.first_image) or geometry.UNMOVED


def _shape(rows: Sequence[Page]) -> Shape | None:
    if stored := rows[0].scan_shape:
        return Shape(**stored)
    boxes = [geometry.box_before(_onto(row), row.width, row.height) for row in rows if row.image_hash]
    return Shape(round(max(box.right for box in boxes)), round(max(box.bottom for box in boxes))) if boxes else None


def _part(row: Page, shape: Shape | None, whole: Layout, text: ImportedPage) -> dividing.Part | None:
    if shape is None or not row.image_hash:
        return dividing.Part(geometry.without_places(whole), is_plain=True)
    if row.width * row.height < shape.width * shape.height:
        part = dividing.part_on(whole, _onto(row), row.width, row.height)
        return part if part.is_known else None
    if not whole.is_placed and (row.width, row.height) != shape[:2]:  # it may be drawn on the page as that was turned
        return dividing.Part(fitted(text, Shape(row.width, row.height)), is_plain=True)
    return dividing.Part(geometry.moved(whole, _onto(row), row.width, row.height), is_plain=True)


async def _import(change: Change, page: Page, layout: Layout, text: ImportedPage, *, is_plain: bool = True) -> str:
    document = change.document
    if columns := (await texts.of_page(change.session, page)).columns:
        layout = in_columns(layout, columns)
    is_trusted = document.transcriptions == Transcriptions.VERIFIED and is_plain and not text.unverified
    verified = is_trusted and not document.require_approval
    revision = Revision(action=Action.CONFIRMED if verified else Action.IMPORTED, text=page_text(layout.text))
    if layout.is_placed or layout.has_tags or layout.regions:
        revision.write(layout, page)

    decision = Decision(change, page, document.added_by, "", page.revisions)
    standing, written = await decision.standing(), await texts.last_written(change.session, page)
    said = (revision.action, revision.text, revision.placed or "", page.image_hash)
    if standing and (standing.action, standing.text, standing.placed, standing.image_hash) == said:
        return ""
    persons = standing if standing and standing.action == Action.LINES else written
    if persons and persons.action != Action.IMPORTED and not document.overwrites:
        revision.action = Action.SET_ASIDE
        await revisions.append(decision, revision)
        return f"page {page.number} has text by {persons.credited}, which stays. The file's is in the page's history."

    await revisions.append(decision, revision)
    await revisions.let_stand(change, page, revision)
    if page.progress == PageProgress.BLANK:
        page.progress = PageProgress.PENDING
    is_unread = page.progress == PageProgress.PENDING
    if verified and is_unread and document.free and not layout.is_placed:  # a reading gives its lines' places
        await schedule.start_runs(change, [page], Priority.BULK, insisted=True)
    return ""
