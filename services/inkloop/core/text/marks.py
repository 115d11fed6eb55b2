"""How doubtful, illegible and lost passages are marked, whichever engine read them.

A doubtful word stays plain in the text, and has `doubtful` set. A gap is written into the text.
People also write `[word?]`, `[del: word]` and `[ins: word]`.
"""

import re

from inkloop.core.layout import Line, Word

ILLEGIBLE, LOST = "[illegible]", "[lost]"
DEPTH = 3  # a doubt in an insertion in a deletion
DOUBTFUL_BELOW = 0.7  # for engines that give a confidence

_GAPS = {
    ILLEGIBLE: re.compile(r"<illegible\s*/?>(?:</illegible>)?|\[(?:illegible|unreadable)\]", re.IGNORECASE),
    LOST: re.compile(r"<lost\s*/?>(?:</lost>)?|\[lost\]", re.IGNORECASE),
}
_EDITORIAL = re.compile(r"\[(?:del|ins): ([^][]+)\]|\[([^][]+)\?\]")
_GAP = re.compile(f"{re.escape(ILLEGIBLE)}|{re.escape(LOST)}")
_UNCLEAR = re.compile(r"(</?unclear>)", re.IGNORECASE)


def plain(tagged: str) -> str:
    return _UNCLEAR.sub("", _with_gaps(tagged))


def lines_of(tagged: str) -> list[Line]:
    """From a model's reply, in which <unclear> tags may span words and lines."""
    text, doubted, unclear = "", [], False
    for piece in _UNCLEAR.split(_with_gaps(tagged)):
        if _UNCLEAR.fullmatch(piece):
            unclear = "/" not in piece
        else:
            text += piece
            doubted += [unclear] * len(piece)
    lines = []
    for line in re.finditer(r"^.*$", text, re.MULTILINE):
        words = re.compile(r"\S+").finditer(text, *line.span())
        lines.append(
            Line(text=line[0], words=[Word(text=word[0], doubtful=any(doubted[slice(*word.span())])) for word in words])
        )
    return lines


def without_gaps(text: str) -> str:
    return text.replace(ILLEGIBLE, " ").replace(LOST, " ")


def as_written(text: str) -> str:
    """A verified text without its editorial marks, which are not on the page."""
    return "".join(text[offset] if offset >= 0 else " " for offset in written_offsets(text)) if "[" in text else text


def written_offsets(text: str) -> list[int]:
    """Where in the text each character that is on the page stands. A gap counts as one, at -1."""
    offsets = list(range(len(text)))
    for gap in reversed(list(_GAP.finditer(text))):
        offsets[gap.start() : gap.end()] = [-1]
    for _ in range(DEPTH):
        rest = "".join(text[offset] if offset >= 0 else " " for offset in offsets)
        kept, end = [], 0
        for mark in _EDITORIAL.finditer(rest):
            kept += [*offsets[end : mark.start()], *offsets[slice(*mark.span(1 if mark[1] else 2))]]
            end = mark.end()
        offsets = kept + offsets[end:]
    return offsets


def _with_gaps(tagged: str) -> str:
    for mark, spellings in _GAPS.items():
        tagged = spellings.sub(mark, tagged)
    return tagged
