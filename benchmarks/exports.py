"""Time and peak memory of each export format through a real server, in a small and a large document.

Usage: python -m benchmarks.exports CORPUS [PAGES...]

The corpus's images and their PAGE or ALTO transcriptions are repeated up to the size, and imported as verified into a
paused document, so that no engine runs.
CPU time and memory are the server's, without its children, which only ingest.
"""

import sys
import time
from concurrent.futures import ThreadPoolExecutor, wait
from itertools import cycle
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil

from benchmarks import corpus
from benchmarks.command import inkloop, server
from inkloop.core.formats import ENDINGS
from inkloop.rpc.api_client import Client
from inkloop.v1 import ingest_pb2

SAMPLING_SECONDS = 0.02


def add_verified(scans: Path, pages: int) -> str:
    client = Client()
    document: str = client.rpc.ingest.CreateDocument(ingest_pb2.CreateDocumentRequest(title="Exports")).id
    client.rpc.ingest.PauseDocument(ingest_pb2.PauseDocumentRequest(document_id=document))
    with TemporaryDirectory() as folder:
        for number, page in zip(
            range(pages), cycle(page for each in corpus.documents(scans).values() for page in each)
        ):
            Path(folder, f"{number}.jpg").symlink_to(page.image.resolve())
            Path(folder, f"{number}.xml").symlink_to(page.truth_file.with_suffix(".xml").resolve())
        inkloop("add", folder, "--to", document, "--transcriptions", "verified")
    return document


def measure(document: str, format_name: str, process: psutil.Process) -> str:
    with TemporaryDirectory() as folder, ThreadPoolExecutor(1) as pool:
        file = Path(folder, "export")
        before = peak = process.memory_info().rss
        started, cpu = time.perf_counter(), sum(process.cpu_times()[:2])
        command = pool.submit(inkloop, "export", document, "-o", file, "--format", format_name)
        while not wait([command], SAMPLING_SECONDS).done:
            peak = max(peak, process.memory_info().rss)
        command.result()
        seconds, cpu = time.perf_counter() - started, sum(process.cpu_times()[:2]) - cpu
        sizes = (peak, peak - before, file.stat().st_size)
    return f"{format_name:6}{seconds:10.2f}{cpu:10.2f}" + "".join(f"{size / 1e6:10.1f}" for size in sizes)


if __name__ == "__main__":
    for size in sys.argv[2:] or ["20", "2000"]:
        with server() as process_id:
            added = add_verified(Path(sys.argv[1]), int(size))
            print(f"\n{size} pages\n{'':6}{'seconds':>10}{'CPU s':>10}{'peak MB':>10}{'rise MB':>10}{'file MB':>10}")
            for name in ENDINGS:
                print(measure(added, name, psutil.Process(process_id)), flush=True)
