"""Which of a page's rows are writing, and whether the engine can read them."""

import numpy as np

from inkloop.core.layout import Line, Region, RegionKind
from inkloop.core.reading import Transcript
from inkloop.core.text.marks import ILLEGIBLE
from inkloop.engines.local.features import Features
from inkloop.engines.local.language import direction

SPECK_LENGTH, SPECK_CERTAINTY = 2, 0.5
LONGEST_SPECK = 3.4  # in its heights
NO_INK, BLACK = 0.1, 0.95  # as contrasts; the second is the scanner's bed beside the leaf
PALER = 0.5  # than the page's writing
UNREAD = 0.6  # a mean confidence

CANNOT_READ = "The local engine cannot read this page yet. Type or correct it and confirm it, and it will learn."


def weigh(page: Features, lines: list[Line], *, readable: bool) -> Transcript:
    """`readable` means that the engine has been taught, or knows the page's language."""
    frame_counts = [len(frames) for frames in page.frames]
    usual = np.median(np.repeat(page.contrasts, frame_counts)) if frame_counts else 0
    regions: dict[int, Region] = {}
    for line, block, in_margin in zip(lines, page.blocks, page.in_margin, strict=True):
        line.region = regions.setdefault(
            block, Region(id=f"region_{len(regions) + 1}", kind=RegionKind.MARGIN if in_margin else RegionKind.TEXT)
        ).id
    rows = list(zip(lines, page.contrasts, strict=True))
    if direction.is_right_to_left("".join(line.text.replace(ILLEGIBLE, "") for line in lines)):
        rows = [rows[index] for index in page.right_to_left]
    kept = [line for line, contrast in rows if line.words and not is_stain(line, contrast < PALER * usual)]
    return judged(page, kept, list(regions.values()), readable=readable)


def judged(page: Features, kept: list[Line], regions: list[Region], *, readable: bool) -> Transcript:
    rows = zip(page.lengths, page.contrasts, strict=True)
    wide_and_inked = any(length > LONGEST_SPECK and NO_INK < contrast < BLACK for length, contrast in rows)
    inked = wide_and_inked or any(len(line.text) > 1 and confidence([line]) > SPECK_CERTAINTY for line in kept)

    transcript = Transcript(lines=kept, regions=regions, sees_writing=inked and not page.shows_through)
    if transcript.sees_writing and not readable and confidence(kept) < UNREAD:
        transcript.warning = CANNOT_READ
    return transcript.tidied()


def is_stain(line: Line, is_pale: bool) -> bool:
    """Ticks and punch holes are read as a doubtful symbol or two, and what shows through as pale nonsense."""
    return (len(line.text) <= SPECK_LENGTH or is_pale) and confidence([line]) < SPECK_CERTAINTY


def confidence(lines: list[Line]) -> float:
    """For a character, on average."""
    words = [word for line in lines for word in line.words]
    return sum(len(word.text) * (word.confidence or 0) for word in words) / max(
        sum(len(word.text) for word in words), 1
    )
