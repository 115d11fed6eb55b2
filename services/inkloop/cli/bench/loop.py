"""One preset's pass over the pages: read one, score it, and only then give its truth."""

import time
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from inkloop.cli.bench.material import Material, Truth
from inkloop.cli.transfer import add_pages
from inkloop.core.errors import BadInput
from inkloop.core.text import scoring
from inkloop.rpc.api_client import Client, listed
from inkloop.rpc.messages import from_records, to_records
from inkloop.v1 import benchmark_pb2 as pb
from inkloop.v1 import ingest_pb2, verify_pb2
from inkloop.v1.verify_pb2 import Page

WORST_PAGES = 5
KEPT_CHARACTERS = 10_000


@dataclass(frozen=True)
class Pass:
    client: Client
    material: Material
    document: ingest_pb2.Document
    learning: bool

    @classmethod
    def create(cls, client: Client, material: Material, *, learning: bool, **settings: Any) -> "Pass":
        document = client.rpc.ingest.CreateDocument(
            ingest_pb2.CreateDocumentRequest(title=f"Learning {'on' if learning else 'off'}", **settings)
        )
        return cls(client, material, document, learning)

    def run(self, on_page: Callable[[Page], object]) -> pb.BenchmarkRun:
        self._take_in()
        seen, started = [], time.monotonic()
        self.client.rpc.ingest.ResumeDocument(ingest_pb2.ResumeDocumentRequest(document_id=self.document.id))
        for number, (_, truth) in enumerate(self.material.pages, 1):
            request = verify_pb2.GetPageRequest(document_id=self.document.id, page=str(number), wait=True)
            while not (page := self.client.rpc.verify.GetPage(request)).settled:
                pass
            seen.append((page, time.monotonic() - started))
            on_page(page)
            started = time.monotonic()
            if number < len(self.material.pages):
                self._close(page, truth)
        return self._scored(seen)

    def _take_in(self) -> None:
        """A window of one page makes what each page is shown the same in every run."""
        self.client.rpc.ingest.PauseDocument(ingest_pb2.PauseDocumentRequest(document_id=self.document.id))
        self.client.rpc.ingest.SetPace(ingest_pb2.SetPaceRequest(document_id=self.document.id, window=1))
        split = add_pages(self.client, self.document.id, self.material.upload, lambda *_: None, "", "ignore")
        pages = Counter(
            page.source
            for page in listed(
                self.client.rpc.verify.ListPages,
                verify_pb2.ListPagesRequest(document_id=split.id, brief=True),
                lambda reply: reply.pages,
            )
        )
        for name in self.material.upload.files:
            if pages[name] != (truths := len(self.material.truths[name])):
                raise BadInput(f"{name} has {pages[name]} pages, and its truth {truths}. Divide it with form feeds.")

    def _close(self, page: Page, truth: Truth) -> None:
        if not self.learning:
            self.client.rpc.verify.SkipPage(verify_pb2.SkipPageRequest(document_id=self.document.id, page=page.id))
            return
        if truth.records is not None:
            with suppress(BadInput):  # this preset has no records, or others
                self.client.rpc.verify.ConfirmPage(
                    verify_pb2.ConfirmPageRequest(
                        document_id=self.document.id, page=page.id, text=truth.text, records=from_records(truth.records)
                    )
                )
                return
        self.client.rpc.verify.ConfirmPage(
            verify_pb2.ConfirmPageRequest(document_id=self.document.id, page=page.id, text=truth.text)
        )

    def _scored(self, seen: list[tuple[Page, float]]) -> pb.BenchmarkRun:
        document, usd = self.document, dict[str, float]()
        for charge in listed(
            self.client.rpc.ingest.ListCharges,
            ingest_pb2.ListChargesRequest(document_id=document.id),
            lambda reply: reply.charges,
        ):
            usd[charge.page_id] = usd.get(charge.page_id, 0) + charge.usd
        run = pb.BenchmarkRun(preset=document.preset, preset_version=document.preset_version, learning=self.learning)
        run.preset_hash, run.engine, counted = document.preset_hash, document.engine, []
        for (page, seconds), (name, truth), counts in zip(
            seen, self.material.pages, self.material.counted(), strict=True
        ):
            tally = scoring.tally(page.text, truth.text, to_records(page.records), truth.records)
            score = _score(tally, usd.get(page.id, 0), seconds)
            run.pages.add(number=page.number, source=name, counts=counts, score=score, failure=page.failure[:300])
            counted += [(tally, page, truth, seconds)] if counts else []
        mean_seconds = sum(seconds for *_, seconds in counted) / max(len(counted), 1)
        run.score.CopyFrom(
            _score(sum((tally for tally, *_ in counted), Counter[str]()), sum(usd.values()), mean_seconds)
        )
        for _, page, truth, _ in sorted(counted, key=lambda entry: -scoring.cer(entry[0]))[:WORST_PAGES]:
            kept = run.pages[page.number - 1]
            kept.text, kept.truth = page.text[:KEPT_CHARACTERS], truth.text[:KEPT_CHARACTERS]
        return run


def _score(tally: Counter[str], usd: float, seconds: float) -> pb.Score:
    return pb.Score(
        cer=scoring.cer(tally), wer=scoring.wer(tally), field_f1=scoring.f1(tally), usd=round(usd, 6), seconds=seconds
    )
