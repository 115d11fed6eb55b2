"""A CTC prefix beam search that a model of the language guides."""

from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np

from inkloop.engines.local.arrays import Floats

MOST_TRIED = 8  # symbols in one frame

Guide = Callable[[str], Mapping[str, float]]  # for a text, the factor by which each symbol's coming next is weighed


@dataclass(frozen=True)
class Beam:
    symbols: str
    guide: Guide
    width: int = 16
    depth: float = 5e-4  # a prefix or a symbol this much less likely than the best is given up
    same_ending: int = 12  # of prefixes that end in as many same symbols, only the best is kept


@dataclass(frozen=True)
class Search:
    texts: list[tuple[str, float]]  # with their shares of the belief, the likeliest first
    peaks: list[tuple[float, int]]  # for each symbol of the first: its highest probability, and that frame


def search(probabilities: Floats, how: Beam, before: str = "") -> Search:
    """`before` is the text that the frames follow. They are taken to end with a word."""
    beam = {"": (1.0, 0.0)}  # the weight of a prefix's paths that end in a blank, and in its last symbol
    peaks: dict[str, tuple[float, int]] = {}
    followers: dict[str, Mapping[str, float]] = {}
    for time, (blank, likely) in enumerate(_candidates(probabilities, how)):
        if not likely:
            beam = {prefix: (after_blank + after_symbol, 0.0) for prefix, (after_blank, after_symbol) in beam.items()}
            continue
        grown = {
            prefix: [(after_blank + after_symbol) * blank, 0.0] for prefix, (after_blank, after_symbol) in beam.items()
        }
        least = how.depth * blank  # it rises with the best prefix so far, so that little is made only to be pruned
        for prefix, (after_blank, after_symbol) in beam.items():
            last, total = prefix[-1:], after_blank + after_symbol
            if total * likely[0][1] < least:
                break  # the prefixes that follow are weaker still
            if prefix not in followers:
                followers[prefix] = how.guide(before + prefix)
            factors = followers[prefix]
            for symbol, probability in likely:
                weight = total * probability
                if weight < least:
                    break
                if symbol == last:  # without a blank in between, it is still the same symbol
                    grown[prefix][1] += after_symbol * probability
                    if after_symbol > after_blank:
                        peaks[prefix] = max(peaks[prefix], (probability, time))
                    weight = after_blank * probability
                longer = prefix + symbol
                weight *= factors[symbol]
                if weight < least and longer not in beam:
                    continue
                least = max(least, how.depth * weight)
                ends = grown.setdefault(longer, [0.0, 0.0])
                if weight >= ends[0]:
                    peaks[longer] = probability, time
                ends[1] += weight
        beam = _prune(grown, how)

    weights: dict[str, float] = defaultdict(float)
    for text, paths in beam.items():
        weights[text] += sum(paths) * (1 if text.endswith(" ") else how.guide(before + text)[" "])
    total = sum(weights.values()) or 1
    texts = sorted(((text, weight / total) for text, weight in weights.items()), key=lambda entry: -entry[1])
    return Search(texts, [peaks.get(texts[0][0][: index + 1], (0.0, 0)) for index in range(len(texts[0][0]))])


def _candidates(probabilities: Floats, how: Beam) -> list[tuple[float, list[tuple[str, float]]]]:
    """For each frame, the blank's probability and the symbols that are worth trying, the likeliest first."""
    frames, columns = np.nonzero(probabilities[:, 1:] > how.depth)
    chances = probabilities[frames, columns + 1]
    order = np.argsort(-chances)
    likely: list[list[tuple[str, float]]] = [[] for _ in probabilities]
    for frame, column, chance in zip(*(values[order].tolist() for values in (frames, columns, chances)), strict=True):
        if len(likely[frame]) < MOST_TRIED:
            likely[frame].append((how.symbols[column], chance))
    return list(zip(probabilities[:, 0].tolist(), likely, strict=True))


def _prune(grown: dict[str, list[float]], how: Beam) -> dict[str, tuple[float, float]]:
    """The best prefixes, best first, with weights relative to it so that they never underflow."""
    ranked = sorted([(blank + symbol, prefix) for prefix, (blank, symbol) in grown.items()], reverse=True)
    kept: dict[str, tuple[float, float]] = {}
    top, endings = ranked[0][0] or 1, set()
    for weight, prefix in ranked:
        if kept and (weight < how.depth * top or len(kept) == how.width):
            break
        if prefix[-how.same_ending :] not in endings:
            endings.add(prefix[-how.same_ending :])
            kept[prefix] = grown[prefix][0] / top, grown[prefix][1] / top
    return kept
