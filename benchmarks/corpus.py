"""A corpus is a folder of documents, each with pages/NNNN.jpg, truth/NNNN.txt and optionally pages.tsv."""

import csv
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from inkloop.core.scoring import errors

FIRST_SCORED_PAGE = 4


@dataclass(frozen=True)
class Page:
    number: int
    image: Path
    truth_file: Path
    is_whole: bool  # its truth is complete

    @property
    def is_scored(self) -> bool:
        return self.is_whole and self.number >= FIRST_SCORED_PAGE

    @property
    def truth(self) -> str:
        return self.truth_file.read_text(encoding="utf-8")


def documents(corpus: Path) -> dict[str, list[Page]]:
    return {
        truth.parent.name: _pages(truth.parent) for truth in sorted([*corpus.glob("truth"), *corpus.glob("*/truth")])
    }


def error_rate(read: Iterable[tuple[Page, str]]) -> float:
    scores = [errors(text, page.truth) for page, text in read if page.is_scored]
    return sum(distance for distance, _ in scores) / max(sum(length for _, length in scores), 1)


def _pages(folder: Path) -> list[Page]:
    notes = (folder / "pages.tsv").read_text(encoding="utf-8").splitlines() if (folder / "pages.tsv").exists() else []
    rows = csv.DictReader(notes, delimiter="\t")
    partial = {row["page"] for row in rows if (row.get("coverage_note") or "").startswith("partial")}
    return [
        Page(number, image, folder / "truth" / f"{image.stem}.txt", image.stem not in partial)
        for number, image in enumerate(sorted((folder / "pages").iterdir()), 1)
    ]
