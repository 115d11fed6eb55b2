"""Marks and tags as ranges of a text without brackets, which is how PAGE and TEI have them."""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict, deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import accumulate
from typing import NamedTuple

from inkloop.core.layout import Line, Tag
from inkloop.core.text.marks import DEPTH, ILLEGIBLE, LOST

DELETED, ADDED, UNCLEAR = "[del]", "[ins]", "[?]"
BRACKETS = {DELETED: ("[del: ", "]"), ADDED: ("[ins: ", "]"), UNCLEAR: ("[", "?]")}
GAP = re.compile(f"{re.escape(ILLEGIBLE)}|{re.escape(LOST)}")
DEEPEST = 16  # spans that cross are cut at each other's ends, which would otherwise take their square

_MARK = re.compile(r"\[(?:(?P<kind>del|ins): (?P<changed>[^][]+)|(?P<unclear>[^][]+)\?)\]")


@dataclass(frozen=True)
class Span:
    kind: str  # a tag's, or one of the marks
    start: int
    end: int
    value: str = ""
    attributes: Mapping[str, str] = field(default_factory=dict)
    continued: bool = False  # from the line before
    runs_on: bool = False  # into the next


class Spanned(NamedTuple):
    text: str
    spans: list[Span]


@dataclass
class Piece:
    """As much of a span as crosses no other."""

    span: Span
    start: int
    end: int


class Edge(NamedTuple):
    offset: int
    opens: bool
    piece: Piece


def tag_spans(lines: Sequence[Line]) -> list[list[Span]]:
    """Those of each line, on its text as it is."""
    found = [[Span(**vars(tag)) for tag in line.tags] for line in lines]
    for spans, following in zip(found, lines[1:], strict=False):
        last_of_kind = {spans[index].kind: index for index in sorted(range(len(spans)), key=lambda at: spans[at].end)}
        for kind in last_of_kind.keys() & {tag.kind for tag in following.tags if tag.continued}:
            spans[last_of_kind[kind]] = replace(spans[last_of_kind[kind]], runs_on=True)
    return found


def unmarked(lines: Sequence[Line], beside: Sequence[Sequence[Span]]) -> list[Spanned]:
    """Lines that follow one another, without their marks' brackets. The spans `beside` each follow. Gaps stay."""
    text = "\n".join(line.text for line in lines)
    if "[" not in text:
        return [Spanned(line.text, list(spans)) for line, spans in zip(lines, beside, strict=True)]
    marks, brackets = _marks(text)
    new = [0, *accumulate(offset not in brackets for offset in range(len(text)))]
    plain = "".join(character for offset, character in enumerate(text) if offset not in brackets)
    found = by_line(plain, [replace(mark, start=new[mark.start], end=new[mark.end]) for mark in marks])
    gaps = {offset: gap.span() for gap in GAP.finditer(text) for offset in range(gap.start() + 1, gap.end())}
    first = 0
    for line, spans, (_, own) in zip(lines, beside, found, strict=True):
        for span in spans:
            start, end = first + span.start, first + min(span.end, len(line.text))
            start, end = gaps[start][0] if start in gaps else start, gaps[end][1] if end in gaps else end
            own.append(replace(span, start=new[min(start, end)] - new[first], end=new[end] - new[first]))
        first += len(line.text) + 1
    return found


def _marks(text: str) -> tuple[list[Span], set[int]]:
    """The outer before the inner, and where their brackets stand."""
    rest = list(GAP.sub(lambda gap: "_" * len(gap[0]), text))
    marks, brackets = [], set()
    for _ in range(DEPTH):
        for mark in _MARK.finditer("".join(rest)):
            start, end = mark.span("changed" if mark["kind"] else "unclear")
            marks.append(Span(f"[{mark['kind'] or '?'}]", *mark.span()))
            for offset in (*range(mark.start(), start), *range(end, mark.end())):
                rest[offset] = "_"
                brackets.add(offset)
    return sorted(marks, key=lambda mark: mark.start), brackets


def by_line(text: str, spans: Iterable[Span]) -> list[Spanned]:
    lines = [Spanned(line, []) for line in text.split("\n")]
    starts = [0, *accumulate(len(line.text) + 1 for line in lines)]
    for span in spans:
        first = bisect_right(starts, span.start) - 1
        last = max(bisect_left(starts, span.end) - 1, first)
        for index in range(first, last + 1):
            start, end = max(span.start - starts[index], 0), min(span.end - starts[index], len(lines[index].text))
            continued, runs_on = span.continued or index > first, span.runs_on or index < last
            lines[index].spans.append(replace(span, start=start, end=end, continued=continued, runs_on=runs_on))
    return lines


