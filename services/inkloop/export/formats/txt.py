"""Plain text. Each page stands under a line that says whether a person verified it."""

from pathlib import Path

from inkloop.core.text import page_headings
from inkloop.export.edition import Edition, standing


def write(path: Path, edition: Edition) -> None:
    with path.open("w", encoding="utf-8", newline="\n") as file:
        for page in edition.pages:
            file.write(page_headings.heading(page.number, standing(page), page.label) + "\n")
            file.write(f"{page_headings.escaped(page.text)}\n\n" if page.text else "\n")
