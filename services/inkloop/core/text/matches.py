"""Where a query's terms stand on a page."""

from bisect import bisect_right
from collections.abc import Collection, Iterator
from dataclasses import dataclass

from inkloop.core.layout import Layout, Line, text_of
from inkloop.core.text import search


@dataclass(frozen=True)
class Match:
    index: int  # of a line of the page's text
    text: str  # which is this
    start: int
    end: int
    line: Line  # that holds the words: in a table, one of the row's


def of(layout: Layout, terms: Collection[str]) -> Iterator[Match]:
    """The first on each line of the text. A tag's value is found at its words."""
    found = [(start, end) for term, start, end in search.terms(layout.text) if term in terms]
    offset = 0
    for index, (region, lines) in enumerate(layout.text_lines()):
        text, starts, end = text_of(region, lines), [], 0
        for line in lines:
            starts.append(text.index(line.text, end))
            end = starts[-1] + len(line.text)
        following = found[bisect_right(found, (offset, 0)) :][:1]
        spans = [(start - offset, end - offset) for start, end in following if start < offset + len(text)]
        spans += [
            (start + tag.start, start + tag.end)
            for line, start in zip(lines, starts, strict=True)
            for tag in line.tags
            if not search.distinct_terms(tag.value).isdisjoint(terms)
        ]
        if spans:
            start, end = min(spans)
            yield Match(index, text, start, end, lines[bisect_right(starts, start) - 1])
        offset += len(text) + 1
