"""The line above each page of a TXT export, by which an import finds the pages again."""

import re

_HEADING = r"\[Page \d+: (?P<standing>(?:[a-z ]+, )?not verified|verified)(?:; folio (?P<label>.+))?\]$"
HEADING = re.compile(f"^{_HEADING}", re.MULTILINE)


def heading(number: int, standing: str, label: str) -> str:
    label = " ".join(label.splitlines())
    return f"[Page {number}: {standing}{f'; folio {label}' if label else ''}]"


def escaped(text: str) -> str:
    """A line of the text that looks like a heading gets a backslash before it."""
    return re.sub(rf"(?m)^(?=\\*{_HEADING})", r"\\", text)


def unescaped(text: str) -> str:
    return re.sub(rf"(?m)^\\(?=\\*{_HEADING})", "", text)
