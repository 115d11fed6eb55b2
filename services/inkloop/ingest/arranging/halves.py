"""Divides a spread's text between its two halves.

Verified text stays verified only if every line plainly lies on one side. Otherwise the division is a guess, and a
person has to look at it.
"""

import time
from dataclasses import dataclass

from inkloop.core import geometry
from inkloop.core.layout import Layout, Line
from inkloop.core.page_image import PageImage
from inkloop.core.presets.steps import Status
from inkloop.core.reading import Transcript
from inkloop.core.states import Action, PageProgress
from inkloop.documents import revisions
from inkloop.documents.revisions import Decision
from inkloop.documents.texts import PageText
from inkloop.store import keys
from inkloop.store.blobs import Blobs, put_model
from inkloop.store.store import Change
from inkloop.store.tables import Document, Page, Reading, Revision, StepResult, new_id

STEP = "(split)"  # no preset's step has such a name


@dataclass(frozen=True)
class Half:
    image: PageImage
    affine: geometry.Affine
    read: list[Line]
    read_key: str
    written: list[Line]  # by a person
    has_records: bool  # they cannot be divided, so they stay with the first half that has text
    is_clean: bool


async def divide(
    blobs: Blobs, document: Document, spread: PageText, left: PageImage, right: PageImage, right_first: bool
) -> list[Half]:
    whole, gutter, halves = await spread.read_layout(blobs), left.width, list[Half]()
    read = whole.lines
    written = spread.layout(whole).lines if spread.written else [line for _, line in spread.confirmed_lines()]

    def on(side: int, lines: list[Line]) -> list[Line]:
        sides = geometry.sides(lines, gutter, first=right_first)
        return geometry.moved(
            Layout(lines=[line for line, at in zip(lines, sides, strict=True) if at == side]), affine, *size
        ).lines

    for side in (1, 0) if right_first else (0, 1):
        image, affine = (left, right)[side], geometry.shift(-gutter * side)
        size, key = (image.width, image.height), keys.step_result(document, new_id())
        await put_model(blobs, key, Transcript(lines=on(side, read)))
        has_records = bool(on(side, written if spread.written else read)) and not any(
            half.has_records for half in halves
        )
        is_clean = geometry.divides_cleanly(written, gutter)
        halves.append(Half(image, affine, on(side, read), key, on(side, written), has_records, is_clean))
    return halves


async def give_text(change: Change, page: Page, half: Half, spread: PageText, by: str) -> None:
    page.run, page.reading_id, page.progress, page.failure = page.run + 1, None, PageProgress.PENDING, ""
    change.session.add(StepResult(page_id=page.id, run=page.run, step=STEP, status=Status.DONE, blob_key=half.read_key))
    if spread.reading and half.read:
        change.session.add(reading := _reading(page, half, spread.reading))
        page.reading_id, page.progress = reading.id, PageProgress.TRANSCRIBED

    revision = _revision(page, half, spread.standing) if spread.standing else None
    if revision or page.id == spread.page.id:  # so that a confirmation of the spread that is on its way is refused
        appended = revision or Revision(action=Action.UNDONE)
        author = spread.standing.author if revision and spread.standing else by
        await revisions.append(Decision(change, page, author, "", page.revisions), appended)
        appended.replaces_id = None  # an undo must not bring the whole spread's text onto one half
    await revisions.let_stand(change, page, revision)


def _reading(page: Page, half: Half, whole: Reading) -> Reading:
    return Reading(
        id=new_id(),
        page_id=page.id,
        run=page.run,
        step=STEP,
        text=_text(half.read),
        records=whole.records and (whole.records if half.has_records else []),
        blob_key=half.read_key,
        engine=whole.engine,
        image_hash=page.image_hash,
        preset_hash=whole.preset_hash,
        generation=whole.generation,
        seen_at=time.time(),
    )


def _revision(page: Page, half: Half, whole: Revision) -> Revision | None:
    if whole.action == Action.SKIPPED:
        return Revision(action=Action.SKIPPED)
    if not half.written:
        return None
    revision = Revision(action=whole.action, text=_text(half.written), reading_id=page.reading_id)
    revision.credited, revision.created_at = whole.credited, whole.created_at
    if whole.action == Action.LINES:
        revision.lines = [
            {"index": index, "text": line.text, "polygon": [{"x": x, "y": y} for x, y in line.polygon]}
            for index, line in enumerate(half.written)
        ]
        return revision
    if any(line.polygon for line in half.written):
        revision.write(Layout(lines=half.written), page)
    revision.records = whole.records and (whole.records if half.has_records else [])
    if not half.is_clean:
        revision.action = Action.IMPORTED
    return revision


def _text(lines: list[Line]) -> str:
    return "\n".join(line.text for line in lines).rstrip("\n")
