"""Everyday calls in a 50-page document alone, and in a 5,000-page one among 100,000 pages, on the real servers.

Usage: python -m benchmarks.scale

Every other page is verified. The other 95,000 pages are copies made in SQL, in the same workspace. The two
installations are called in turn, so that noise falls on both.
"""

import statistics
import time
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from benchmarks.words import page_text
from inkloop.documents.search_index import PAGES_PER_DOCUMENT
from inkloop.store.tables import Record
from tests import cluster, scans
from tests.api import Api

ROUNDS = 20
COPIED = ("documents", "pages", "revisions", "occurrences", "lexicon_words", "search_terms")
IDS = ("id", "document_id", "page_id", "standing_revision_id")


def fill(running: Any, pages: int, copies: int) -> Any:
    text = "\f".join(" " if number % 2 else page_text(number) for number in range(1, pages + 1))
    document = running.api.draft({"scan.pdf": scans.pdf(pages), "scan.txt": text.encode()})
    document.call("PauseDocument")
    document.call("StartIngest", transcriptions="verified")
    assert running.api.watch(document.id, lambda state: not state.splitting).counts["confirmed"] == pages // 2
    for table in (Record.metadata.tables[name] for name in COPIED):
        changed = {name: f"{name} || copy" for name in IDS}
        changed |= {
            "rank": f"rank - copy * {1000 * PAGES_PER_DOCUMENT}",
            "created_at": "created_at - copy",
            "has_tasks": "false",
        }
        names, values = zip(
            *((f'"{column.name}"', changed.get(column.name, f'"{column.name}"')) for column in table.columns),
            strict=True,
        )
        running.sql(
            f"SET session_replication_role = replica; INSERT INTO {table.name} ({', '.join(names)})"
            f" SELECT {', '.join(values)} FROM {table.name}, generate_series(1, {copies}) AS copy"
        )
    running.sql("VACUUM ANALYZE")
    for number in (2, 4, 6):
        document.confirm(number, f"{page_text(number)}\nIvanenko")
    return document


def calls(running: Any, document: Any) -> dict[str, Callable[[int], object]]:
    middle = document.get().pages // 100 * 50
    as_service = document.seen_by(Api(replace(running.api.server, token=running.settings["service_token"])))
    return {
        "Confirm": lambda turn: document.confirm(middle + 9 + 2 * turn, page_text(-turn)),
        "List 50 pages": lambda _: document.call("ListPages", page_size=50, page_token=str(middle)),
        "Build a context": lambda _: as_service.call("GetContext", middle + 6, lexicon_words=100, neighbours=3),
        "Search, common words": lambda _: running.api.call("Search", query="the and"),
        "Search, a rare name": lambda _: running.api.call("Search", query="Ivanenko"),
        "Search, misspelt and common": lambda _: running.api.call("Search", query="Ivanenco the"),
    }


def compare(small: dict[str, Callable[[int], object]], large: dict[str, Callable[[int], object]]) -> None:
    def milliseconds(call: Callable[[int], object], turn: int) -> float:
        started = time.perf_counter()
        call(turn)
        return (time.perf_counter() - started) * 1000

    for name in small:
        times = [(milliseconds(small[name], turn), milliseconds(large[name], turn)) for turn in range(ROUNDS)]
        few, many = map(statistics.median, zip(*times, strict=True))
        print(f"| {name} | {few:.1f} ms | {many:.1f} ms | {many / few:.2f} |", flush=True)


if __name__ == "__main__":
    with TemporaryDirectory() as one, TemporaryDirectory() as other, ExitStack() as stack:
        first = stack.enter_context(cluster.with_own_servers(Path(one)))
        second = stack.enter_context(cluster.on(Path(other), first.postgres, first.nats, first.seaweedfs))
        compare(calls(first, fill(first, 50, 0)), calls(second, fill(second, 5000, 19)))
