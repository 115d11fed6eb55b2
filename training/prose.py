"""Made-up text for lines that nobody wrote: common words, names, numbers and punctuation."""

from functools import cache

import numpy as np
import wordfreq
from numpy.random import Generator

from inkloop.engines.local.arrays import Floats

WORDS = 20_000
FLATTENING = 0.8  # rare words get more than their share, so that spelling is learned and not a few words
AFTER_WORD = {"": 0.845, ",": 0.06, ".": 0.05, "-": 0.012, ";": 0.008, ":": 0.008, "'s": 0.005, "!": 0.004, "?": 0.008}


def sentence(language: str, length: int, random: Generator) -> str:
    words, chances = _words(language)
    text = ""
    while len(text) < length:
        word, luck = words[np.searchsorted(chances, random.random())], random.random()
        if luck < 0.03:
            word = str(random.choice([random.integers(32), random.integers(1500, 2000), random.integers(10_000)]))
        elif luck < 0.045:
            word = random.choice(list("ABCDEFGHIJKLMNOPQRSTUVWYZ")) + "."
        elif luck < 0.055:
            word = random.choice(["&", "-", f"({word})", f'"{word}"', f"${random.integers(500)}"])
        elif luck < (0.35 if language == "de" else 0.22) or word == "i":
            word = word.capitalize()
        text += word + (random.choice(list(AFTER_WORD), p=list(AFTER_WORD.values())) if word[-1] != "." else "") + " "
    return text.strip()


@cache
def _words(language: str) -> tuple[list[str], Floats]:
    frequencies = wordfreq.get_frequency_dict(language, "small")
    words = [word for word in frequencies if word.isalpha() and max(word) < "\u0250"][:WORDS]
    chances = np.cumsum([frequencies[word] ** FLATTENING for word in words])
    return words, chances / chances[-1]
