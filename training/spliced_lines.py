"""English in real hands: lines pieced together from the letters of one French page.

No open set has many English hands, and fonts are too regular to stand in for them alone.
"""

import re
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.random import Generator
from scipy.ndimage import minimum_filter1d
from scipy.special import softmax

from inkloop.engines.local.arrays import Floats, Integers, Pixels
from inkloop.engines.local.deep.batches import TrainingLine
from inkloop.engines.local.deep.distort import SPARE
from inkloop.engines.local.layout.strips import PAPER, levelled
from inkloop.engines.local.learning import ctc
from inkloop.engines.local.recognition.graph import HEIGHT
from inkloop.engines.local.recognition.recogniser import Recogniser
from training import prose

LEAST_TEXT = 300  # characters on a page
MOST_LINES = 24  # of a page are used
LONGEST_PIECE = 5
SURE = 0.5  # letters that are read less surely are not used
UNUSED = "|"
SLANTS = np.linspace(-0.3, 1.2, 11)
LEEWAY = 4  # pixels by which a cut moves to where there is least ink


@dataclass(frozen=True)
class Sample:
    """A page's lines side by side, with a space after each."""

    strip: Pixels
    text: str
    spans: Integers  # for each symbol, its left and right in the strip
    slant: float  # which was taken out, so that cuts can be upright
    scale: float  # from the strip's width to a reading's

    def pieces(self, word: str, random: Generator) -> list[Pixels] | None:
        """None if the page lacks one of its letters."""
        pieces, done = [], 0
        while done < len(word):
            length = next((n for n in range(LONGEST_PIECE, 0, -1) if word[done : done + n] in self.text), 0)
            if not length and word[done] == "w" and "u" in self.text and "v" in self.text:  # which French hardly has
                u = self._piece("u", False, False, random)
                pieces += [u[:, : u.shape[1] // 2 + 1], self._piece("v", False, False, random)]
            elif not length:
                return None
            else:
                letters = word[done : done + length]
                pieces.append(self._piece(letters, done == 0, done + length >= len(word), random))
            done += max(length, 1)
        return pieces

    def _piece(self, letters: str, begins: bool, ends: bool, random: Generator) -> Pixels:
        """From the same part of a word if there is one, since only there do the joining strokes fit."""
        found = list(re.finditer(re.escape(letters), self.text))
        fits = [
            (self.text[match.start() - 1] == " ") == begins and (self.text[match.end()] == " ") == ends
            for match in found
        ]
        chosen = found[int(np.argmax(fits + random.random(len(found))))]
        return self.strip[:, self.spans[chosen.start(), 0] : self.spans[chosen.end() - 1, 1]]


class Splicer:
    def __init__(self, pages: list[list[TrainingLine]], recogniser: Recogniser) -> None:
        """`recogniser` finds where each letter is."""
        self.pages = [page[:MOST_LINES] for page in pages if sum(len(line.text) for line in page) >= LEAST_TEXT]
        self.recogniser = recogniser
        self.samples: dict[int, Sample] = {}

    def line(self, random: Generator) -> TrainingLine:
        index = int(random.integers(len(self.pages)))
        if index not in self.samples:
            self.samples[index] = self._sample(self.pages[index])
        sample, words, pieces = self.samples[index], [], []
        for word in prose.sentence("en", int(random.integers(20, 65)), random).split():
            if found := sample.pieces(word, random):
                space = np.full((len(sample.strip), random.integers(10, 36)), PAPER, np.uint8)
                words.append(word)
                pieces += [*found, space]
        if not words:
            return self.line(random)
        strip = _sheared(np.pad(np.hstack(pieces[:-1]), [(0, 0), (10, 10)], constant_values=PAPER), -sample.slant)
        return TrainingLine(strip, strip.shape[1] * sample.scale, " ".join(words))

    def _sample(self, page: list[TrainingLine]) -> Sample:
        clean = [_on_even_paper(line.strip) for line in page]
        ink = PAPER - np.hstack(clean[:8]).astype(np.float32)
        slant = max(SLANTS, key=lambda slant: np.var(_sheared(ink, slant).sum(axis=0)))
        strips, text, spans, offset = [clean[0][:, :0]], "", [], 0
        for line, strip in zip(page, clean, strict=True):
            if found := self._symbols(strip, line):
                strip = _sheared(strip, slant)
                cuts = _cuts(strip, found[0])
                legible = "".join(np.where(found[1] & (np.diff(cuts) > 2), list(line.text), UNUSED))
                spans += [*np.column_stack([cuts[:-1], cuts[1:]]) + offset, (0, 0)]
                strips.append(strip)
                text, offset = f"{text}{legible} ", offset + strip.shape[1]
        return Sample(np.hstack(strips), text, np.array(spans), slant, page[0].width / page[0].strip.shape[1])

    def _symbols(self, strip: Pixels, line: TrainingLine) -> tuple[Floats, Pixels] | None:
        """Where each is, and whether it and its neighbours are read surely."""
        spare = round(len(strip) * (1 - 1 / SPARE) / 2)
        band = cv2.resize(strip[spare:-spare], (max(round(line.width), 16), HEIGHT), interpolation=cv2.INTER_AREA)
        layer = self.recogniser.layer
        probabilities = softmax(layer.logits(self.recogniser.frames(band)), axis=1)
        labels = np.array([layer.columns.get(symbol, 0) for symbol in line.text])
        (occupancy,) = ctc.occupancies([probabilities], [labels])
        if occupancy is None or not labels.all():
            return None
        symbols = occupancy[:, 1::2]
        centres = (np.arange(len(symbols)) + 0.25) @ symbols / symbols.sum(axis=0) * strip.shape[1] / len(symbols)
        sureness = (symbols * probabilities[:, labels]).max(axis=0)
        return centres, (sureness > SURE) & (minimum_filter1d(sureness, 3) > SURE / 3)


def _cuts(strip: Pixels, centres: Floats) -> Integers:
    middles = ((centres[:-1] + centres[1:]) / 2).round().astype(int)
    moves = np.arange(-LEEWAY, LEEWAY + 1)
    candidates = (middles[:, None] + moves).clip(0, strip.shape[1] - 1)
    paleness = strip.sum(axis=0, dtype=int)[candidates] - 40 * np.abs(moves)
    inner = candidates[np.arange(len(middles)), paleness.argmax(axis=1)]
    return np.maximum.accumulate([0, *inner, strip.shape[1]])


def _on_even_paper(strip: Pixels) -> Pixels:
    paper = cv2.blur(cv2.morphologyEx(strip, cv2.MORPH_CLOSE, np.ones((9, 9))), (9, 9))
    return levelled(cv2.divide(strip, paper, scale=255)).clip(max=PAPER)


def _sheared(strip: Pixels, slant: float) -> Pixels:
    shear = np.array([[1, slant, -slant * len(strip) / 2], [0, 1, 0]])
    return cv2.warpAffine(strip, shear, strip.shape[::-1], borderMode=cv2.BORDER_REPLICATE)
