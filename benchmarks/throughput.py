"""Pages a second through three instant steps, on the real servers, beside a peer.

Usage: python -m benchmarks.throughput [PEER...]

PEER is a command whose last line begins with its own pages a second. It runs before each of inkloop's rounds.
"""

import statistics
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from tests import cluster, scans

PAGES, AT_ONCE, ROUNDS = 600, 32, 2
THREE_STEPS = "name: three\nsteps: {a: {}, b: {needs: a}, c: {needs: b}}"


def pages_a_second(api: Any, pages: int) -> float:
    """Each step stores a result of its own, and the last one's text is indexed for search."""
    document = api.draft({"scan.pdf": scans.pdf(pages)}, preset="three")
    for name in ("PauseDocument", "StartIngest"):
        document.call(name)
    api.watch(document.id, lambda state: not state.splitting)
    started = time.perf_counter()
    for name in ("TranscribeRest", "ResumeDocument"):
        document.call(name)
    while (state := document.get()).busy:
        time.sleep(0.2)
    assert state.counts["transcribed"] == pages
    return pages / (time.perf_counter() - started)


if __name__ == "__main__":
    ours, theirs = [], []
    with (
        TemporaryDirectory() as folder,
        cluster.with_own_servers(Path(folder), slots=AT_ONCE, local_slots=AT_ONCE) as running,
    ):
        running.api.call("ApplyPreset", yaml=THREE_STEPS)
        pages_a_second(running.api, 10)
        for _ in range(ROUNDS):
            if sys.argv[1:]:
                printed = subprocess.run(sys.argv[1:], check=True, capture_output=True).stdout
                theirs.append(float(printed.splitlines()[-1].split()[0]))
            ours.append(pages_a_second(running.api, PAGES))
            print(f"inkloop {ours[-1]:.1f}", *(f"peer {their:.1f}" for their in theirs[-1:]), flush=True)
    if theirs:
        print(f"The medians' ratio is {statistics.median(ours) / statistics.median(theirs):.2f}.")
