"""Turns a page's features into lines of text, with each word's confidence and alternatives."""

import re
from collections import defaultdict
from itertools import groupby

from scipy.special import softmax

from inkloop.core.marks import DOUBTFUL_BELOW
from inkloop.core.reading import Line, Transcript, Word
from inkloop.transcribe.engines.local import beam
from inkloop.transcribe.engines.local.arrays import Floats
from inkloop.transcribe.engines.local.beam import Guide
from inkloop.transcribe.engines.local.features import Features
from inkloop.transcribe.engines.local.hand import Hand

SPECK_LENGTH, SPECK_CERTAINTY = 2, 0.5
SURE = 0.99  # a word whose symbols all reach it is not looked at again
ALTERNATIVES, LEAST_SHARE = 3, 0.01


def read_page(page: Features, hand: Hand) -> Transcript:
    symbols, logits = hand.score(page)
    lines = []
    for polygon, row in zip(page.polygons, logits, strict=True):
        words = read_row(softmax(row, axis=1), symbols, hand.language.factor)
        if words and not _is_speck(words):
            lines.append(Line(text=" ".join(word.text for word in words), polygon=polygon.tolist(), words=words))
    return Transcript(lines=lines)


def best_path(logits: Floats, symbols: str) -> str:
    """The likeliest symbol of each frame: rougher than a beam search, and far quicker."""
    return "".join(symbols[column - 1] for column, _ in groupby(logits.argmax(axis=1).tolist()) if column).strip()


def read_row(probabilities: Floats, symbols: str, guide: Guide) -> list[Word]:
    """A line's beam holds variants of its last words only, so each uncertain word is searched again by itself."""
    line = beam.search(probabilities, symbols, guide)
    text, words = line.texts[0][0], []
    for found in re.finditer(r"\S+", text):
        start, end = found.span()
        certainty = min(peak for peak, _ in line.peaks[start:end])
        shares: dict[str, float] = defaultdict(float)
        if certainty < SURE:
            first = line.peaks[start - 1][1] + 1 if start else 0
            last = line.peaks[end][1] if end < len(text) else len(probabilities)
            for variant, share in beam.search(probabilities[first:last], symbols, guide, text[:start]).texts:
                shares[" ".join(variant.split())] += share
            certainty = shares.pop(found[0], 0)
        others = [variant for variant, share in shares.items() if variant and share >= LEAST_SHARE][:ALTERNATIVES]
        words.append(
            Word(
                text=found[0], confidence=round(certainty, 3), doubtful=certainty < DOUBTFUL_BELOW, alternatives=others
            )
        )
    return words


def _is_speck(words: list[Word]) -> bool:
    """Stains, ticks and punch holes are detected too, and read as a doubtful symbol or two."""
    return len(words) == 1 and len(words[0].text) <= SPECK_LENGTH and (words[0].confidence or 0) < SPECK_CERTAINTY
