"""Plain text: one page, or several between form feeds or under the headings of a TXT export."""

import re

from inkloop.core import files
from inkloop.core.errors import BadInput
from inkloop.core.imported import ImportedPage
from inkloop.core.layout import Line
from inkloop.core.text.page_headings import HEADING, unescaped
from inkloop.core.text.typed import page_text

_QUOTED = re.compile(r'(?<![^\t\n])"((?:[^"\t]|"")*+)"(?![^\t\n])')


def pages(content: bytes) -> list[ImportedPage]:
    try:
        text = re.sub(r"\r\n?", "\n", content.decode("utf-8-sig"))
    except UnicodeDecodeError:
        raise BadInput("It is not UTF-8 text. Save it as UTF-8.") from None
    if "\0" in text:
        raise BadInput("It holds zero bytes, as UTF-16 and binary files do. Save it as UTF-8 text.")
    if text.startswith("level\tpage_num\tblock_num\t"):
        raise BadInput("It is Tesseract's list of word boxes, and no text. Have Tesseract write ALTO or text.")
    if HEADING.match(text):
        return _exported(text)
    files.check_page_count(text.count("\f"))
    first, *others = text.split("\f")
    if others and not others[-1].strip():
        others.pop()
    others = [other.removeprefix("\n") for other in others]
    return [ImportedPage(lines=_lines(_unquoted(page.rstrip("\n")))) for page in (first, *others)]


def _exported(text: str) -> list[ImportedPage]:
    headings = list(HEADING.finditer(text))
    files.check_page_count(len(headings))
    ends = [heading.start() for heading in headings[1:]] + [len(text)]
    return [
        ImportedPage(
            lines=_lines(unescaped(text[heading.end() + 1 : end])),
            label=heading["label"] or "",
            unverified=heading["standing"] != "verified",
        )
        for heading, end in zip(headings, ends, strict=True)
    ]


def _lines(page: str) -> list[Line]:
    page = page_text(page.rstrip("\n"))  # refused before a long one is made into lines
    return [Line(text=line) for line in page.split("\n")] if page else []


def _unquoted(page: str) -> str:
    """A spreadsheet writes rows of one length, and quotes all text, or just what has a comma, quote or line break.

    Any other text keeps its quotation marks, which in a register are mostly dittos.
    """
    rest = _QUOTED.sub("", page := page_text(page))
    widths = {row.count("\t") for row in rest.split("\n")}
    if '"' in rest or len(widths) > 1 or 0 in widths:
        return page
    cells, quotes_all = _QUOTED.findall(page), not any(map(str.isalpha, rest))
    if not all(cell.strip() and (quotes_all or re.search(r'[,"\n]', cell)) for cell in cells if cell):
        return page
    if "" in cells and not quotes_all:
        return page
    return _QUOTED.sub(lambda cell: cell[1].replace('""', '"').replace("\n", " "), page)
