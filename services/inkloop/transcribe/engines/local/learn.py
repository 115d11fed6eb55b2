"""Turns confirmed pages into a hand. It starts afresh each time, so a page that is taken back leaves no trace."""

import unicodedata
from collections import Counter
from collections.abc import Sequence

import numpy as np

from inkloop.transcribe.engines.local import align, ctc
from inkloop.transcribe.engines.local.decode import best_path
from inkloop.transcribe.engines.local.features import Features
from inkloop.transcribe.engines.local.hand import Hand, base_logits, other_symbols
from inkloop.transcribe.engines.local.train import Example, train

MAX_ALPHABET = 200  # training costs grow with it; rarer symbols are read as the recogniser reads them
MAX_FRAMES = 80_000  # of 2 KB each; about as many as sixteen pages of a book have
MAX_TEXT = 200_000  # characters for the character model, which every process builds anew

Matches = list[tuple[int, str]]


def learn(pages: Sequence[tuple[bytes, str]], texts: Sequence[str]) -> Hand:
    """The features stay packed except while their page is looked at: all at once they could fill the memory."""
    lines = _sample([line for text in texts for line in _lines(text)])
    untrained = Hand.untrained(lines)
    matched = [(blob, _match(Features.from_bytes(blob), text, untrained)) for blob, text in pages]
    counts = Counter(symbol for _, matches in matched for _, line in matches for symbol in line)
    alphabet = "".join(sorted(symbol for symbol, _ in counts.most_common(MAX_ALPHABET)))
    examples = []
    for blob, matches in matched:
        examples += _thin_out(_examples(Features.from_bytes(blob), matches, alphabet), MAX_FRAMES // len(pages))
    return Hand(alphabet, *train(examples), lines) if examples else untrained


def _lines(text: str) -> list[str]:
    lines = (" ".join(line.split()) for line in unicodedata.normalize("NFC", text).splitlines())
    return [line for line in lines if line]


def _sample(lines: list[str]) -> list[str]:
    stride = 1 + sum(map(len, lines)) // MAX_TEXT
    return [line[:MAX_TEXT] for line in lines[::stride]]


def _match(page: Features, text: str, hand: Hand) -> Matches:
    symbols, logits = hand.score(page)
    return align.match([best_path(row, symbols) for row in logits], _lines(text))


def _examples(page: Features, matches: Matches, alphabet: str) -> list[Example]:
    other = 1 + len(alphabet)
    classes = {symbol: index for index, symbol in enumerate(alphabet, start=1)}
    logits = base_logits(page, alphabet + other_symbols(page, alphabet))
    examples = []
    for row, line in matches:
        labels = np.array([classes.get(symbol, other) for symbol in line])
        if ctc.frames_needed(labels) <= len(logits[row]):
            best_other = logits[row][:, other:].max(axis=1, initial=-100)
            frames = page.frames[row].copy()  # a view would keep the whole page in memory
            examples.append(Example(frames, np.column_stack([logits[row][:, :other], best_other]), labels))
    return examples


def _thin_out(examples: list[Example], max_frames: int) -> list[Example]:
    return examples[:: 1 + sum(len(it.frames) for it in examples) // max_frames]
