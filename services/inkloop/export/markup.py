"""XML as strings, so that a file can be written a page at a time."""

import re

DECLARATION = '<?xml version="1.0" encoding="UTF-8"?>\n'

_FORBIDDEN = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def escaped(text: str) -> str:
    """XML cannot hold most control characters, even as references."""
    text = _FORBIDDEN.sub("\N{REPLACEMENT CHARACTER}", text)
    return text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;").replace("\r", "&#13;")


def quoted(text: str) -> str:
    """An attribute's value, in which a parser would turn bare tabs and line breaks into spaces."""
    return '"' + escaped(text).replace('"', "&quot;").replace("\t", "&#9;").replace("\n", "&#10;") + '"'


def element(name: str, text: str) -> str:
    """Nothing, if there is no text."""
    return f"<{name}>{escaped(text)}</{name}>" if text else ""
