"""What is stored about pages and documents, and the states shown that follow from it."""

from collections.abc import Mapping
from enum import StrEnum


class PageProgress(StrEnum):
    """How far the machine is with a page."""

    PENDING = "pending"
    QUEUED = "queued"
    TRANSCRIBING = "transcribing"
    TRANSCRIBED = "transcribed"
    BLANK = "blank"
    FAILED = "failed"


class Verdict(StrEnum):
    """What a person decided about a page."""

    CONFIRMED = "confirmed"
    CORRECTED = "corrected"
    SKIPPED = "skipped"


class Action(StrEnum):
    """What a revision did."""

    CONFIRMED = "confirmed"
    CORRECTED = "corrected"
    SKIPPED = "skipped"
    LINES = "lines"
    PROPOSED = "proposed"
    REOPENED = "reopened"
    IMPORTED = "imported"
    SET_ASIDE = "set_aside"  # filed in the history, and never stood
    UNDONE = "undone"

    @property
    def verdict(self) -> Verdict | None:
        return Verdict(self) if self.name in Verdict.__members__ else None

    @property
    def awaits_approval(self) -> bool:
        return self in AWAITING_APPROVAL

    @property
    def has_page_text(self) -> bool:
        return self.verdict in VERIFIED or self.awaits_approval or self == Action.IMPORTED

    @property
    def teaches(self) -> bool:
        return self.verdict in VERIFIED or self == Action.LINES


class Ingest(StrEnum):
    DRAFT = "draft"
    RUNNING = "running"
    FINISHED = "finished"
    FAILED = "failed"


class Transcriptions(StrEnum):
    """What becomes of those that lie beside a batch's scans."""

    UNVERIFIED = "unverified"
    VERIFIED = "verified"
    IGNORE = "ignore"


class Stop(StrEnum):
    """Why a document starts no more readings."""

    PAUSED = "paused"
    BUDGET = "budget_stop"


PAGE_STATES = (*PageProgress, *Verdict)
VERIFIED = (Verdict.CONFIRMED, Verdict.CORRECTED)
AWAITING_APPROVAL = (Action.PROPOSED, Action.REOPENED)
UNDER_WAY = (PageProgress.QUEUED, PageProgress.TRANSCRIBING)


def page_state(progress: PageProgress, verdict: Verdict | None) -> str:
    return verdict or progress


def document_state(ingest: Ingest, stop: Stop | None, *, done: bool, begun: bool) -> str:
    """`begun` means that the machine is at work, or that a person has started."""
    if ingest in (Ingest.DRAFT, Ingest.FAILED):
        return ingest
    if done:
        return "done"
    if stop:
        return stop
    if ingest == Ingest.RUNNING:
        return "ingesting"
    return "processing" if begun else "ready"


def summary(counts: Mapping[str, int], pages: int) -> str:
    """Such as "3 of 10 pages verified, 5 read and not verified, 2 failed"."""
    verified = sum(counts[verdict] for verdict in VERIFIED)
    if counts[PageProgress.FAILED] == pages:
        return {0: "No pages", 1: "Its one page failed"}.get(pages, f"All {pages:,} pages failed")
    others = {
        "read and not verified": counts[PageProgress.TRANSCRIBED],
        "being read": sum(counts[progress] for progress in UNDER_WAY),
        "failed": counts[PageProgress.FAILED],
        "skipped": counts[Verdict.SKIPPED],
        "blank": counts[PageProgress.BLANK],
    }
    others["not yet read"] = pages - verified - sum(others.values())
    first = f"{verified:,} of {pages:,} {'page' if pages == 1 else 'pages'} verified"
    return ", ".join([first, *(f"{count:,} {name}" for name, count in others.items() if count)])
