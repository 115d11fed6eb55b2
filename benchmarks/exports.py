"""Time and peak memory of each export format through a real server, in a small and a large document.

Usage: python -m benchmarks.exports FOLDER [PAGES...]

FOLDER is a corpus volume: its images and their transcriptions in truth/ are repeated up to the size, and imported as
verified, so that no engine runs. CPU time and memory are the server's, without its children, which only ingest.
"""

import sys
import time
from concurrent.futures import ThreadPoolExecutor, wait
from itertools import cycle
from pathlib import Path
from shutil import copyfile
from tempfile import TemporaryDirectory

import psutil

from benchmarks.command import inkloop, server
from inkloop.core.formats import ENDINGS

SAMPLING_SECONDS = 0.02


def add_verified(volume: Path, pages: int) -> str:
    with TemporaryDirectory() as folder:
        for number, image in zip(range(pages), cycle(sorted(volume.rglob("*.jpg")))):
            Path(folder, f"{number}.jpg").symlink_to(image.resolve())
            copyfile(volume / "truth" / f"{image.stem}.xml", Path(folder, f"{number}.xml"))
        document = inkloop("add", folder, "--transcriptions", "verified").strip()
    inkloop("pause", document)
    inkloop("status", document, "--wait")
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
