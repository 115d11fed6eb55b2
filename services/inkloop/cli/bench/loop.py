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
from inkloop.rpc.api_client import Client
from inkloop.rpc.messages import to_records
from inkloop.v1 import benchmark_pb2 as pb
from inkloop.v1.verify_pb2 import Page

WORST_PAGES = 5
KEPT_CHARACTERS = 10_000


@dataclass(frozen=True)
class Pass:
    client: Client
    material: Material
    document: Any
    learning: bool

    @classmethod
    def create(cls, client: Client, material: Material, *, learning: bool, **settings: Any) -> "Pass":
        document = client.call("CreateDocument", title=f"Learning {'on' if learning else 'off'}", **settings)
        return cls(client, material, document, learning)

    def run(self, on_page: Callable[[Page], object]) -> pb.BenchmarkRun:
        self._take_in()
        seen, started = [], time.monotonic()
        self._call("ResumeDocument")
        for number, (_, truth) in enumerate(self.material.pages, 1):
            while not (page := self._call("GetPage", page=str(number), wait=True)).settled:
                pass
            seen.append((page, time.monotonic() - started))
            on_page(page)
            started = time.monotonic()
            if number < len(self.material.pages):
                self._close(page, truth)
        return self._scored(seen)

    def _call(self, name: str, **fields: Any) -> Any:
        return self.client.call(name, document_id=self.document.id, **fields)

    def _take_in(self) -> None:
        """A window of one page makes what each page is shown the same in every run."""
        self._call("PauseDocument")
        self._call("SetPace", window=1)
        split = add_pages(self.client, self.document.id, self.material.upload, lambda *_: None, "", "ignore")
        pages = Counter(
            page.source for page in self.client.listed("ListPages", "pages", document_id=split.id, brief=True)
        )
        for name in self.material.upload.files:
            if pages[name] != (truths := len(self.material.truths[name])):
                raise BadInput(f"{name} has {pages[name]} pages, and its truth {truths}. Divide it with form feeds.")

    def _close(self, page: Page, truth: Truth) -> None:
        if not self.learning:
            self._call("SkipPage", page=page.id)
            return
        if truth.records is not None:
            with suppress(BadInput):  # this preset has no records, or others
                self._call("ConfirmPage", page=page.id, text=truth.text, records=truth.records)
                return
        self._call("ConfirmPage", page=page.id, text=truth.text)

    def _scored(self, seen: list[tuple[Page, float]]) -> pb.BenchmarkRun:
        document, usd = self.document, dict[str, float]()
        for charge in self.client.listed("ListCharges", "charges", document_id=document.id):
            usd[charge.page_id] = usd.get(charge.page_id, 0) + charge.usd
        run = pb.BenchmarkRun(preset=document.preset, preset_version=document.preset_version, learning=self.learning)
        run.preset_hash, run.engine, counted = document.preset_hash, document.engine, []
        for (page, seconds), (name, truth), counts in zip(
            seen, self.material.pages, self.material.counted(), strict=True
        ):
            tally = scoring.tally(page.text, truth.text, to_records(page.records), truth.records)
            score = _score(tally, usd.get(page.id, 0), seconds)
            run.pages.add(number=page.number, source=name, counts=counts, score=score, failure=page.failure[:300])
            counted += [(tally, page, truth, seconds)] * counts
        mean_seconds = sum(page[3] for page in counted) / max(len(counted), 1)
        run.score.CopyFrom(_score(sum((page[0] for page in counted), Counter[str]()), sum(usd.values()), mean_seconds))
        for _, page, truth, _ in sorted(counted, key=lambda page: -scoring.cer(page[0]))[:WORST_PAGES]:
            kept = run.pages[page.number - 1]
            kept.text, kept.truth = page.text[:KEPT_CHARACTERS], truth.text[:KEPT_CHARACTERS]
        return run


def _score(tally: Counter[str], usd: float, seconds: float) -> pb.Score:
    return pb.Score(
        cer=scoring.cer(tally), wer=scoring.wer(tally), field_f1=scoring.f1(tally), usd=round(usd, 6), seconds=seconds
    )
