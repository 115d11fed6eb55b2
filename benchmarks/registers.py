"""How well the local engine fills a register's cells, before and after three pages are confirmed as tab-separated text.

Usage: python -m benchmarks.registers [--bronod DIR] [--dufour DIR] [--parish DIR] [--generated FONT]
       [--pages N] [--skip N] [--cache DIR]

--dufour is data/lectaurep-dufour-1 of HTR-United/lectaurep-repertoires.
--parish is usecases/ABP/trnskrbs_4036/col/17754 of Transkribus/TranskribusDU at commit 442ba9ad.
--generated draws registers in a font: one fully ruled, one with upright rules only, and one with none.
"""

import argparse
import hashlib
import tempfile
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
from rapidfuzz.distance import Levenshtein

from benchmarks import register_pages, register_truth
from benchmarks.register_pages import Style
from benchmarks.register_truth import Page, Rows
from inkloop.core.layout import Layout, RegionKind, text_of
from inkloop.core.learning import ENGINE_VERSION
from inkloop.core.text import marks, placing
from inkloop.core.text.scoring import normalise
from inkloop.engines.local import api

VERIFIED = 3
RULES = {"Ruled": (True, True), "Upright rules": (True, False), "Unruled": (False, False)}


def rows_of(layout: Layout) -> Rows:
    rows = (text_of(region, lines) for region, lines in layout.text_lines() if region.kind == RegionKind.TABLE)
    return [marks.without_gaps(row).split("\t") for row in rows]


def paired(read: Rows, truth: Rows) -> list[tuple[list[str], list[str]]]:
    """In order, with the fewest errors in their cells. A row with no partner gets an empty one."""
    empty = [""] * max(map(len, [*read, *truth]))
    read, truth = ([[*map(normalise, row), *empty[len(row) :]] for row in rows] for rows in (read, truth))
    best: dict[tuple[int, int], tuple[int, list[tuple[list[str], list[str]]]]] = {(0, 0): (0, [])}
    for done in list(np.ndindex(len(read) + 1, len(truth) + 1))[1:]:
        ways = []
        for ours, theirs in ((1, 1), (1, 0), (0, 1)):
            if before := best.get((done[0] - ours, done[1] - theirs)):
                pair = read[done[0] - 1] if ours else empty, truth[done[1] - 1] if theirs else empty
                ways.append((before[0] + sum(map(Levenshtein.distance, *pair)), [*before[1], pair]))
        best[done[0], done[1]] = min(ways, key=lambda way: way[0])
    return best[len(read), len(truth)][1]


def score(layout: Layout, truth: Rows) -> Counter[str]:
    """Text is in its right cell by the characters of the words that were read rightly, anywhere on the page."""

    def shared(read: str, true: str) -> int:
        return sum(len(word) * times for word, times in (Counter(read.split()) & Counter(true.split())).items())

    rows = rows_of(layout)
    cells = [cell for pair in paired(rows, truth) for cell in zip(*pair, strict=True)]
    return Counter(
        pages=1,
        entries=len(truth),
        rows=len(rows),
        miscounted=abs(len(rows) - len(truth)),
        characters=sum(len(true) for _, true in cells),
        errors=sum(Levenshtein.distance(*cell) for cell in cells),
        in_cell=sum(shared(*cell) for cell in cells),
        on_page=shared(normalise(layout.text), " ".join(true for _, true in cells)),
    )


def report(title: str, scores: Sequence[Counter[str]]) -> None:
    total = sum(scores, Counter[str]())
    print(
        f"{title:36} {total['pages']:2} pages  {total['rows']:3} rows for {total['entries']:3} entries"
        f" (off by {total['miscounted'] / total['entries']:5.1%})"
        f"  in its cell {total['in_cell'] / max(total['on_page'], 1):6.1%}"
        f"  cell CER {total['errors'] / total['characters']:5.1%}",
        flush=True,
    )


class Engine:
    def __init__(self, cache: Path) -> None:
        self.cache = cache

    def features(self, page: Page, extract: Callable[[bytes, bool], bytes]) -> bytes:
        image = page.image.read_bytes()
        file = self.cache / f"{hashlib.sha256(image).hexdigest()[:16]}-{ENGINE_VERSION}-{extract.__name__}"
        if not file.exists():
            file.write_bytes(extract(image, True))
        return file.read_bytes()

    def read(self, page: Page, hand: bytes | None, columns: Sequence[str]) -> Layout:
        return api.decode(self.features(page, api.extract_closely if hand else api.extract), hand, columns)

    def confirm(self, pages: Sequence[Page], columns: Sequence[str]) -> bytes:
        """As from the command: the text is laid over the page's first reading."""
        verified: list[api.Verified] = []
        for page in pages:
            layout = placing.place_text(page.text, self.read(page, None, columns), columns)
            features, drawn = self.features(page, api.extract_closely), None
            if missed := api.missed_lines(features, layout):
                drawn = api.extract_lines_closely(page.image.read_bytes(), missed, features)
            verified.append((features, layout, drawn))
        return api.fit(verified, [page.text for page in pages])


def generated(style: Style, count: int, folder: Path) -> list[Page]:
    pages = []
    for number in range(count):
        image, rows = register_pages.page(number, style)
        pages.append(Page(folder / f"{number}.jpg", rows))
        pages[-1].image.write_bytes(image)
    return pages


def names_for(page: Page) -> list[str]:
    return [f"c{number}" for number in range(len(page.rows[0]))]


def measure(engine: Engine, title: str, pages: Sequence[Page]) -> None:
    names, later = names_for(pages[0]), pages[VERIFIED:]
    report(f"{title}, no columns named", [score(engine.read(page, None, ()), page.rows) for page in later])
    report(f"{title}, columns named", [score(engine.read(page, None, names), page.rows) for page in later])
    hand = engine.confirm(pages[:VERIFIED], names)
    report(f"{title}, {VERIFIED} pages verified", [score(engine.read(page, hand, names), page.rows) for page in later])


def main() -> None:
    parser = argparse.ArgumentParser()
    for name in ("--bronod", "--dufour", "--parish", "--generated", "--cache"):
        parser.add_argument(name, type=Path)
    parser.add_argument("--pages", type=int, default=6, help="how many are scored in each set")
    parser.add_argument("--skip", type=int, default=0, help="pages between the verified and the scored ones")
    arguments = parser.parse_args()
    count = VERIFIED + arguments.pages

    def chosen(pages: list[Page]) -> list[Page]:
        return pages[:VERIFIED] + pages[VERIFIED + arguments.skip :][: arguments.pages]

    with tempfile.TemporaryDirectory() as scratch:
        engine = Engine(arguments.cache or Path(scratch))
        engine.cache.mkdir(exist_ok=True)
        if arguments.bronod:
            measure(engine, "Bronod", chosen(register_truth.bronod(arguments.bronod)))
        if arguments.dufour:
            measure(engine, "Dufour", chosen(register_truth.dufour(arguments.dufour)))
        for title, rules in RULES.items() if arguments.generated else ():
            measure(engine, title, generated(Style(str(arguments.generated), 26, *rules), count, Path(scratch)))
        if arguments.parish:  # each page is from another register, so none can teach another
            usable = list(filter(None, map(register_truth.parish, sorted(arguments.parish.glob("*.xml")))))
            pages = usable[:: max(len(usable) // arguments.pages, 1)][: arguments.pages]
            report(
                "Parishes, columns named",
                [score(engine.read(page, None, names_for(page)), page.rows) for page in pages],
            )


if __name__ == "__main__":
    main()
