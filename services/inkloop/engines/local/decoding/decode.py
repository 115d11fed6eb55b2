"""Turns a page's features into lines of text, with each word's confidence and alternatives."""

import math
import re
from collections import defaultdict
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import groupby

import numpy as np
from scipy.special import softmax

from inkloop.core.layout import Line, Word
from inkloop.core.reading import Transcript
from inkloop.core.text.marks import DOUBTFUL_BELOW, ILLEGIBLE
from inkloop.engines.local.arrays import Floats, Integers
from inkloop.engines.local.decoding import beam, evidence, unread
from inkloop.engines.local.decoding.beam import Beam
from inkloop.engines.local.decoding.unread import PlacedWord
from inkloop.engines.local.features import Features
from inkloop.engines.local.hand import Hand, scores
from inkloop.engines.local.language import direction, vocabulary
from inkloop.engines.local.language.language_model import Language
from inkloop.engines.local.recognition.recogniser import HANDWRITING, PRINT

# How much of what was learned a page may take, each with what it must gain for a character: a little is seldom wrong.
STRENGTHS = {1.0: 0.15, 0.3: 0.0, 0.0: 0.3}
OTHER_MODELS_STRENGTHS = {1.0: 0.15, 0.5: 0.0, 0.0: 0.3}  # a kraken model takes up no new letter from less than half
SHARPENING = 1.35  # the language's weight suits the published recogniser, which is far surer of itself than others
TRIAL_CHARACTERS = 600
FEW_LINES = 20  # until so many are confirmed, a page may tell its language itself
FULL_PAGE_FRAMES = 2000  # beyond it the search is narrower, so that reading a page again stays quick
LINE_ENDING = 5  # a line needs only its best text, so its beam is not spent on variants of earlier words
SURE = 0.999  # a word whose symbols all reach it is not looked at again
SOFTENING = 0.65  # the networks and the language are too sure of themselves
SURPRISING, AFTER_SURPRISE = 0.05, 0.95  # a word that the language hardly allows is wrong more often than it looks
ALTERNATIVES, LEAST_SHARE = 3, 0.01


@dataclass(frozen=True)
class Reader:
    """A page's scores, and how they are searched."""

    page: Features
    hand: Hand
    language: Language
    symbols: str
    logits: list[Floats]

    @classmethod
    def of(cls, page: Features, hand: Hand) -> "Reader":
        symbols, logits = _scores(page, hand, _strength(page, hand))
        return cls(page, hand, _language(hand, symbols, logits), symbols, logits)

    @property
    def is_informed(self) -> bool:
        return self.page.recogniser in self.hand.corrections or self.language.knows_something

    @cached_property
    def beam(self) -> Beam:
        how = Beam(self.symbols, self.language.after)
        if not self.language.knows_something:  # then a wide search finds nothing that the likeliest symbols do not
            return replace(how, width=4, depth=1e-2)
        return replace(how, width=8, depth=3e-3) if sum(map(len, self.logits)) > FULL_PAGE_FRAMES else how

    def probabilities(self, index: int) -> Floats:
        sharpening = 1 if self.page.recogniser in (PRINT, *self.hand.corrections) else SHARPENING
        return np.asarray(softmax(self.logits[index] * sharpening, axis=1))

    def row(self, index: int) -> Line:
        page, probabilities = self.page, self.probabilities(index)
        tabs = {min(frame, len(probabilities) - 1): count for at, frame, count in page.tabs.tolist() if at == index}
        line = read_row(probabilities, self.beam, tabs, page.strokes[index], page.shares[index])
        line.polygon = [(x, y) for x, y in page.polygons[index].tolist()]
        line.baseline = [(x, y) for x, y in page.baselines[index].tolist()]
        return line

    def rows(self) -> list[Line]:
        return list(map(self.row, range(len(self.logits))))


def read_page(page: Features, hand: Hand) -> Transcript:
    reader = Reader.of(page, hand)
    return evidence.weigh(page, reader.rows(), readable=reader.is_informed)


def read_drawn(drawn: Features, page: Features | None, hand: Hand) -> list[Line]:
    """A line for every row. A few words say little of their writer and language, so the page decides those."""
    whole = page if page and page.frames else drawn
    strength = _strength(whole if whole.recogniser == drawn.recogniser else drawn, hand)
    language = hand.language if _knows_its_language(hand) else _language(hand, *scores(whole, None))
    return Reader(drawn, hand, language, *_scores(drawn, hand, strength)).rows()


def _knows_its_language(hand: Hand) -> bool:
    return bool(hand.code) or len(hand.lines) >= FEW_LINES


def _language(hand: Hand, symbols: str, logits: list[Floats]) -> Language:
    if _knows_its_language(hand):
        return hand.language
    return Language(hand.lines, vocabulary.language_of([best_path(row, symbols) for row in logits]), hand.own_share)


