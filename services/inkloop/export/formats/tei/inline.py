"""Lines that follow one another, with their breaks, marks and tags as elements."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import count, pairwise

import regex

from inkloop.core.exchange import spans
from inkloop.core.exchange.spans import ADDED, DELETED, UNCLEAR, Piece, Span, Spanned
from inkloop.core.layout import ABBREVIATION, DATE, NOTE, PERSON, PLACE, Line
from inkloop.core.text.marks import ILLEGIBLE, LOST
from inkloop.export.formats.tei.header import when
from inkloop.export.markup import element, escaped, quoted
from inkloop.export.places import has_outline
from inkloop.v1.verify_pb2 import Page

HYPHEN = "[hyphen]"
ELEMENTS = {DELETED: "del", ADDED: "add", UNCLEAR: "unclear", ABBREVIATION: "abbr", DATE: "date", HYPHEN: "pc"}
NAMES = {PERSON: "persName", PLACE: "placeName", "organization": "orgName"}
IMPORTED = {"sic": "sic", "supplied": "supplied", "textStyle": "hi"}

_BROKEN = regex.compile(r"(?<=[\p{L}\p{M}])[-‐¬⸗=\xad]$")
_GOES_ON = regex.compile(r"¬?\p{L}")
_LETTER = re.compile(r"\w")


def zone_id(page: Page, name: str) -> str:
    return f"p{page.number}-{name}"


class Inline:
    """For one page."""

    def __init__(self, page: Page) -> None:
        self.page, self.numbers = page, count(1)

    def of(self, lines: Sequence[Line]) -> str:
        if not lines:
            return ""
        beside = [[*tags, *self._doubts(line)] for line, tags in zip(lines, spans.tag_spans(lines), strict=True)]
        plain = spans.unmarked(lines, beside)
        is_broken = [bool(_BROKEN.search(own.text) and _GOES_ON.match(below.text)) for own, below in pairwise(plain)]
        for own in (own for own, broken in zip(plain, is_broken, strict=False) if broken):
            own.spans.append(Span(HYPHEN, len(own.text) - 1, len(own.text)))
        breaks = (self._break(line, broken) for line, broken in zip(lines[1:], is_broken, strict=True))

        def written(text: str) -> str:
            text = escaped(text).replace(ILLEGIBLE, '<gap reason="illegible"/>').replace(LOST, '<gap reason="lost"/>')
            return re.sub("\n", lambda _: next(breaks), text)

        text, found = _joined(plain)
        parts, done = [self._break(lines[0], broken=False).lstrip()], 0
        last_pieces: dict[int, str] = {}  # the id of the last piece of each span that is cut
        for offset, opens, piece in spans.nested(found):
            parts += [written(text[done:offset]), self._opening(piece, last_pieces) if opens else _closing(piece)]
            done = offset
        return "".join(parts) + written(text[done:])

    def _doubts(self, line: Line) -> Iterator[Span]:
        """The engine's. A word with a bracket has a mark already."""
        for written, word in zip(re.finditer(r"\S+", line.text), line.words, strict=False):
            if word.doubtful and not self.page.verified and not {"[", "]"} & set(written[0]):
                yield Span(UNCLEAR, *written.span())

    def _break(self, line: Line, broken: bool) -> str:
        zone = f' facs="#{zone_id(self.page, line.id)}"' if self.page.image_hash and has_outline(line.polygon) else ""
        return f'<lb{zone} break="no"/>' if broken else f"\n<lb{zone}/>"

    def _opening(self, piece: Piece, last_pieces: dict[int, str]) -> str:
        span, attributes = piece.span, _attributes(piece.span)
        if (piece.start, piece.end) != (span.start, span.end):
            attributes += f' prev="#{last_pieces[id(span)]}"' if id(span) in last_pieces else ""
            last_pieces[id(span)] = f"part-{self.page.number}-{next(self.numbers)}"
            attributes += f' xml:id="{last_pieces[id(span)]}"'
        return f"{'<choice>' if _is_choice(piece) else ''}<{_element(span)}{attributes}>"


def _joined(lines: Sequence[Spanned]) -> Spanned:
    """A span that goes on in the next line is one with its other part, if no words stand between them."""
    text, found, first = "\n".join(line.text for line in lines), list[Span](), 0
    running: dict[str, list[int]] = {}  # by kind, where in `found` those of the line before are
    for line in lines:
        above, running = running, {}
        for own in line.spans:
            span = replace(own, start=first + own.start, end=first + own.end)
            index = above[span.kind].pop(0) if span.continued and above.get(span.kind) else None
            if index is None or _LETTER.search(text, found[index].end, span.start):
                index = len(found)
                found.append(span)
            found[index] = replace(found[index], end=span.end)
            if span.runs_on:
                running.setdefault(span.kind, []).append(index)
        first += len(line.text) + 1
    return Spanned(text, found)


def _element(span: Span) -> str:
    return ELEMENTS.get(span.kind) or NAMES.get(span.kind) or IMPORTED.get(span.kind) or "seg"


def _attributes(span: Span) -> str:
    if span.kind == HYPHEN:
        return ' force="weak"'
    if span.kind in NAMES:
        return f" key={quoted(span.value)}" if span.value else ""
    attributes = ""
    if _element(span) == "seg":
        attributes = f' type="{_word(span.kind)}"'
    elif span.kind == "textStyle" and (styles := [key for key, value in span.attributes.items() if value == "true"]):
        attributes = f' rend="{" ".join(map(_word, styles))}"'
    if span.value and span.kind not in (ABBREVIATION, NOTE):
        attributes += (span.kind == DATE and when(span.value)) or f" n={quoted(span.value)}"
    return attributes


def _word(name: str) -> str:
    """As TEI's `type` and `rend` allow."""
    return re.sub(r"[^A-Za-z0-9_.-]", "_", name) or "_"


def _is_choice(piece: Piece) -> bool:
    return piece.span.kind == ABBREVIATION and bool(piece.span.value) and piece.end == piece.span.end


def _closing(piece: Piece) -> str:
    """An expansion or a note follows the last piece of its words."""
    span, closing = piece.span, f"</{_element(piece.span)}>"
    if _is_choice(piece):
        return f"{closing}{element('expan', span.value)}</choice>"
    return closing + element("note", span.value) if span.kind == NOTE and piece.end == span.end else closing
