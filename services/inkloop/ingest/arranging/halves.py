"""Gives each half of a spread its part of the reading and of a person's text.

Verified text stays verified only if every line plainly lies on one side. Otherwise the division is a guess, and a
person has to look at it.
"""

import math
import time
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from inkloop.core import geometry
from inkloop.core.errors import WrongState
from inkloop.core.layout import Layout, Line
from inkloop.core.page_image import PageImage
from inkloop.core.presets.steps import Status
from inkloop.core.reading import Transcript
from inkloop.core.records import Record
from inkloop.core.states import Action, PageProgress
from inkloop.core.text.placing import NOTHING
from inkloop.core.text.placing_again import placed_again
from inkloop.core.text.typed import page_text
from inkloop.documents import revisions
from inkloop.documents.revisions import Decision
from inkloop.documents.texts import PageText
from inkloop.ingest.arranging import dividing
from inkloop.store import keys
from inkloop.store.blobs import Blobs, put_model
from inkloop.store.store import Change
from inkloop.store.tables import Page, Reading, Revision, StepResult, new_id

STEP = "(split)"  # no preset's step has such a name


@dataclass(frozen=True)
class Half:
    image: PageImage
    affine: geometry.Affine
    read: Transcript
    read_key: str
    written: dividing.Part  # by a person
    has_records: bool  # those that are no table's rows cannot be divided, and stay with the first half that has text


def written_on(text: PageText, read: Layout) -> Layout:
    """All that a person gave of a page."""
    if text.written:
        return text.layout(read)
    lines = Layout(lines=[line for _, line in text.confirmed_lines()])
    return lines if lines.is_placed else placed_again(lines, read)


async def divide(blobs: Blobs, spread: PageText, read: Layout, images: Sequence[PageImage], first: int) -> list[Half]:
    """`images` are the left and the right one, and `first` is the index of the one that is read first."""
    written, halves = written_on(spread, read), list[Half]()
    are_rows = bool(read.tables) and not spread.has_models_records
    records = spread.reading.records if spread.reading and not are_rows else None
    for side in (first, 1 - first):
        image, affine = images[side], geometry.shift(-images[0].width * side)
        own_read = dividing.part_on(read, affine, image.width, image.height)
        own_written = dividing.part_on(written, affine, image.width, image.height, read)
        if not own_written.is_known:
            raise WrongState(
                f"Most lines of page {spread.page.number}'s text could not be found on its image, so it cannot be "
                "divided. Draw the first and the last line of each half on the scan, or undo the text, and try again."
            )
        if not own_read.is_known:  # the halves are read anew
            own_read = dividing.Part(NOTHING, is_plain=True)
        has_text = bool((own_written if spread.written else own_read).layout.text.strip())
        has_records = has_text and not any(half.has_records for half in halves)
        transcript = Transcript(lines=[], records=_share_of(records, has_records)).laid_out(own_read.layout)
        await put_model(blobs, key := keys.step_result(spread.document, new_id()), transcript)
        halves.append(Half(image, affine, transcript, key, own_written, has_records))
    return halves


async def give_text(change: Change, page: Page, half: Half, spread: PageText, by: str) -> None:
    page.run, page.reading_id, page.progress, page.failure = page.run + 1, None, PageProgress.PENDING, ""
    change.session.add(StepResult(page_id=page.id, run=page.run, step=STEP, status=Status.DONE, blob_key=half.read_key))
    if spread.reading and half.read.text.strip():
        change.session.add(reading := _reading(page, half, spread.reading))
        page.reading_id, page.progress, page.generation = reading.id, PageProgress.TRANSCRIBED, reading.generation

    revision = _revision(page, half, spread)
    if revision or page.id == spread.page.id:  # so that a confirmation of the spread that is on its way is refused
        appended = revision or Revision(action=Action.UNDONE)
        author = spread.standing.author if revision and spread.standing else by
        await revisions.append(Decision(change, page, author, "", page.revisions), appended)
        appended.replaces_id = None  # an undo must not bring the whole spread's text onto one half
    await revisions.let_stand(change, page, revision)
    page.taught_at = page.taught_at and spread.page.taught_at  # its place in the learning chart


def of_lines(lines: Sequence[Line], read: Layout) -> Revision:
    """For single lines that are verified. Each has the index of the reading's line at its place, where that is free."""
    by_index: dict[int, Line] = {}
    for line in lines:
        index = nearest(line, read.lines)
        by_index[max([len(read.lines) - 1, *by_index]) + 1 if index is None or index in by_index else index] = line
    stored: list[dict[str, Any]] = [
        {"index": index, "text": line.text, "polygon": _points(line.polygon), "baseline": _points(line.baseline)}
        for index, line in sorted(by_index.items())
    ]
    return Revision(action=Action.LINES, text=page_text("\n".join(line["text"] for line in stored)), lines=stored)


def nearest(line: Line, others: Sequence[Line]) -> int | None:
    """The index of the one that lies where it does."""
    if not line.polygon:
        return None
    box = geometry.Box.around(line.polygon)
    middles = {index: geometry.Box.around(other.polygon).middle for index, other in enumerate(others) if other.polygon}
    within = (index for index, middle in middles.items() if box.holds(*middle))
    return min(within, key=lambda index: math.dist(middles[index], box.middle), default=None)


def _points(points: geometry.Polygon) -> list[dict[str, int]]:
    return [{"x": x, "y": y} for x, y in points]


def _share_of(records: list[Record] | None, has_records: bool) -> list[Record] | None:
    return records if has_records or records is None else []


def _reading(page: Page, half: Half, whole: Reading) -> Reading:
    return Reading(
        id=new_id(),
        page_id=page.id,
        run=page.run,
        step=STEP,
        text=page_text(half.read.text),
        records=half.read.own_records,
        blob_key=half.read_key,
        engine=whole.engine,
        image_hash=page.image_hash,
        preset_hash=whole.preset_hash,
        generation=whole.generation,
        seen_at=time.time(),
    )


def _revision(page: Page, half: Half, spread: PageText) -> Revision | None:
    whole, layout = spread.standing, half.written.layout
    if whole and whole.action == Action.SKIPPED:
        return Revision(action=Action.SKIPPED)
    if not (whole and layout.text.strip()):
        return None
    if whole.action == Action.LINES:
        revision = of_lines(layout.lines, half.read)
    else:
        revision = Revision(action=whole.action if half.written.is_plain else Action.IMPORTED)
        revision.write(layout, page)
        revision.records = _share_of(spread.own_records, half.has_records)
    revision.credited, revision.created_at = whole.credited, whole.created_at
    revision.reading_id = page.reading_id if whole.reading_id else None
    share = len(revision.text) / max(
        len(whole.text), 1
    )  # of the spread's effort, so the learning chart keeps its level
    revision.edits = whole.edits and round(whole.edits * share)
    revision.seconds = whole.seconds and whole.seconds * share
    return revision
