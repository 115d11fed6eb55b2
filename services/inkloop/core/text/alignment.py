"""Places text on a page's image, by matching it with a reading whose lines have outlines."""

from collections import Counter
from collections.abc import Sequence

from rapidfuzz.distance import Indel, Levenshtein

from inkloop.core.reading import Line

SAME_LINE = 0.6
LONGEST = 30_000  # characters; matching takes their square


def place(lines: Sequence[Line], placed: Sequence[Line]) -> list[Line]:
    """`lines`, each with the outline of the placed line that it transcribes, or none."""
    if not placed or max(sum(len(line.text) + 1 for line in side) for side in (lines, placed)) > LONGEST:
        return list(lines)
    partners = _partners([line.text for line in lines], [line.text for line in placed])
    return [
        line if partner is None else _with_outline(line, placed[partner])
        for line, partner in zip(lines, partners, strict=True)
    ]


def _partners(texts: list[str], placed: list[str]) -> list[int | None]:
    """The order of the lines decides, unless another line is plainly the same: two readers can differ in order."""
    own_line, their_line = ([at for at, text in enumerate(side) for _ in f"{text}\n"] for side in (texts, placed))
    votes: list[Counter[int]] = [Counter() for _ in texts]
    for block in Levenshtein.opcodes("\n".join(texts), "\n".join(placed)):
        if block.tag in ("equal", "replace"):
            for own, theirs in zip(
                range(block.src_start, block.src_end), range(block.dest_start, block.dest_end), strict=True
            ):
                votes[own_line[own]][their_line[theirs]] += 1 + (block.tag == "equal")

    partners: list[int | None] = []
    for text, counted in zip(texts, votes, strict=True):
        in_order = counted.most_common(1)[0][0] if counted else None
        likeness = [Indel.normalized_similarity(text, other) for other in placed]
        best = max(range(len(placed)), key=likeness.__getitem__)
        plainly = likeness[best] >= SAME_LINE and (in_order is None or likeness[best] > likeness[in_order] + 0.2)
        partners.append(None if not text.strip() else best if plainly else in_order)
    return partners


def _with_outline(line: Line, partner: Line) -> Line:
    """Where the other reader saw another word, that becomes an alternative."""
    words, theirs = [word.model_copy() for word in line.words], partner.text.split()
    for change in Levenshtein.editops([word.text for word in words], theirs):
        if change.tag == "replace":
            words[change.src_pos].alternatives = [theirs[change.dest_pos]]
    return Line(text=line.text, polygon=partner.polygon, words=words)
