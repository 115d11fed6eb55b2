"""TEI P5, with a division for each page, and the editorial marks as elements."""

import re
from pathlib import Path

from inkloop.core.text.marks import ILLEGIBLE, LOST
from inkloop.export.edition import Edition, lines_of, page_facts
from inkloop.export.markup import DECLARATION, element, escaped, quoted
from inkloop.v1.transcribe_pb2 import Line
from inkloop.v1.verify_pb2 import Page

_MARK = re.compile(r"\[(?:(?P<kind>del|ins): (?P<changed>[^][]+)|(?P<unclear>[^][]+)\?)\]")
MARK_DEPTH = 3  # a doubt in an insertion in a deletion


def write(path: Path, edition: Edition) -> None:
    with path.open("w", encoding="utf-8", newline="\n") as file:
        file.write(f'{DECLARATION}<TEI xmlns="http://www.tei-c.org/ns/1.0">\n{_header(edition)}\n<text><body>\n')
        file.writelines(map(_division, edition.pages))
        file.write("</body></text>\n</TEI>\n")


def _header(edition: Edition) -> str:
    title, catalogue = edition.document.title, edition.document.catalogue
    identifier = element("repository", catalogue.repository) + element("idno", catalogue.shelfmark)
    dates = element("origDate", catalogue.dates)
    history = f"<history><origin>{dates}</origin></history>" if dates else ""
    rights = f"<availability>{element('p', catalogue.rights)}</availability>" if catalogue.rights else ""
    scope = "Only the pages that a person verified." if edition.verified_only else "All pages, verified or not."
    return (
        f"<teiHeader>\n<fileDesc>\n<titleStmt><title>{escaped(title)}</title></titleStmt>\n"
        f"<publicationStmt><authority>{escaped(catalogue.repository)}</authority>{rights}</publicationStmt>\n"
        f"<sourceDesc><msDesc><msIdentifier>{identifier or '<idno/>'}{element('msName', title)}</msIdentifier>"
        f"{history}</msDesc></sourceDesc>\n</fileDesc>\n"
        f"<encodingDesc><samplingDecl><p>{scope}</p></samplingDecl></encodingDesc>\n</teiHeader>"
    )


def _division(page: Page) -> str:
    notes = "".join(
        f'<note type="{name.lower().replace(" ", "-")}">{escaped(value)}</note>\n'
        for name, value in page_facts(page).items()
        if name != "Folio"
    )
    lines = [escaped(line.text) if page.verified else _with_doubts(line) for line in lines_of(page)]
    text = _with_marks("\n".join(lines)).replace("\n", "\n<lb/>")
    block = f'<ab xml:space="preserve"><lb/>{text}</ab>\n' if lines else ""
    return (
        f'<div type="page" subtype="{"verified" if page.verified else "unverified"}" n="{page.number}">\n'
        f'<pb xml:id="page-{page.number}" n={quoted(page.label or str(page.number))}/>\n{notes}{block}</div>\n'
    )


def _with_doubts(line: Line) -> str:
    """A word with a bracket is left to `_with_marks`, so that elements never overlap."""
    words = iter(line.words)

    def marked(found: re.Match[str]) -> str:
        word = next(words, None)
        doubtful = word is not None and word.doubtful and not {"[", "]"} & set(found[0])
        return f"<unclear>{found[0]}</unclear>" if doubtful else found[0]

    return re.sub(r"\S+", marked, escaped(line.text))


def _with_marks(text: str) -> str:
    def tagged(mark: re.Match[str]) -> str:
        name = {"del": "del", "ins": "add", None: "unclear"}[mark["kind"]]
        return f"<{name}>{mark['changed'] or mark['unclear']}</{name}>"

    text = text.replace(ILLEGIBLE, '<gap reason="illegible"/>').replace(LOST, '<gap reason="lost"/>')
    for _ in range(MARK_DEPTH):
        text = _MARK.sub(tagged, text)
    return text
