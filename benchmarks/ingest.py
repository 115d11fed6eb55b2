"""CPU time a page for taking in PDFs, through the whole service, beside one `pdftoppm -gray -jpeg`.

Usage: python -m benchmarks.ingest CORPUS [PAGES...]

PAGES are the lengths of the PDFs of JPEG scans; the other kinds have 20. Each goes to a new server, which has taken in
one small page before. The document is paused, so that no engine reads. pdftoppm runs at its default of 150 dpi, and
again at the resolution of inkloop's masters, on the first 100 pages at most.
"""

import resource
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import httpx2
import psutil

from benchmarks import corpus, pdfs
from benchmarks.command import server
from inkloop.rpc.api_client import Client
from inkloop.v1 import ingest_pb2

FEW, PEER_PAGES, TYPE_DPI = 20, 100, 200
POLL_SECONDS = 0.5  # as the command's progress bar does


class Figures(NamedTuple):
    upload_ms: float  # of CPU time a page
    split_ms: float
    first_page_ms: float  # by the clock
    peak_megabytes: float


def family_use(pid: int) -> tuple[float, float]:
    """CPU milliseconds and megabytes of a process and its children."""
    parent, seconds, memory = psutil.Process(pid), 0.0, 0
    for process in (parent, *parent.children(recursive=True)):
        with suppress(psutil.NoSuchProcess):
            seconds += sum(process.cpu_times()[:4])
            memory += process.memory_info().rss
    return seconds * 1000, memory / 1e6


def take_in(pid: int, client: Client, file: Path, pages: int) -> Figures:
    document = client.rpc.ingest.CreateDocument(ingest_pb2.CreateDocumentRequest(title=file.stem)).id
    client.rpc.ingest.PauseDocument(ingest_pb2.PauseDocumentRequest(document_id=document))
    at_start, _ = family_use(pid)
    size = file.stat().st_size
    (upload,) = client.rpc.ingest.AddFiles(
        ingest_pb2.AddFilesRequest(document_id=document, files=[ingest_pb2.File(name=file.name, size=size)])
    ).uploads
    with file.open("rb") as content:
        url = httpx2.URL(client.server.url).join(upload.url)
        httpx2.put(url, content=content, timeout=600, trust_env=False).raise_for_status()
    uploaded, peak = family_use(pid)

    started = time.perf_counter()
    state = client.rpc.ingest.StartIngest(ingest_pb2.StartIngestRequest(document_id=document))
    while state.splitting and not state.pages:
        time.sleep(0.02)
        state = client.document(document)
    first_page = time.perf_counter() - started
    while state.splitting:
        peak = max(peak, family_use(pid)[1])
        time.sleep(POLL_SECONDS)
        state = client.document(document)
    at_end, memory = family_use(pid)
    assert state.pages == pages and not state.counts.get("failed") and not state.counts.get("blank"), state
    return Figures((uploaded - at_start) / pages, (at_end - uploaded) / pages, first_page * 1000, max(peak, memory))


def pdftoppm_ms(file: Path, pages: int, dpi: int) -> float:
    with TemporaryDirectory() as output:
        before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
        options = ["-gray", "-jpeg", "-r", str(dpi), "-l", str(pages)]
        subprocess.run(["pdftoppm", *options, file, Path(output) / "page"], check=True)
        return (sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before) * 1000 / pages


def measure(kind: str, pages: int, scans: list[corpus.Page], scratch: Path) -> None:
    file, small = scratch / "measured.pdf", scratch / "small.pdf"
    spread = scans if pages >= len(scans) else [scans[index * len(scans) // pages] for index in range(pages)]
    pdfs.write(file, map(pdfs.KINDS[kind], spread), pages)
    pdfs.write(small, [pdfs.jpeg(scans[0])], 1)
    with server() as pid:
        client = Client()
        take_in(pid, client, small, 1)
        ours = take_in(pid, client, file, pages)
    total = ours.upload_ms + ours.split_ms
    own_dpi = TYPE_DPI if kind == "Vector" else pdfs.SCAN_DPI
    peers = (pdftoppm_ms(file, min(pages, PEER_PAGES), dpi) for dpi in (150, own_dpi))
    cells = [
        f"{kind} | {pages:,} | {file.stat().st_size / 1e6:,.1f} MB | {total:.0f} ms | {ours.upload_ms:.1f} ms",
        *(f"{peer:.0f} ms, {peer / total:.1f}x" for peer in peers),
        f"{ours.first_page_ms:.0f} ms | {ours.peak_megabytes:.0f} MB",
    ]
    print(f"| {' | '.join(cells)} |", flush=True)


def main(folder: str, *lengths: str) -> None:
    scans = [page for pages in corpus.documents(Path(folder)).values() for page in pages]
    print("| PDF | Pages | Size | inkloop | Of it, upload | pdftoppm, 150 dpi | Equal pixels | Page 1 | Peak memory |")
    print("|---" * 9 + "|")
    runs = [("JPEG", int(pages)) for pages in lengths or (FEW, 2000)]
    with TemporaryDirectory() as scratch:
        for kind, pages in runs + [(kind, FEW) for kind in pdfs.KINDS if kind != "JPEG"]:
            measure(kind, pages, scans, Path(scratch))


if __name__ == "__main__":
    main(*sys.argv[1:])
