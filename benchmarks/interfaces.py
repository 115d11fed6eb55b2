"""Median milliseconds for each feature, through each interface, in a small and a large document under `inkloop up`.

Usage: python -m benchmarks.interfaces [PAGES...]

The documents are paused, so that the figures are the calls' own and not the engine's. A tenth of the pages is verified.
"""

import os
import shutil
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import httpx2
from playwright.sync_api import sync_playwright

from benchmarks.command import inkloop, server
from benchmarks.words import page_text
from inkloop.rpc.api_client import Client
from inkloop.rpc.calls import ROUTES
from inkloop.v1 import ingest_pb2
from tests import scans
from tests.api import Api

# Each screen's address, and what shows once it has its content.
SCREENS = {
    "List documents": ("/", "main a[href^='/documents/']"),
    "Status": ("/documents/{}/overview", "main h2"),
    "List pages": ("/documents/{}/pages", "main img"),
    "Get a page": ("/documents/{}/pages/10", ".viewer > canvas:not(.empty)"),
    "Search": ("/search?q=the+and", "main mark"),
    "List presets": ("/presets", "main a[href*='plain-text']"),
}

Feature = tuple[str, dict[str, Any], tuple[object, ...]]  # the call, its fields, and the command


def features(document: str, pages: int, text_file: Path) -> dict[str, Feature]:
    of_document, page = {"document_id": document}, str(pages // 2)
    of_page = of_document | {"page": page}
    return {
        "List documents": ("ListDocuments", {}, ("list",)),
        "Status": ("GetDocument", of_document, ("status", document)),
        "List pages": ("ListPages", of_document | {"page_size": 50}, ()),
        "Get a page": ("GetPage", of_page, ("page", document, page)),
        "Confirm": (
            "ConfirmPage",
            of_page | {"text": text_file.read_text()},
            ("confirm", document, page, "--text-file", text_file),
        ),
        "History": ("ListRevisions", of_document | {"page": "10"}, ("history", document, 10)),
        "Steps": ("GetRun", of_page, ("steps", document, page)),
        "Search": ("Search", {"query": "the and"}, ("search", "the", "and", "--limit", 20)),
        "Lexicon": ("ListWords", of_document, ("lexicon", "list", document)),
        "Rotate": ("RotatePage", of_page | {"degrees": 90}, ("rotate", document, page, 90)),
        "Move a page to the end": (
            "MovePages",
            of_document | {"page": "11", "to": pages},
            ("move", document, 11, pages),
        ),
        "Transcribe the rest": ("TranscribeRest", of_document, ("rest", document)),
        "List presets": ("ListPresets", {}, ("preset", "list")),
    }


def milliseconds(call: Callable[[], object], times: int) -> float:
    def once() -> float:
        started = time.perf_counter()
        call()
        return (time.perf_counter() - started) * 1000

    return statistics.median(once() for _ in range(times))


def add_paused(client: Client, pages: int, scratch: Path) -> str:
    (scratch / "scan.pdf").write_bytes(scans.pdf(pages))
    (scratch / "scan.txt").write_text("\f".join(" " if at % 10 else page_text(at) for at in range(1, pages + 1)))
    document: str = client.rpc.ingest.CreateDocument(ingest_pb2.CreateDocumentRequest(title=f"{pages} pages")).id
    client.rpc.ingest.PauseDocument(ingest_pb2.PauseDocumentRequest(document_id=document))
    inkloop("add", scratch / "scan.pdf", scratch / "scan.txt", "--to", document, "--transcriptions", "verified")
    return document


def by_rest(http: httpx2.Client, name: str, fields: dict[str, Any]) -> None:
    verb, path = ROUTES[name]
    others = {key: value for key, value in fields.items() if f"{{{key}}}" not in path}
    sent: dict[str, Any] = {"params" if verb == "GET" else "json": others}
    http.request(verb, "/api/v1" + path.format(**fields), **sent).raise_for_status()


def show(tab: Any, url: str, content: str) -> None:
    tab.goto(url, wait_until="commit")
    tab.wait_for_selector(content)


def measure(pages: int, scratch: Path, tab: Any) -> None:
    client = Api()
    document, url, token = add_paused(client, pages, scratch), client.server.url, client.server.token
    (text_file := scratch / "text.txt").write_text(page_text(0, 35))
    http = httpx2.Client(base_url=url, headers={"authorization": f"Bearer {token}"}, timeout=60)
    tab.goto(f"{url}/signin?token={token}")
    print(f"\n| {pages:,} pages | Command | gRPC | REST | Browser, from its address |")
    for title, (name, fields, words) in features(document, pages, text_file).items():
        path, content = SCREENS.get(title, ("", ""))
        times = [
            words and milliseconds(partial(inkloop, *words), 3),
            milliseconds(partial(client.call, name, **fields), 9),
            milliseconds(partial(by_rest, http, name, fields), 9),
            path and milliseconds(partial(show, tab, url + path.format(document), content), 3),
        ]
        tab.goto("about:blank")  # a screen that stays open keeps asking
        print(f"| {title} |", *(f"{took:.0f} |" if took else "|" for took in times), flush=True)


def measure_start() -> None:
    bare = partial(subprocess.run, [sys.executable, "-c", "import grpc"], check=True)
    pairs = [(milliseconds(bare, 1), milliseconds(partial(inkloop, "list"), 1)) for _ in range(9)]
    theirs, ours = map(statistics.median, zip(*pairs, strict=True))
    print(f"`inkloop list` takes {ours:.0f} ms, and `import grpc` {theirs:.0f} ms: {ours / theirs:.1f} times as long.")


if __name__ == "__main__":
    with server(), TemporaryDirectory() as folder, sync_playwright() as playwright:
        measure_start()
        browser = playwright.chromium.launch(executable_path=shutil.which(os.environ.get("CHROMIUM", "chromium")))
        for size in sys.argv[1:] or ["50", "5000"]:
            measure(int(size), Path(folder), browser.new_page())
