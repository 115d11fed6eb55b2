"""Turns confirmed pages into a hand. It starts afresh each time, so a page that is taken back leaves no trace."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from inkloop.core.layout import Layout
from inkloop.engines.local.features import Features
from inkloop.engines.local.hand import Correction, Hand, base_logits
from inkloop.engines.local.language import direction, language_model, vocabulary
from inkloop.engines.local.learning import cells, ctc, places
from inkloop.engines.local.learning.cells import Span
from inkloop.engines.local.learning.match import lines_of, match
from inkloop.engines.local.learning.train import ADJUSTING, ADJUSTING_BOTH, FROM_NOTHING, Example, train
from inkloop.engines.local.tables.form import Form
from inkloop.engines.local.tables.lesson import Taught, form_of
from inkloop.engines.local.tables.verified import Verified

MAX_ALPHABET = 200  # training costs grow with it; rarer symbols are read as the recogniser reads them
MAX_FRAMES = 160_000  # of 1 to 2 KB each; about as many as sixteen full pages have
WIDE_FRAME = 1000  # values, as when two recognisers saw it
MAX_TEXT = 200_000  # characters for the character model, which every process builds anew
FORM_PAGES = 8  # of a register; earlier ones give only their values
WELL_MATCHED = 0.7  # with less of the text matched, the pages are matched again with what has been learned


@dataclass(frozen=True)
class VerifiedPage:
    """The features stay packed except while their page is looked at: all at once they could fill the memory."""

    packed: bytes
    layout: Layout  # as it is written
    drawn: bytes | None  # the features of its lines that are none of its rows
    is_whole: bool  # or only some of its lines are verified

    @classmethod
    def of(
        cls, features: bytes, text: str | Layout, drawn: bytes | None = None, is_whole: bool = True
    ) -> "VerifiedPage":
        return cls(features, places.as_written(text), drawn, is_whole)

    def features(self) -> Features:
        page = Features.from_bytes(self.packed)
        return page.with_drawn(Features.from_bytes(self.drawn)) if self.drawn else page


Pages = Sequence[VerifiedPage]
Matches = list[tuple[Span, str]]


def learn(verified: Pages, texts: Sequence[str]) -> Hand:
    lines = _sample([direction.as_seen(line) for text in texts for line in lines_of(text)])
    code = vocabulary.language_of(lines)
    by_recogniser = defaultdict(list)
    for page in verified:
        by_recogniser[Features.recogniser_of(page.drawn or page.packed)].append(page)
    corrections = {name: correction for name, pages in by_recogniser.items() if (correction := _correction(pages))}
    return Hand(corrections, lines, code, language_model.own_share(lines, code), _form(verified, corrections))


def _form(verified: Pages, corrections: dict[str, Correction]) -> Form:
    """From the pages as later ones will be read: with the corrections."""
    taught = []
    pages = [(own, rows) for own in verified if own.is_whole and (rows := Verified.of(own.layout))]
    for own, _ in pages[-FORM_PAGES:]:
        page = own.features()
        if lesson := cells.lesson_of(page, own.layout, corrections.get(page.recogniser)):
            taught.append(Taught.by(lesson))
    return form_of([*(Taught(rows) for _, rows in pages[:-FORM_PAGES]), *taught] if taught else [])


def _correction(pages: Pages) -> Correction | None:
    text = "\n".join(line for page in pages for line in lines_of(page.layout.text))
    new_script = pages[0].features().layer.lacks_script_of(text)
    matches = [match(page.features(), page.layout, None) for page in pages]
    correction = _trained(pages, matches, new_script)
    matched = sum(len(line) + 1 for found in matches for _, line in found)
    if correction and (new_script or matched < WELL_MATCHED * len(text)):
        again = [match(page.features(), page.layout, correction) for page in pages]
        if again != matches:
            return _trained(pages, again, new_script) or correction
    return correction


def _sample(lines: list[str]) -> list[str]:
    stride = 1 + sum(map(len, lines)) // MAX_TEXT
    return [line[:MAX_TEXT] for line in lines[::stride]]


def _trained(pages: Pages, matches: list[Matches], new_script: bool) -> Correction | None:
    counts = Counter(symbol for found in matches for _, line in found for symbol in line)
    alphabet = "".join(sorted(symbol for symbol, _ in counts.most_common(MAX_ALPHABET)))
    examples, looks = [], []
    for verified, found in zip(pages, matches, strict=True):
        if found:
            page = verified.features()
            examples += _thin_out(_examples(page, found, alphabet), MAX_FRAMES // len(pages))
            looks.append(page.look()[0])
    if not examples:
        return None
    adjusting = ADJUSTING_BOTH if examples[0].frames.shape[1] > WIDE_FRAME else ADJUSTING
    recipe = FROM_NOTHING if new_script else adjusting
    return Correction(alphabet, train(examples, recipe), recipe.base_share, np.array(looks))


def _examples(page: Features, matches: Matches, alphabet: str) -> list[Example]:
    other = 1 + len(alphabet)
    classes = {symbol: index for index, symbol in enumerate(alphabet, start=1)}
    _, logits = base_logits(page, alphabet)
    examples = []
    for (row, start, stop), line in matches:
        labels, own = np.array([classes.get(symbol, other) for symbol in line], int), logits[row][start:stop]
        if ctc.frames_needed(labels) <= len(own):
            best_other = own[:, other:].max(axis=1, initial=-100)
            frames = page.frames[row][start:stop].astype(np.float16)  # a copy, or the whole page would stay in memory
            examples.append(Example(frames, np.column_stack([own[:, :other], best_other]), labels))
    return examples


def _thin_out(examples: list[Example], max_frames: int) -> list[Example]:
    frames = sum(len(example.frames) for example in examples)
    if frames <= max_frames:
        return examples
    return [examples[int(index)] for index in np.arange(0, len(examples), frames / max_frames)]
