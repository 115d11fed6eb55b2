"""A simulated owner, who keeps a few documents going: adds, pauses, funds, exports and deletes them."""

import json
import random
import time
from contextlib import suppress

import httpx2

from inkloop.core.errors import NotFound, WrongState
from tests import scans
from tests.api import Doc, eventually
from tests.faults.history import PATIENCE_SECONDS, Person

SEVERAL_STEPS = """
name: {title}
instructions: This is {title}.
steps:
  draft: {{engine: local}}
  read: {{draft: draft}}
  check: {{uses: check-confidence}}
  verify: {{uses: verify}}
  clean: {{uses: clean-up}}
"""
KINDS = ("model", "local", "ocr", "local", "doomed", "local")
FIRST_BUDGET = 0.25
AMPLE_BUDGET = 1000


class Owner(Person):
    def __init__(self, server, history, seed, sizes):
        super().__init__("admin", server, history)
        self.random, self.sizes = random.Random(seed), sizes
        self.shelf = {}  # by id, the documents in hand, each with the generator that tends it
        self.kind_wanted = None  # of document, by a fault that is waiting for one
        self.doomed = set()  # titles
        self.added = self.pages_kept = 0

    def work(self, wants_more, ending):
        self.ending = ending
        while self.shelf or not ending.is_set():
            if not ending.is_set() and (wants_more(len(self.shelf)) or (self.kind_wanted and len(self.shelf) < 8)):
                self._add(self.kind_wanted or KINDS[self.added % len(KINDS)])
                self.kind_wanted = None
            for document_id, tending in list(self.shelf.items()):
                if next(tending, "over") == "over":
                    del self.shelf[document_id]
            time.sleep(0.4)

    def fetch(self, method, url, **options):
        def answered():
            with suppress(httpx2.HTTPError):
                return self.http(method, url, **options).raise_for_status()
            time.sleep(0.5)

        return eventually(answered, PATIENCE_SECONDS)

    def _add(self, kind):
        self.added += 1
        title, pages = f"volume-{self.added}", self.random.randint(*self.sizes) // (1 if kind == "local" else 2)
        fields = {"title": title, "request_id": title, "budget_usd": FIRST_BUDGET}
        if kind == "doomed":
            self.doomed.add(title)
        if kind in ("model", "doomed"):
            self.call("ApplyPreset", yaml=SEVERAL_STEPS.format(title=title))
            fields |= {"preset": title, "engine": "model"}
        document = Doc(self, self.call("CreateDocument", **fields, **{"engine": "ocr"} if kind == "ocr" else {}).id)
        files = {"a.pdf": scans.pdf(pages), "b-broken.jpg": scans.encoded(1)[:200], "c-blank.jpg": scans.encoded(None)}
        for upload in document.call(
            "AddFiles", files=[{"name": name, "size": len(files[name])} for name in files]
        ).uploads:
            self.fetch("PUT", upload.url, content=files[upload.name])
        document.call("StartIngest")
        document.call("TranscribeRest")
        self.history.pages[document.id] = pages + 2
        self.pages_kept += 0 if kind == "doomed" else pages + 2
        self.shelf[document.id] = self._delete_midway(document) if kind == "doomed" else self._tend(document)

    def _delete_midway(self, document):
        while not (state := document.get()).spent_usd and state.busy:
            yield
        with suppress(NotFound):  # an attempt before this one did it
            document.call("DeleteDocument", forever=True)

    def _tend(self, document):
        while document.get().splitting:
            yield
        document.call("PauseDocument")
        yield
        document.call("ResumeDocument")
        yield from self._export(document, "midway")
        while (state := document.get()).state == "budget_stop" or state.counts["queued"] + state.counts["pending"] > 3:
            if state.state == "budget_stop":
                document.call("SetBudget", budget_usd=2 * state.budget_usd)
            elif self.ending.is_set() or not state.busy:
                break
            yield
        document.call("SetBudget", budget_usd=AMPLE_BUDGET)
        yield from self._export(document, "at the end")

    def _export(self, document, request_id):
        with suppress(WrongState):  # no page was split
            export = document.call("CreateExport", format="json", request_id=request_id)
            while (export := document.call("GetExport", export_id=export.id)).state == "running":
                yield
            self.history.exports.append(
                (document.id, export.failure or json.loads(self.fetch("GET", export.url).content))
            )
