"""The few things done to people's text. Everything else stays verbatim."""

import re

from inkloop.core import limits
from inkloop.core.errors import BadInput, TooLarge

JOINERS = "\u200c\u200d"  # invisible, but Persian and the Indic scripts are spelt with them
CONTROLS = r"\x00-\x1f\x7f-\x9f\u2028\u2029"
REORDERING = r"\u202a-\u202e\u2066-\u2069"  # they turn the text that follows; right-to-left letters need none
INVISIBLE = rf"{REORDERING}\u061c\u200b\u200e\u200f\u2060-\u206f\ufeff\ufff9-\ufffb"


def page_text(typed: str) -> str:
    """Undoes what editors and browsers add: their own line endings, and line breaks at the very end."""
    if len(typed) > limits.PAGE_TEXT_CHARACTERS:
        raise TooLarge(f"A page's text has at most {limits.PAGE_TEXT_CHARACTERS:,} characters. Send just one page.")
    return re.sub(r"\r\n?", "\n", typed).rstrip("\n")


def storable(text: str) -> str:
    """Without NUL and halves of characters, which JSON can hold and no database can."""
    return re.sub(r"[\0\ud800-\udfff]", "", text)


def plain_line(text: str, control: str = " ") -> str:
    """A title as it may go to a terminal or into a file's name. `control` replaces each control character."""
    return re.sub(f"[{CONTROLS}]", control, re.sub(f"[{INVISIBLE}]", "", text))


def short_name(value: str, what: str) -> str:
    if not value.strip():
        raise BadInput(f"The {what} is empty. Give one.")
    return short(value, what)


def short(value: str, what: str) -> str:
    if len(value) > limits.NAME_CHARACTERS:
        raise TooLarge(f"The {what} is longer than {limits.NAME_CHARACTERS} characters. Shorten it.")
    return value
