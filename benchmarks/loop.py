"""In-loop character error rate, through the `inkloop` command alone.

Usage: python -m benchmarks.loop FOLDER...

A document's folder has pages/, truth/NNNN.txt and optionally pages.tsv. A FOLDER is one of those, or holds several.
With INKLOOP_SERVER set, it uses that server; otherwise it starts `inkloop up` on a temporary folder.
"""

import csv
import os
import statistics
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from inkloop.core.scoring import errors

COMMAND = [sys.executable, "-m", "inkloop"]
FIRST_SCORED_PAGE = 4


def inkloop(*words: object) -> str:
    return subprocess.run([*COMMAND, *map(str, words)], check=True, capture_output=True, encoding="utf-8").stdout


@contextmanager
def server() -> Iterator[None]:
    if os.environ.get("INKLOOP_SERVER"):
        yield
        return
    with TemporaryDirectory() as data:
        os.environ["INKLOOP_DATA"] = data
        with subprocess.Popen([*COMMAND, "up", "--port", "0"], stdout=subprocess.PIPE, text=True) as process:
            assert process.stdout and any(line.startswith("Sign in") for line in process.stdout)
            try:
                yield
            finally:
                process.terminate()


def partial_pages(folder: Path) -> set[str]:
    if not (folder / "pages.tsv").exists():
        return set()
    rows = csv.DictReader((folder / "pages.tsv").read_text(encoding="utf-8").splitlines(), delimiter="\t")
    return {row["page"] for row in rows if (row.get("coverage_note") or "").startswith("partial")}


def measure(folder: Path) -> str:
    document, partial = inkloop("add", folder / "pages").strip(), partial_pages(folder)
    scores, waits = [], []
    for number, truth in enumerate(sorted((folder / "truth").glob("*.txt")), 1):
        started = time.perf_counter()
        shown = inkloop("page", document, number, "--wait")
        waits.append(time.perf_counter() - started)
        if number >= FIRST_SCORED_PAGE and truth.stem not in partial:
            scores.append(errors(shown, truth.read_text(encoding="utf-8")))
        inkloop("confirm", document, number, "--text-file", truth)
    inkloop("delete", document)
    distance, length = map(sum, zip(*scores, strict=True))
    return f"{folder.name:36} CER {distance / length:6.2%}   median wait {statistics.median(waits):.1f} s"


if __name__ == "__main__":
    with server():
        for named in map(Path, sys.argv[1:]):
            for truth_folder in sorted([*named.glob("truth"), *named.glob("*/truth")]):
                print(measure(truth_folder.parent), flush=True)
