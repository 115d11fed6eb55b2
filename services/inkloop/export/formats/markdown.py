"""Markdown (CommonMark), in which nothing that a page says becomes markup."""

import re
from pathlib import Path

from inkloop.export.edition import Edition, page_name, page_note

_MARKUP = re.compile(r"[\\`*_\[\]<>&|~#$]|^[-+=:]")
_LIST_NUMBER = re.compile(r"^(\d+)([.)])")
_SWALLOWED = re.compile(r"^\s|\s$|[\r\n]")


def write(path: Path, edition: Edition) -> None:
    with path.open("w", encoding="utf-8", newline="\n") as file:
        file.write(f"# {_literal(edition.document.title)}\n")
        if edition.facts:
            file.write("\n" + "".join(f"- {name}: {_literal(value)}\n" for name, value in edition.facts.items()))
        for page in edition.pages:
            file.write(f"\n## {_literal(page_name(page))}\n\n*{_literal(page_note(page))}*\n")
            for paragraph in filter(None, re.split(r"\n{2,}", page.text.strip("\n"))):
                file.write("\n" + "  \n".join(map(_literal, paragraph.split("\n"))) + "\n")


def _literal(line: str) -> str:
    line = _LIST_NUMBER.sub(r"\1\\\2", _MARKUP.sub(r"\\\g<0>", line))
    return _SWALLOWED.sub(lambda space: f"&#{ord(space[0])};", line)
