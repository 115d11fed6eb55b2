"""Work that must not grow with the archive, in a small one and a large one, on `inkloop up`'s SQLite.

Usage: python -m benchmarks.costs

The large one's 20,000 documents are copies made in SQL, each with an export that waits to expire.
"""

import gc
import statistics
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from sqlalchemy import select, text

from benchmarks.words import page_text
from inkloop.config import Config
from inkloop.launch.background import in_background
from inkloop.store.tables import Document, Record
from inkloop.tasks import claims
from tests import deployments, scans
from tests.api import Api

ROUNDS = 15


def milliseconds(call: Callable[[], object]) -> float:
    """Of CPU time, in the one process that both serves and calls."""
    times = []
    for _ in range(ROUNDS):
        started = time.process_time()
        call()
        times.append(time.process_time() - started)
    return 1000 * statistics.median(times)


def copy(deployment: Any, table_name: str, where: str, count: int, changed: dict[str, str]) -> None:
    columns = Record.metadata.tables[table_name].columns
    names = ", ".join(f'"{column.name}"' for column in columns)
    values = ", ".join(changed.get(column.name, f'"{column.name}"') for column in columns)
    copies = f"WITH RECURSIVE copies(copy) AS (SELECT 1 UNION ALL SELECT copy + 1 FROM copies WHERE copy < {count})"
    deployment.execute(
        text(f"{copies} INSERT INTO {table_name} ({names}) SELECT {values} FROM {table_name}, copies WHERE {where}"),
        seconds=600,
    )


def measure(deployment: Any, documents: int, followers: int, pages: int) -> dict[str, float]:
    api = Api(deployment.server)
    exported, followed, long = api.add(1), api.add(1), api.add(1)
    exported.export("txt")
    ids = {"id": "id || '-' || copy", "document_id": "document_id || '-' || copy"}
    copy(deployment, "documents", f"id = '{exported.id}'", documents, ids)
    for table_name in ("pages", "exports", "tasks"):
        copy(deployment, table_name, f"document_id = '{exported.id}'", documents, ids)
    copy(deployment, "documents", f"id = '{api.add(1, like=followed.id).id}'", followers, ids)
    for document in (long, followed):
        document.call("PauseDocument")
    unread = {"id": ids["id"], "number": "number + copy", "progress": "'pending'", "reading_id": "NULL"}
    copy(deployment, "pages", f"document_id = '{long.id}'", pages - 1, unread)
    deployment.execute(text(f"UPDATE documents SET pages = {pages}, expected_pages = {pages} WHERE id = '{long.id}'"))

    gc.collect()  # or filling the archive is paid for in the one call that cannot be repeated
    started = time.process_time()
    long.call("TranscribeRest")
    return {
        "The first `rest`": 1000 * (time.process_time() - started),
        "An idle claim": milliseconds(lambda: deployment.run(claims.claim(deployment.store, "export", 60))),
        "`GetDemand`": milliseconds(lambda: api.call("GetDemand")),
        "Listing 50 documents": milliseconds(lambda: api.call("ListDocuments", page_size=50)),
        "A confirmation": milliseconds(lambda: followed.confirm(1, "the keeper lit the lamp")),
    }


def delete_long_volume(deployment: Any, file: Path) -> str:
    """Of 5,000 verified pages, while another document's are confirmed."""
    api, texts = Api(deployment.server), "\f".join(map(page_text, range(50)))
    volume, other = api.draft({"scan.pdf": scans.pdf(50), "scan.txt": texts.encode()}), api.add(1)
    for document in (volume, other):
        document.call("PauseDocument")
    volume.call("StartIngest", transcriptions="verified")
    volume.settle()
    ids = {name: f"{name} || '-' || copy" for name in ("id", "page_id", "standing_revision_id")}
    copy(deployment, "pages", f"document_id = '{volume.id}'", 99, ids | {"number": "number + 50 * copy"})
    of_volume = f"page_id IN (SELECT id FROM pages WHERE document_id = '{volume.id}')"
    for table_name in ("revisions", "occurrences", "search_terms"):
        copy(deployment, table_name, of_volume, 99, ids | {"rank": "rank + 50 * copy"})
    deployment.run(deployment.store.database.forget_deleted())

    before, longest_log, waits, started = file.stat().st_size, 0, [], time.monotonic()
    with ThreadPoolExecutor() as pool:
        pool.submit(volume.call, "DeleteDocument", forever=True)
        while deployment.rows(select(Document.title).filter_by(id=volume.id)) != [""]:
            asked = time.monotonic()
            other.confirm(1, "the keeper lit the lamp")
            waits.append(time.monotonic() - asked)
            longest_log = max(longest_log, Path(f"{file}-wal").stat().st_size)
    seconds = time.monotonic() - started
    deployment.run(deployment.store.database.forget_deleted())
    return (
        f"Deleting 5,000 pages: {seconds:.0f} s, a log of at most {longest_log / 1e6:.0f} MB, and the file from "
        f"{before / 1e6:.0f} to {file.stat().st_size / 1e6:.0f} MB. The slowest confirmation took {max(waits):.2f} s."
    )


@contextmanager
def running() -> Iterator[tuple[Any, Path]]:
    config = Config(**deployments.settings(lease_seconds=60))
    with TemporaryDirectory() as folder, in_background(deployments.one_process(Path(folder), config)) as deployment:
        yield deployment, Path(folder, "inkloop.db")


if __name__ == "__main__":
    figures = []
    for size in ((50, 1, 100), (20_000, 100, 10_000)):
        with running() as (deployment, _):
            figures.append(measure(deployment, *size))
    for name, small in figures[0].items():
        print(f"| {name} | {small:.1f} ms | {figures[1][name]:.1f} ms |")
    with running() as (deployment, file):
        print(delete_long_volume(deployment, file))
