"""Markdown (CommonMark, with GitHub's tables), in which nothing that a page says becomes markup."""

import re
from pathlib import Path

from inkloop.core.layout import cell_text
from inkloop.export.edition import Edition, page_name, page_note
from inkloop.export.grid import Grid, blocks_of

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
            for block in blocks_of(page):
                file.write(_table(block) if isinstance(block, Grid) else _paragraphs(block))


def _paragraphs(text: str) -> str:
    paragraphs = filter(None, re.split(r"\n{2,}", text.strip("\n")))
    return "".join("\n" + "  \n".join(map(_literal, paragraph.split("\n"))) + "\n" for paragraph in paragraphs)


def _table(grid: Grid) -> str:
    """A cell that spans others has its text in the first of them."""
    rows = [[_literal(name) for name in grid.names or [""] * grid.width], ["---"] * grid.width]
    rows += [[_literal(cell_text(slot.lines)) for slot in row] for row in grid.rows]
    return "\n" + "".join(f"| {' | '.join(row)} |\n" for row in rows)


def _literal(line: str) -> str:
    line = _LIST_NUMBER.sub(r"\1\\\2", _MARKUP.sub(r"\\\g<0>", line))
    return _SWALLOWED.sub(lambda space: f"&#{ord(space[0])};", line)
