"""Turns confirmed pages into a hand. It starts afresh each time, so a page that is taken back leaves no trace."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from inkloop.core.normal_forms import normalised
from inkloop.transcribe.engines.local import align, ctc, direction, language, models, vocabulary
from inkloop.transcribe.engines.local.align import Matches
from inkloop.transcribe.engines.local.decode import best_path
from inkloop.transcribe.engines.local.features import Features
from inkloop.transcribe.engines.local.hand import Hand, base_logits, other_symbols
from inkloop.transcribe.engines.local.train import ADJUSTING, FROM_NOTHING, Example, train

MAX_ALPHABET = 200  # training costs grow with it; rarer symbols are read as the recogniser reads them
MAX_FRAMES = 80_000  # of 2 KB each; about as many as sixteen pages of a book have
MAX_TEXT = 200_000  # characters for the character model, which every process builds anew
WELL_MATCHED = 0.7  # with less of the text matched, the pages are matched again with what has been learned

Pages = Sequence[tuple[bytes, list[str]]]


def learn(confirmed: Sequence[tuple[bytes, str]], texts: Sequence[str]) -> Hand:
    """The features stay packed except while their page is looked at: all at once they could fill the memory."""
    lines = _sample([direction.as_seen(line) for text in texts for line in _lines(text)])
    code = vocabulary.language_of(lines)
    hand = replace(Hand.untrained(), lines=lines, code=code, own_share=language.own_share(lines, code))
    pages = [(blob, _lines(text)) for blob, text in confirmed]
    new_script = models.is_new_script("".join(text for _, text in confirmed))

    matches = [_match(Features.from_bytes(blob), page_lines, hand) for blob, page_lines in pages]
    hand = _trained(hand, pages, matches, new_script)
    length = sum(len(line) + 1 for _, page_lines in pages for line in page_lines)
    if hand.alphabet and (new_script or sum(map(align.characters, matches)) < WELL_MATCHED * length):
        again = [_match(Features.from_bytes(blob), page_lines, hand) for blob, page_lines in pages]
        if again != matches:
            hand = _trained(hand, pages, again, new_script)
    return hand


def _lines(text: str) -> list[str]:
    """A tab stays, so that the borders of cells are learned too."""
    lines = normalised("NFC", text).splitlines()
    lines = [re.sub(r"\s+", lambda gap: "\t" if "\t" in gap[0] else " ", line.strip()) for line in lines]
    return [line for line in lines if line]


def _sample(lines: list[str]) -> list[str]:
    stride = 1 + sum(map(len, lines)) // MAX_TEXT
    return [line[:MAX_TEXT] for line in lines[::stride]]


def _match(page: Features, lines: list[str], hand: Hand) -> Matches:
    if not hand.alphabet and models.is_new_script("".join(lines)):
        return align.by_width([len(row) for row in page.frames], lines)
    symbols, logits = hand.score(page)
    return align.by_text([best_path(row, symbols) for row in logits], lines)


def _trained(hand: Hand, pages: Pages, matches: list[Matches], new_script: bool) -> Hand:
    counts = Counter(symbol for found in matches for _, line in found for symbol in line)
    alphabet = "".join(sorted(symbol for symbol, _ in counts.most_common(MAX_ALPHABET)))
    examples, looks = [], []
    for (blob, _), found in zip(pages, matches, strict=True):
        if found:
            page = Features.from_bytes(blob)
            examples += _thin_out(_examples(page, found, alphabet), MAX_FRAMES // len(pages))
            looks.append(page.look()[0])
    if not examples:
        return hand
    weights, bias = train(examples, FROM_NOTHING if new_script else ADJUSTING)
    return replace(hand, alphabet=alphabet, weights=weights, bias=bias, looks=np.array(looks))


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
