"""Measuring how sure a reading is, and marking where readings differ."""

from collections.abc import Sequence

from rapidfuzz.distance import Levenshtein

from inkloop.core.layout import Word
from inkloop.core.presets.conditions import Outputs
from inkloop.core.presets.preset_steps import CheckConfidence
from inkloop.core.reading import Transcript
from inkloop.core.text import scoring

USUAL = CheckConfidence()


def outputs_of(transcript: Transcript, changes: int = 0, at_least: float = USUAL.at_least) -> Outputs:
    """A word whose confidence is unknown counts as 0."""
    words = [word for line in transcript.lines for word in line.with_words().words]
    confidence = sum(word.confidence or 0 for word in words) / max(len(words), 1)
    return Outputs(
        confidence=round(confidence, 3),
        doubtful=round(sum(word.doubtful for word in words) / len(words), 3) if words else 1.0,
        in_doubt=confidence < at_least,
        lines=len(list(transcript.text_lines())),
        words=len(words),
        records=len(transcript.latest_records),
        changes=changes,
    )


def compare(first: Transcript, others: Sequence[Transcript]) -> int:
    """Marks the first's words that another reads differently, and gives their number."""
    first.lines = [line.with_words() for line in first.lines]
    words, differing = [word for line in first.lines for word in line.words], set()
    for other in others:
        theirs = other.text.split()
        ours_plain, theirs_plain = (
            [scoring.normalise(word) for word in side] for side in ([w.text for w in words], theirs)
        )
        for change in Levenshtein.editops(ours_plain, theirs_plain) if words else ():
            differing.add(at := min(change.src_pos, len(words) - 1))  # a missing word marks the one after it
            mark(words[at], [theirs[change.dest_pos]] if change.tag == "replace" else [])
    return len(differing)


def mark(word: Word, alternatives: Sequence[str]) -> None:
    word.doubtful, word.alternatives = True, list(dict.fromkeys([*alternatives, *word.alternatives]))
