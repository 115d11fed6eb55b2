"""Turns a page's features into text, by a CTC prefix beam search that the character model guides."""

import heapq
import math
import re
from collections import defaultdict
from itertools import groupby

import numpy as np
from scipy.special import softmax

from inkloop.core.marks import DOUBTFUL_BELOW
from inkloop.core.reading import Line, Transcript, Word
from inkloop.transcribe.engines.local.arrays import Floats
from inkloop.transcribe.engines.local.features import Features
from inkloop.transcribe.engines.local.hand import Hand
from inkloop.transcribe.engines.local.language import CharacterModel

BEAM_WIDTH = 12
BEAM_DEPTH = 1e-4  # a prefix this much less likely than the best is given up
MIN_PROBABILITY = 2e-3  # a symbol below it is not tried
LANGUAGE_WEIGHT = 0.5
SYMBOL_BONUS = 1.3  # offsets what the character model charges for each symbol, which would favour short lines
SPECK_LENGTH, SPECK_CERTAINTY = 2, 0.5


def read_page(page: Features, hand: Hand) -> Transcript:
    symbols, logits = hand.score(page)
    lines = []
    for polygon, row in zip(page.polygons, logits, strict=True):
        text, certainties = beam_search(softmax(row, axis=1), symbols, hand.language)
        words = [
            Word(text=found[0], confidence=round(min(certainties[found.start() : found.end()]), 3))
            for found in re.finditer(r"\S+", text)
        ]
        for word in words:
            word.doubtful = (word.confidence or 0) < DOUBTFUL_BELOW
        if words and not _is_speck(text, certainties):
            lines.append(Line(text=" ".join(word.text for word in words), polygon=polygon.tolist(), words=words))
    return Transcript(lines=lines)


def best_path(logits: Floats, symbols: str) -> str:
    """The likeliest symbol of each frame: rougher than a beam search, and far quicker."""
    return "".join(symbols[column - 1] for column, _ in groupby(logits.argmax(axis=1).tolist()) if column).strip()


def beam_search(probabilities: Floats, symbols: str, language: CharacterModel) -> tuple[str, list[float]]:
    """The likeliest text, and for each of its symbols the highest probability that a frame gave it."""
    beam = {"": (1.0, 0.0)}  # the weight of a prefix's paths that end in a blank, and in its last symbol
    peaks: dict[str, float] = defaultdict(float)
    for frame in probabilities:
        blank = float(frame[0])
        likely = [(symbols[index], float(frame[1 + index])) for index in np.flatnonzero(frame[1:] > MIN_PROBABILITY)]
        grown: dict[str, list[float]] = defaultdict(lambda: [0.0, 0.0])
        for prefix, (after_blank, after_symbol) in beam.items():
            grown[prefix][0] += (after_blank + after_symbol) * blank
            for symbol, probability in likely:
                weight = after_blank + after_symbol
                if prefix.endswith(symbol):  # without a blank in between, it is still the same symbol
                    grown[prefix][1] += after_symbol * probability
                    peaks[prefix] = max(peaks[prefix], probability)
                    weight = after_blank
                grown[prefix + symbol][1] += weight * probability * _language_factor(language, prefix, symbol)
                peaks[prefix + symbol] = max(peaks[prefix + symbol], probability)
        beam = _prune(grown)
    text = next(iter(beam))
    return text, [peaks[text[: index + 1]] for index in range(len(text))]


def _is_speck(text: str, certainties: list[float]) -> bool:
    """Stains, ticks and punch holes are detected too, and read as a doubtful symbol or two."""
    return len(text.strip()) <= SPECK_LENGTH and max(certainties) < SPECK_CERTAINTY


def _language_factor(language: CharacterModel, prefix: str, symbol: str) -> float:
    if not language.counts:
        return 1
    return math.pow(language.probability(prefix, symbol), LANGUAGE_WEIGHT) * math.exp(SYMBOL_BONUS)


def _prune(grown: dict[str, list[float]]) -> dict[str, tuple[float, float]]:
    """The best prefixes, best first, with weights relative to it so that they never underflow."""
    best = heapq.nlargest(BEAM_WIDTH, grown.items(), key=lambda item: sum(item[1]))
    top = sum(best[0][1])
    if top == 0:
        return {best[0][0]: (1.0, 0.0)}
    return {prefix: (ends[0] / top, ends[1] / top) for prefix, ends in best if sum(ends) > BEAM_DEPTH * top}