def best_path(logits: Floats, symbols: str) -> str:
    """The likeliest symbol of each frame: rougher than a beam search, and far quicker."""
    return "".join(symbols[column - 1] for column, _ in groupby(logits.argmax(axis=1).tolist()) if column).strip()


def _scores(page: Features, hand: Hand, strength: float) -> tuple[str, list[Floats]]:
    if (learned := hand.corrections.get(page.recogniser)) is None:
        return scores(page, None)
    symbols, base, corrections = learned.parts(page)
    return symbols, [logits + strength * correction for logits, correction in zip(base, corrections, strict=True)]


def _strength(page: Features, hand: Hand) -> float:
    """What one writer taught can spoil another's page, so that takes only as much as makes its text likeliest."""
    learned = hand.corrections.get(page.recogniser)
    if learned is None or learned.knows_the_look(page):
        return 1
    stride = 1 + sum(map(len, page.frames)) // (3 * TRIAL_CHARACTERS)
    symbols, base, corrections = learned.parts(replace(page, frames=page.frames[::stride]))
    strengths = STRENGTHS if page.recogniser.endswith((PRINT, HANDWRITING)) else OTHER_MODELS_STRENGTHS

    def likelihood(strength: float) -> float:
        rows = zip(base, corrections, strict=True)
        texts = [best_path(logits + strength * correction, symbols) for logits, correction in rows]
        return sum(
            math.log(hand.language.after(text[:at])[symbol] + 1e-9) + 0.5 - strengths[strength]
            for text in texts
            for at, symbol in enumerate(text)
        )

    return max(strengths, key=likelihood)


def read_row(
    probabilities: Floats, how: Beam, tabs: dict[int, int], strokes: Integers, shares: Floats | None = None
) -> Line:
    """`tabs` gives the frames at which a cell begins, and how many tabs come before it."""
    if tabs and "\t" not in how.symbols:
        how, probabilities = replace(how, symbols=how.symbols + "\t"), np.pad(probabilities, ((0, 0), (0, 1)))
    for frame in filter(None, tabs):
        probabilities[frame] = np.arange(len(how.symbols) + 1) == 1 + how.symbols.index("\t")

    found = beam.search(probabilities, replace(how, same_ending=LINE_ENDING))
    text, indent = found.texts[0][0], "\t" * tabs.get(0, 0)
    words: list[PlacedWord] = []
    for match in re.finditer(r"(\s*)(\S+)", text):
        frames = [frame for _, frame in found.peaks[slice(*match.span(1))]]
        before = " " if words else ""
        if words and "\t" in match[1]:
            near = (count for at, count in tabs.items() if at and frames[0] - 3 <= at <= frames[-1] + 3)
            before = "\t" * max(near, default=1)
        peaks = [frame for _, frame in found.peaks[slice(*match.span(2))]]
        words.append(PlacedWord(before, _word(probabilities, how, found, *match.span(2)), peaks))
    if not (words := unread.marked(words, strokes)):
        return Line(text="")
    if shares is not None:
        unread.set_extents(words, shares)
    written, plain = indent + "".join(word.before + word.word.text for word in words), [word.word for word in words]
    return _from_the_right(written, plain) if direction.is_right_to_left(text) else Line(text=written, words=plain)


def _from_the_right(written: str, words: list[Word]) -> Line:
    for word in words:
        if word.text != ILLEGIBLE:
            word.text = direction.mirrored(word.text)
            word.alternatives = list(map(direction.mirrored, word.alternatives))
    return Line(text=ILLEGIBLE.join(map(direction.mirrored, written.split(ILLEGIBLE)[::-1])), words=words[::-1])


def _word(probabilities: Floats, how: Beam, line: beam.Search, start: int, end: int) -> Word:
    """A line's beam holds variants of its last words only, so each uncertain word is searched again by itself."""
    text = line.texts[0][0]
    certainty = min(peak for peak, _ in line.peaks[start:end])
    shares: dict[str, float] = defaultdict(float)
    if certainty < SURE:
        first = line.peaks[start - 1][1] + 1 if start else 0
        last = line.peaks[end][1] if end < len(text) else len(probabilities)
        variants = beam.search(probabilities[first:last], how, text[:start]).texts
        total = sum(share**SOFTENING for _, share in variants) or 1
        for variant, share in variants:
            shares[" ".join(variant.split())] += share**SOFTENING / total
        certainty = shares.pop(text[start:end], 0)
    spaces = [line.peaks[at][0] for at in (start - 1, end) if 0 <= at < len(text)]
    certainty *= min(spaces, default=1) ** 0.5
    if min(how.guide(text[:at])[text[at : at + 1] or " "] for at in range(start, end + 1)) < SURPRISING:
        certainty *= AFTER_SURPRISE
    others = [variant for variant, share in shares.items() if variant and share >= LEAST_SHARE][:ALTERNATIVES]
    return Word(
        text=text[start:end], confidence=round(certainty, 4), doubtful=certainty < DOUBTFUL_BELOW, alternatives=others
    )
