"""How doubtful, illegible and lost passages are marked, whichever engine read them.

A doubtful word stays plain in the text, and has `doubtful` set. A gap is written into the text.
People also write `[word?]`, `[del: word]` and `[ins: word]`.
"""

import re

from inkloop.core.reading import Line, Word

ILLEGIBLE, LOST = "[illegible]", "[lost]"
DOUBTFUL_BELOW = 0.7  # for engines that give a confidence

_GAPS = {
    ILLEGIBLE: re.compile(r"<illegible\s*/?>(?:</illegible>)?|\[(?:illegible|unreadable)\]", re.IGNORECASE),
    LOST: re.compile(r"<lost\s*/?>(?:</lost>)?|\[lost\]", re.IGNORECASE),
}
_EDITORIAL = re.compile(r"\[(?:del|ins): ([^][]+)\]|\[([^][]+)\?\]")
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
    return _EDITORIAL.sub(lambda mark: mark[1] or mark[2], without_gaps(text))


def _with_gaps(tagged: str) -> str:
    for mark, spellings in _GAPS.items():
        tagged = spellings.sub(mark, tagged)
    return tagged
