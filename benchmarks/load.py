"""Confirmations while 100 people verify and a 5,000-page job is read in bulk, on the real servers.

Usage: python -m benchmarks.load [SECONDS_A_PAGE]

Five people share each document. Each opens the next page, waits until it is read, takes about that many seconds, and
confirms it. The engine is instant, so the bulk job takes all the processor time that it can get.
"""

import random
import statistics
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from benchmarks.throughput import THREE_STEPS
from benchmarks.words import page_text
from tests import cluster, scans

PEOPLE, SHARING, BULK_PAGES, SECONDS = 100, 5, 5000, 45

Times = list[tuple[float, float]]  # of waiting for a page's text, and of confirming it


def verify(document: Any, seed: int, thinking: float, seconds: float) -> Times:
    chance, times, end = random.Random(seed), [], time.monotonic() + seconds
    time.sleep(chance.uniform(0, thinking))
    while time.monotonic() < end:
        page, opened = document.call("OpenPage"), time.monotonic()
        waited = 0.0
        while not page.HasField("reading"):
            time.sleep(0.1)
            page, waited = document.call("OpenPage", page.id), time.monotonic() - opened
        time.sleep(thinking * chance.uniform(0.5, 1.5))
        started = time.monotonic()
        document.confirm(page.id, page_text(chance.getrandbits(32)), reading_id=page.reading.id)
        times.append((waited, time.monotonic() - started))
    return times


def report(name: str, times: Times) -> None:
    waits, confirmations = [wait for wait, _ in times], [1000 * took for _, took in times]
    figures = f"{statistics.median(confirmations):.0f} ms | {statistics.quantiles(confirmations, n=20)[-1]:.0f} ms"
    print(f"| {name} | {len(times)} | {figures} | {sum(map(bool, waits))} | {max(waits):.1f} s |", flush=True)


def measure(api: Any, thinking: float) -> None:
    api.call("ApplyPreset", yaml=THREE_STEPS)
    bulk = api.draft({"scan.pdf": scans.pdf(BULK_PAGES)}, preset="three")
    for name in ("PauseDocument", "StartIngest", "TranscribeRest"):
        bulk.call(name)
    api.watch(bulk.id, lambda state: not state.splitting)
    documents = [api.add(120) for _ in range(PEOPLE // SHARING + 1)]
    desks = [documents[at // SHARING].seen_by(api.member(f"verifier-{at}")) for at in range(PEOPLE)]

    def crowd() -> Times:
        with ThreadPoolExecutor(PEOPLE) as pool:
            each = pool.map(lambda at: verify(desks[at], at, thinking, SECONDS), range(PEOPLE))
            return [timing for times in each for timing in times]

    print("| Who is at work | Confirmations | Median | 95th percentile | Pages waited for | Longest wait |")
    report("One verifier", verify(documents[-1], 0, 0.4, SECONDS / 2))
    report(f"{PEOPLE} verifiers", crowd())
    bulk.call("ResumeDocument")
    report(f"{PEOPLE} verifiers and the bulk job", crowd())
    state = bulk.get()
    assert state.busy, "The bulk job ended too early."
    print(f"Meanwhile the bulk job read {state.counts['transcribed']:,} pages.")


if __name__ == "__main__":
    with TemporaryDirectory() as folder, cluster.with_own_servers(Path(folder), slots=8, local_slots=8) as running:
        measure(running.api, float(sys.argv[1]) if sys.argv[1:] else 9)
