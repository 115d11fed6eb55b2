"""Pages of made-up text, whose words are as common as they are in English."""

import random
from itertools import accumulate

import wordfreq

WORDS = [word for word in wordfreq.top_n_list("en", 20_000) if word.isalpha()]
WEIGHTS = list(accumulate(1 / rank for rank in range(1, len(WORDS) + 1)))


def page_text(seed: int, lines: int = 12) -> str:
    chance = random.Random(seed)
    return "\n".join(" ".join(chance.choices(WORDS, cum_weights=WEIGHTS, k=8)) for _ in range(lines))
