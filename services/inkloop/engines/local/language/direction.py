"""The engine works from left to right, so it keeps right-to-left text in the order in which it is seen."""

import regex

_RIGHT_TO_LEFT = regex.compile(r"[\p{bidi_class=R}\p{bidi_class=AL}]")
_LEFT_TO_RIGHT = regex.compile(r"\p{bidi_class=L}")
# Numbers and Latin words run from left to right inside such a line, and a mark stays behind its letter.
_UNIT = regex.compile(r"[\p{bidi_class=L}\d]+(?:[.,:/][\p{bidi_class=L}\d]+)*|\X")


def is_right_to_left(line: str) -> bool:
    return len(_RIGHT_TO_LEFT.findall(line)) > len(_LEFT_TO_RIGHT.findall(line))


def mirrored(text: str) -> str:
    """Its own inverse."""
    return "".join(reversed(_UNIT.findall(text)))


def as_seen(line: str) -> str:
    return mirrored(line) if is_right_to_left(line) else line
