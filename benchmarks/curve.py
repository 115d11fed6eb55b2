"""Errors against the number of verified pages, up to 100, with the refit alone and with a trained recogniser.

Usage: python -m benchmarks.curve FOLDER [--train-at PAGES...]

FOLDER has the scans of one hand, each with a TXT, PAGE or ALTO file of the same name. The first 100 are verified in
order. Eight of the others, spread evenly, are scored and never verified.
"""

import argparse
import time
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from pathlib import Path

import psutil

from benchmarks.command import inkloop, server
from inkloop.cli.bench import material
from inkloop.cli.inputs import Upload
from inkloop.cli.transfer import add_pages
from inkloop.core.text.scoring import errors
from inkloop.rpc.api_client import Client
from inkloop.v1 import ingest_pb2, verify_pb2

STOPS = (0, 1, 3, 10, 30, 100)
SCORED = 8


class Volume:
    """A document whose first pages are the scored ones, so that its window keeps only those read."""

    def __init__(self, folder: Path) -> None:
        found = material.from_folder(folder)
        pages = [(name, truth.text) for name, truth in found.pages if truth.text.strip()]
        self.taught = pages[: min(STOPS[-1], len(pages) - SCORED)]
        others = pages[len(self.taught) :]
        self.scored = others[:: len(others) // SCORED][:SCORED]
        self.client = Client()
        self.id = self.client.rpc.ingest.CreateDocument(ingest_pb2.CreateDocumentRequest(title=folder.name)).id
        self.client.rpc.ingest.SetPace(ingest_pb2.SetPaceRequest(document_id=self.id, window=1))
        files = {
            f"{number:03}{Path(name).suffix}": found.upload.files[name]
            for number, (name, _) in enumerate(self.scored + self.taught)
        }
        add_pages(self.client, self.id, Upload(folder.name, files), lambda *_: None, "", "ignore")

    def verify(self, start: int, stop: int) -> None:
        """Paused, so that there is one refit and not one for each page."""
        self.client.rpc.ingest.PauseDocument(ingest_pb2.PauseDocumentRequest(document_id=self.id))
        for number, (_, text) in enumerate(self.taught[start:stop], SCORED + start + 1):
            self.client.rpc.verify.ConfirmPage(
                verify_pb2.ConfirmPageRequest(document_id=self.id, page=str(number), text=text)
            )
        self.client.rpc.ingest.ResumeDocument(ingest_pb2.ResumeDocumentRequest(document_id=self.id))

    def error_rate(self) -> float:
        scores = []
        for number, (_, truth) in enumerate(self.scored, 1):
            while not (
                page := self.client.rpc.verify.GetPage(
                    verify_pb2.GetPageRequest(document_id=self.id, page=str(number), wait=True)
                )
            ).settled:
                pass
            scores.append(errors(page.text, truth))
        return sum(wrong for wrong, _ in scores) / sum(length for _, length in scores)


def train(volume: Volume, server_process: psutil.Process) -> str:
    """Counts the processor time of the whole server, and the memory of its largest process."""

    def cpu_seconds() -> float:
        return sum(sum(process.cpu_times()[:4]) for process in (server_process, *server_process.children()))

    before, began, most_bytes = cpu_seconds(), time.monotonic(), 0
    with ThreadPoolExecutor(1) as pool:
        training = pool.submit(inkloop, "hand", "train", volume.id, "--wait")
        while not wait([training], timeout=0.5).done:
            with suppress(psutil.Error):
                most_bytes = max([most_bytes, *(child.memory_info().rss for child in server_process.children())])
        training.result()
    minutes, summary = (
        (cpu_seconds() - before) / 60,
        volume.client.rpc.verify.GetTraining(verify_pb2.GetTrainingRequest(document_id=volume.id)).summary,
    )
    return f"{minutes:.1f} CPU-minutes in {(time.monotonic() - began) / 60:.1f}, {most_bytes / 1e6:.0f} MB. {summary}"


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("folder", type=Path)
    parser.add_argument("--train-at", type=int, nargs="*", default=[STOPS[-1]])
    arguments = parser.parse_args()
    with server(INKLOOP_TRAIN_AFTER_PAGES="0") as pid:
        volume, verified = Volume(arguments.folder), 0
        print("Verified pages    CER")
        for stop in sorted({min(stop, len(volume.taught)) for stop in (*STOPS, *arguments.train_at)}):
            volume.verify(verified, stop)
            verified = stop
            print(f"{stop:14} {volume.error_rate():6.1%}", flush=True)
            if stop in {min(pages, len(volume.taught)) for pages in arguments.train_at}:
                cost = train(volume, psutil.Process(pid))
                print(f"{'and trained':>14} {volume.error_rate():6.1%}  {cost}", flush=True)


if __name__ == "__main__":
    main()
