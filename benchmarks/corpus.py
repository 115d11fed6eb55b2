"""A corpus is a folder of documents, each with pages/NNNN.jpg, truth/NNNN.txt and optionally pages.tsv."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from inkloop.cli.bench import material
from inkloop.core.text.scoring import errors


@dataclass(frozen=True)
class Page:
    number: int
    image: Path
    truth_file: Path
    truth: str
    is_whole: bool  # its truth is complete
    is_scored: bool


def documents(corpus: Path) -> dict[str, list[Page]]:
    return {
        truth.parent.name: _pages(truth.parent) for truth in sorted([*corpus.glob("truth"), *corpus.glob("*/truth")])
    }


def error_rate(read: Iterable[tuple[Page, str]]) -> float:
    scores = [errors(text, page.truth) for page, text in read if page.is_scored]
    return sum(distance for distance, _ in scores) / max(sum(length for _, length in scores), 1)


def _pages(folder: Path) -> list[Page]:
    found = material.from_folder(folder)
    return [
        Page(number, folder / name, folder / "truth" / f"{Path(name).stem}.txt", truth.text, truth.is_whole, counts)
        for number, ((name, truth), counts) in enumerate(zip(found.pages, found.counted(), strict=True), 1)
    ]
