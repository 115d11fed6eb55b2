"""A CTC prefix beam search that a model of the language guides."""

import heapq
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from inkloop.transcribe.engines.local.arrays import Floats

BEAM_WIDTH = 16
BEAM_DEPTH = 1e-4  # a prefix this much less likely than the best is given up
MIN_PROBABILITY = 1e-3  # a symbol below it is not tried
MOST_TRIED = 8  # symbols in one frame

Guide = Callable[[str, str], float]  # the factor by which a symbol's coming after a text is weighed


@dataclass(frozen=True)
class Search:
    texts: list[tuple[str, float]]  # with their shares of the belief, the likeliest first
    peaks: list[tuple[float, int]]  # for each symbol of the first: its highest probability, and that frame


def search(probabilities: Floats, symbols: str, guide: Guide, before: str = "") -> Search:
    """`before` is the text that the frames follow. They are taken to end with a word."""
    beam = {"": (1.0, 0.0)}  # the weight of a prefix's paths that end in a blank, and in its last symbol
    peaks: dict[str, tuple[float, int]] = {}
    for time, (blank, likely) in enumerate(_candidates(probabilities, symbols)):
        grown: dict[str, list[float]] = defaultdict(lambda: [0.0, 0.0])
        floor = BEAM_DEPTH * max(blank, 0.05) / 10
        for prefix, (after_blank, after_symbol) in beam.items():
            grown[prefix][0] += (after_blank + after_symbol) * blank
            for symbol, probability in likely:
                weight = after_blank + after_symbol
                if prefix.endswith(symbol):  # without a blank in between, it is still the same symbol
                    grown[prefix][1] += after_symbol * probability
                    if after_symbol > after_blank:
                        peaks[prefix] = max(peaks[prefix], (probability, time))
                    weight = after_blank
                if weight * probability > floor:
                    longer = prefix + symbol
                    gain = weight * probability * guide(before + prefix, symbol)
                    if gain > sum(beam.get(longer, ())) * blank:
                        peaks[longer] = probability, time
                    grown[longer][1] += gain
        beam = _prune(grown)

    weights: dict[str, float] = defaultdict(float)
    for text, ends in beam.items():
        weights[text] += sum(ends) * (1 if text.endswith(" ") else guide(before + text, " "))
    total = sum(weights.values()) or 1
    texts = sorted(((text, weight / total) for text, weight in weights.items()), key=lambda it: -it[1])
    return Search(texts, [peaks.get(texts[0][0][: index + 1], (0.0, 0)) for index in range(len(texts[0][0]))])


def _candidates(probabilities: Floats, symbols: str) -> list[tuple[float, list[tuple[str, float]]]]:
    """For each frame, the blank's probability and the symbols that are worth trying."""
    columns = np.argsort(-probabilities[:, 1:], axis=1)[:, :MOST_TRIED]
    best = np.take_along_axis(probabilities[:, 1:], columns, axis=1)
    return [
        (blank, [(symbols[column], it) for column, it in zip(tried, chances, strict=True) if it > MIN_PROBABILITY])
        for blank, tried, chances in zip(probabilities[:, 0].tolist(), columns.tolist(), best.tolist(), strict=True)
    ]


def _prune(grown: dict[str, list[float]]) -> dict[str, tuple[float, float]]:
    """The best prefixes, best first, with weights relative to it so that they never underflow."""
    best = heapq.nlargest(BEAM_WIDTH, grown.items(), key=lambda item: sum(item[1]))
    top = sum(best[0][1])
    if top == 0:
        return {best[0][0]: (1.0, 0.0)}
    return {prefix: (ends[0] / top, ends[1] / top) for prefix, ends in best if sum(ends) > BEAM_DEPTH * top}