def marked(text: str, spans: Sequence[Span]) -> tuple[str, list[Tag]]:
    """A line's text with its marks in brackets, and its tags. A tag takes in the brackets of the marks inside it."""
    brackets: dict[int, list[tuple[Edge, str]]] = defaultdict(list)
    for edge in nested(list(_bracketed(text, spans))):
        span = edge.piece.span
        if not (span.continued if edge.opens else span.runs_on):  # or else that bracket is on another line
            brackets[edge.offset].append((edge, BRACKETS[span.kind][not edge.opens]))
    before = ["".join(bracket for _, bracket in brackets.get(offset, ())) for offset in range(len(text) + 1)]
    added = [0, *accumulate(map(len, before))]

    def tag(span: Span) -> Tag:
        outside = (own for edge, own in brackets[span.start] if not edge.opens or edge.piece.end > span.end)
        inside = (own for edge, own in brackets[span.end] if not edge.opens and edge.piece.start >= span.start)
        start = span.start + added[span.start] + sum(map(len, outside))
        end = span.end + added[span.end] + sum(map(len, inside))
        attributes = dict(span.attributes)
        return Tag(
            kind=span.kind, start=start, end=end, value=span.value, continued=span.continued, attributes=attributes
        )

    whole = "".join(own + character for own, character in zip(before, [*text, ""], strict=True))
    return whole, [tag(span) for span in spans if span.kind not in BRACKETS and span.start < span.end]


def _bracketed(text: str, spans: Sequence[Span]) -> Iterator[Span]:
    """The marks, cut where they cross and without white space at their ends. Two of a kind that overlap are one."""
    marks: list[Span] = []
    last_of_kind: dict[str, int] = {}
    for span in sorted((span for span in spans if span.kind in BRACKETS), key=lambda span: span.start):
        if (last := last_of_kind.get(span.kind)) is not None and span.start < marks[last].end:
            marks[last] = replace(marks[last], end=max(span.end, marks[last].end))
        else:
            last_of_kind[span.kind] = len(marks)
            marks.append(span)
    for piece in (edge.piece for edge in nested(marks) if edge.opens):
        span, words = piece.span, text[piece.start : piece.end]
        yield Span(
            span.kind,
            piece.end - len(words.lstrip()),
            piece.start + len(words.rstrip()),
            continued=span.continued and piece.start == span.start,
            runs_on=span.runs_on and piece.end == span.end,
        )


def nested(spans: Sequence[Span]) -> list[Edge]:
    """Where to open and close them, as brackets or elements. Of two that cross, the later is cut in two."""
    waiting = deque(sorted((span for span in spans if span.start < span.end), key=lambda span: span.start))
    edges: list[Edge] = []
    stack: list[Piece] = []
    for offset in sorted({offset for span in waiting for offset in (span.start, span.end)}):
        opening: list[Span] = []
        while any(piece.span.end == offset for piece in stack):
            piece = stack.pop()
            piece.end = offset
            edges.append(Edge(offset, False, piece))
            if piece.span.end > offset:
                opening.insert(0, piece.span)
        while waiting and waiting[0].start == offset:
            opening.append(waiting.popleft())
        for span in sorted(opening[: DEEPEST - len(stack)], key=lambda span: -span.end):
            stack.append(Piece(span, offset, span.end))
            edges.append(Edge(offset, True, stack[-1]))
    return edges


def without_gaps(text: str, spans: Sequence[Span]) -> Spanned:
    """Each gap becomes a span of no length."""
    gaps = list(GAP.finditer(text))
    ends, removed = [gap.end() for gap in gaps], [0, *accumulate(len(gap[0]) for gap in gaps)]

    def moved(span: Span) -> Span:
        start, end = (offset - removed[bisect_right(ends, offset)] for offset in (span.start, span.end))
        return replace(span, start=start, end=end)

    return Spanned(GAP.sub("", text), [*map(moved, [*spans, *(Span(gap[0], *gap.span()) for gap in gaps)])])


def with_gaps(text: str, spans: Sequence[Span]) -> Spanned:
    """Each gap is written in the place of what it covers. A span takes in the gaps at its ends."""
    starts, ends, added, parts = [], [0], [0], []
    for gap in sorted((span for span in spans if GAP.fullmatch(span.kind)), key=lambda gap: gap.start):
        if gap.start >= ends[-1]:
            parts += [text[ends[-1] : gap.start], gap.kind]
            starts.append(gap.start)
            ends.append(gap.end)
            added.append(added[-1] + len(gap.kind) - (gap.end - gap.start))

    def moved(span: Span) -> Span:
        before, within = bisect_left(starts, span.start), bisect_right(starts, span.end)
        if within and starts[within - 1] == span.end < ends[within]:  # it only touches what that gap covers
            within -= 1
        start, end = max(span.start, ends[before]) + added[before], max(span.end, ends[within]) + added[within]
        return replace(span, start=start, end=max(start, end))

    return Spanned("".join(parts) + text[ends[-1] :], [moved(span) for span in spans if not GAP.fullmatch(span.kind)])
