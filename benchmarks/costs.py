"""Work that must not grow with the archive, in a small one and a large one, on `inkloop up`'s SQLite.

Usage: python -m benchmarks.costs

The large one's 20,000 documents are copies made in SQL, each with an export that waits to expire.
"""

import statistics
import time
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from sqlalchemy import text

from inkloop.config import Config
from inkloop.launch.background import in_background
from inkloop.store.tables import Record
from inkloop.tasks import claims
from tests import deployments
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
        text(f"{copies} INSERT INTO {table_name} ({names}) SELECT {values} FROM {table_name}, copies WHERE {where}")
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

    started = time.process_time()
    long.call("TranscribeRest")
    return {
        "The first `rest`": 1000 * (time.process_time() - started),
        "An idle claim": milliseconds(lambda: deployment.run(claims.claim(deployment.store, "export", 60))),
        "`GetDemand`": milliseconds(lambda: api.call("GetDemand")),
        "Listing 50 documents": milliseconds(lambda: api.call("ListDocuments", page_size=50)),
        "A confirmation": milliseconds(lambda: followed.confirm(1, "the keeper lit the lamp")),
    }


if __name__ == "__main__":
    figures = []
    for size in ((50, 1, 100), (20_000, 100, 10_000)):
        with TemporaryDirectory() as folder:
            config = Config(**deployments.settings())
            with in_background(deployments.one_process(Path(folder), config)) as running:
                figures.append(measure(running, *size))
    for name, small in figures[0].items():
        print(f"| {name} | {small:.1f} ms | {figures[1][name]:.1f} ms |")
