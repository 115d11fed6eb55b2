"""A CTC prefix beam search that a model of the language guides."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from inkloop.engines.local.arrays import Floats

SAME_ENDING = 12  # of prefixes that end in as many same symbols, only the best can win
MOST_TRIED = 8  # symbols in one frame

Guide = Callable[[str, str], float]  # the factor by which a symbol's coming after a text is weighed


@dataclass(frozen=True)
class Beam:
    symbols: str
    guide: Guide
    width: int = 32
    depth: float = 1e-4  # a prefix or a symbol this much less likely than the best is given up


@dataclass(frozen=True)
class Search:
    texts: list[tuple[str, float]]  # with their shares of the belief, the likeliest first
    peaks: list[tuple[float, int]]  # for each symbol of the first: its highest probability, and that frame


def search(probabilities: Floats, how: Beam, before: str = "") -> Search:
    """`before` is the text that the frames follow. They are taken to end with a word."""
    beam = {"": (1.0, 0.0)}  # the weight of a prefix's paths that end in a blank, and in its last symbol
    peaks: dict[str, tuple[float, int]] = {}
    factors: dict[str, float] = {}
    for time, (blank, likely) in enumerate(_candidates(probabilities, how)):
        if not likely:
            beam = {prefix: (after_blank + after_symbol, 0.0) for prefix, (after_blank, after_symbol) in beam.items()}
            continue
        grown = {
            prefix: [(after_blank + after_symbol) * blank, 0.0] for prefix, (after_blank, after_symbol) in beam.items()
        }
        for prefix, (after_blank, after_symbol) in beam.items():
            last = prefix[-1:]
            for symbol, probability in likely:
                weight = (after_blank + after_symbol) * probability
                if weight < how.depth / 4:
                    break
                if symbol == last:  # without a blank in between, it is still the same symbol
                    grown[prefix][1] += after_symbol * probability
                    if after_symbol > after_blank:
                        peaks[prefix] = max(peaks[prefix], (probability, time))
                    weight = after_blank * probability
                longer = prefix + symbol
                if longer not in factors:
                    factors[longer] = how.guide(before + prefix, symbol)
                weight *= factors[longer]
                ends = grown.setdefault(longer, [0.0, 0.0])
                if weight >= ends[0]:
                    peaks[longer] = probability, time
                ends[1] += weight
        beam = _prune(grown, how)

    weights: dict[str, float] = defaultdict(float)
    for text, paths in beam.items():
        weights[text] += sum(paths) * (1 if text.endswith(" ") else how.guide(before + text, " "))
    total = sum(weights.values()) or 1
    texts = sorted(((text, weight / total) for text, weight in weights.items()), key=lambda entry: -entry[1])
    return Search(texts, [peaks.get(texts[0][0][: index + 1], (0.0, 0)) for index in range(len(texts[0][0]))])


def _candidates(probabilities: Floats, how: Beam) -> list[tuple[float, list[tuple[str, float]]]]:
    """For each frame, the blank's probability and the symbols that are worth trying."""
    columns = np.argsort(-probabilities[:, 1:], axis=1)[:, :MOST_TRIED]
    best = np.take_along_axis(probabilities[:, 1:], columns, axis=1)
    return [
        (
            blank,
            [
                (how.symbols[column], chance)
                for column, chance in zip(tried, chances, strict=True)
                if chance > how.depth
            ],
        )
        for blank, tried, chances in zip(probabilities[:, 0].tolist(), columns.tolist(), best.tolist(), strict=True)
    ]


def _prune(grown: dict[str, list[float]], how: Beam) -> dict[str, tuple[float, float]]:
    """The best prefixes, best first, with weights relative to it so that they never underflow."""
    ranked = sorted(((blank + symbol, prefix) for prefix, (blank, symbol) in grown.items()), reverse=True)
    kept: dict[str, tuple[float, float]] = {}
    top, endings = ranked[0][0] or 1, set()
    for weight, prefix in ranked:
        if kept and (weight < how.depth * top or len(kept) == how.width):
            break
        if prefix[-SAME_ENDING:] not in endings:
            endings.add(prefix[-SAME_ENDING:])
            kept[prefix] = grown[prefix][0] / top, grown[prefix][1] / top
    return kept
