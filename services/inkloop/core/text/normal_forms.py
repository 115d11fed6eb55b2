"""Unicode normalisation in linear time."""

import unicodedata
from typing import Literal

import regex

JOINER = "\u034f"
_MARK = rf"[[\p{{M}}\uff9e\uff9f]--{JOINER}]"  # the two half-width sound marks decompose into marks
_LONG_RUN = regex.compile(rf"{_MARK}{{30}}(?={_MARK})", regex.V1)


def normalised(form: Literal["NFC", "NFKD"], text: str) -> str:
    """Sorting a run of marks takes quadratic time, so one of over 30 is divided, as in UAX #15's stream-safe format."""
    return text if text.isascii() else unicodedata.normalize(form, _LONG_RUN.sub(rf"\g<0>{JOINER}", text))
