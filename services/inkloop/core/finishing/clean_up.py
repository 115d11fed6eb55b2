"""A text for reading: broken words joined, and lines run together into paragraphs."""

from itertools import pairwise

import regex

from inkloop.core.presets.preset_steps import CleanUp

SHORT_LINE = 0.7  # of the page's full lines
_BROKEN = regex.compile(r"(?<![\p{L}\p{M}])([\p{L}\p{M}]++)[-¬⸗=‐\xad] *\n *¬?(\p{L}[\p{L}\p{M}]*)(\S*)( *\n| +)?")
_COMPOUND = regex.compile(r"(?<![\p{L}\p{M}])[\p{L}\p{M}]++-[\p{L}\p{M}]+")
_SENTENCE_END = regex.compile(r"[.!?:。][\"'”’»«)\]]*$")
_UNSPACED = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}、。，]{2}")


def cleaned(text: str, options: CleanUp) -> str:
    text = _joined(text) if options.join_hyphens else text
    return _reflowed(text) if options.reflow else text


def _joined(text: str) -> str:
    """The hyphen stays before a capital, and in a compound that the page also has unbroken."""
    compounds = set(_COMPOUND.findall(text.lower(), overlapped=True))

    def join(found: regex.Match[str]) -> str:
        start, end, rest, space = found.groups()
        is_compound = (end[0].isupper() and not start.isupper()) or f"{start}-{end}".lower() in compounds
        return start + ("-" if is_compound else "") + end + rest + ("\n" if space else "")

    return _BROKEN.sub(join, text)


def _reflowed(text: str) -> str:
    """A table's row stays a line. A paragraph ends at an empty line, or with a short line that ends a sentence."""
    lines = [line.strip(" ") for line in text.split("\n")]
    full = sorted(map(len, lines))[len(lines) * 3 // 4]
    pieces = [lines[0]]
    for before, line in pairwise(lines):
        ends = len(before) < SHORT_LINE * full and _SENTENCE_END.search(before)
        if ends or not (before and line) or "\t" in before + line:
            pieces += ["\n", line]
        else:
            pieces += ["" if _UNSPACED.match(before[-1] + line[0]) else " ", line]
    return "".join(pieces)
