"""Median milliseconds for everyday calls, through each interface, in a small and a large document.

Usage: python -m benchmarks.interfaces [PAGES...]

The documents are paused, so that the figures are the calls' own and not the engine's.
"""

import statistics
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import httpx2
from PIL import Image, ImageDraw

from benchmarks.command import inkloop, server
from inkloop.rpc.api_client import Client

TEXT = "A line of a page, about as long as a written one.\n" * 35


def milliseconds(call: Callable[[], object], times: int) -> float:
    def once() -> float:
        started = time.perf_counter()
        call()
        return (time.perf_counter() - started) * 1000

    return statistics.median(once() for _ in range(times))


def add_paused(pages: int, scratch: Path) -> str:
    page = Image.new("L", (200, 280), "white")
    ImageDraw.Draw(page).text((20, 20), "A page", font_size=30)
    page.save(scratch / "scan.pdf", save_all=True, append_images=[page] * (pages - 1))
    started = time.perf_counter()
    document = inkloop("add", scratch / "scan.pdf").strip()
    inkloop("pause", document)
    inkloop("status", document, "--wait")
    print(f"\n{pages} pages, added and split in {time.perf_counter() - started:.1f} s")
    return document


def measure(pages: int, scratch: Path) -> None:
    document, client = add_paused(pages, scratch), Client()
    (scratch / "text.txt").write_text(TEXT)
    grpc, page = partial(client.call, document_id=document), str(pages // 2)
    rest = httpx2.Client(
        base_url=f"{client.server.url}/api/v1/documents", headers={"authorization": f"Bearer {client.server.token}"}
    )
    calls: dict[str, list[Callable[[], object]]] = {
        "status": [
            lambda: inkloop("status", document, "--json"),
            lambda: grpc("GetDocument"),
            lambda: rest.get(document).raise_for_status(),
        ],
        "confirm": [
            lambda: inkloop("confirm", document, page, "--text-file", scratch / "text.txt"),
            lambda: grpc("ConfirmPage", page=page, text=TEXT),
            lambda: rest.post(f"{document}/pages/{page}/confirm", json={"text": TEXT}).raise_for_status(),
        ],
        "page": [
            lambda: inkloop("page", document, page),
            lambda: grpc("GetPage", page=page),
            lambda: rest.get(f"{document}/pages/{page}").raise_for_status(),
        ],
        "export": [lambda: inkloop("export", document, "-o", scratch / "out.json")],
    }
    print(f"{'':10}{'command':>9}{'gRPC':>9}{'REST':>9}")
    for name, ways in calls.items():
        print(f"{name:10}" + "".join(f"{milliseconds(way, 30 if index else 5):9.1f}" for index, way in enumerate(ways)))


if __name__ == "__main__":
    with server(), TemporaryDirectory() as folder:
        for size in sys.argv[1:] or ["50", "5000"]:
            measure(int(size), Path(folder))
