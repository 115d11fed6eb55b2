"""A run: people at work on inkloop, with faults until the plan is used up, and then a calm in which work ends.

The seed fixes the order of the faults and everyone's choices. It cannot fix how threads and processes interleave.
"""

import hashlib
import random
import re
import threading
import time
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, closing, suppress
from dataclasses import dataclass, replace

from tests import ocr_services, providers
from tests.api import eventually
from tests.faults import records
from tests.faults.history import History
from tests.faults.injection import ClusterInjection, LaptopInjection
from tests.faults.owner import Owner
from tests.faults.proxies import Proxy
from tests.faults.sizes import Laptop
from tests.faults.verifier import Verifier
from tests.providers import KEY, MODELS, Says

VERIFIERS = 4
MICROS_A_TOKEN = 10
PATIENCE_SECONDS = 150


@dataclass(frozen=True)
class Plan:
    seed: int
    faults: dict  # how many of each kind
    pages: int
    sizes: tuple  # the least and most pages of a document
    faults_at_once: int


class Run(ExitStack):
    def __init__(self, plan, make_size):
        """`make_size` takes the configuration, and gives a `Laptop` or `Services`."""
        super().__init__()
        self.plan, self.make_size, self.bad_page_wanted = plan, make_size, None
        self.history, self.ending = History(), threading.Event()

    def go(self):
        """Gives the history and the final records."""
        self._set_up()
        verifiers = [self._verifier(f"verifier-{number}", self.size.api.server) for number in range(VERIFIERS)]
        self.unlucky = self._verifier("unlucky", replace(self.size.api.server, url=f"http://{self.to_gateway.address}"))
        self.people = [_in_background(person.work, self.owner.shelf, self.ending) for person in verifiers]
        self.people.append(_in_background(self.owner.work, self._wants_more, self.ending))
        try:
            self._inject_all()
            self._wait(lambda: self.owner.pages_kept >= self.plan.pages)
        finally:
            self.ending.set()
        self._wait(lambda: all(person.done() for person in self.people))
        self.size.sql("UPDATE documents SET trashed_at = 1 WHERE deleted")  # two hours pass
        with suppress(AssertionError):  # the checks name what is stuck
            eventually(self._is_calm, 90)
        assert [name for name, process in self.size.processes.items() if process.poll() is not None] == []
        self.history.ocr_pages = len(self.ocr.submitted)
        return self.history, records.read(self.size)

    def _is_calm(self):
        time.sleep(0.3)
        self.size.sql("UPDATE tasks SET due_at = 0 WHERE kind = 'purge' AND claim IS NULL")
        return not self.size.sql("SELECT 1 FROM tasks WHERE kind != 'expire'")

    def _set_up(self):
        self.model = model = self.enter_context(providers.provider())
        self.ocr = self.enter_context(ocr_services.service())
        model.otherwise, self.replies = self._reply, random.Random(self.plan.seed)
        prices = {"usd_per_million_tokens": {"input": 0, "output": MICROS_A_TOKEN}, "timeout_seconds": 20}
        engines = {
            "model": {"provider": "openai-compatible", "model": MODELS["compatible"], "url": f"{model.url}/lab/v1"}
            | prices,
            "ocr": {"provider": "azure", "url": self.ocr.url, "api_key": KEY, "usd_per_page": 0.02},
        }
        self.size = self.enter_context(
            closing(self.make_size(engines=engines, slots=6, local_slots=6, lease_seconds=3))
        )
        self.to_gateway = self.enter_context(closing(Proxy(self.size.port)))
        self.size.open()
        self.owner = Owner(self.size.api.server, self.history, self.plan.seed, self.plan.sizes)

    def _verifier(self, name, server):
        token = self.owner.call("CreateToken", member=name, role="verifier").token
        return Verifier(name, replace(server, token=token), self.history, self.plan.seed)

    def _reply(self, request):
        title, image = (
            re.search(r"volume-\d+", request.text)[0],
            hashlib.sha256(request.images[-1].tobytes()).hexdigest(),
        )
        if (
            self.bad_page_wanted
            and title in self.history.served.keys() - self.history.bad_pages.keys() - self.owner.doomed
        ):
            self.history.bad_pages[title] = image
            self.bad_page_wanted.set()
            self.bad_page_wanted = None
        if self.history.bad_pages.get(title) == image:
            return Says(error="server")
        tokens, words = self.replies.randint(500, 1500), (f"w{self.replies.getrandbits(20)}" for _ in range(8))
        self.history.served.setdefault(title, []).append(tokens * MICROS_A_TOKEN)
        return Says(" ".join(words), usage=(1000, tokens), delay=self.replies.uniform(0, 0.5))

    def _pages_due(self, faults):
        """Pages and faults keep pace with each other, so that the faults are spread over all the pages."""
        return self.plan.pages * faults / sum(self.plan.faults.values())

    def _wants_more(self, in_hand):
        """There is always some work for a fault to meet."""
        return in_hand < 2 or (in_hand < 5 and self.owner.pages_kept < self._pages_due(len(self.history.faults)))

    def _inject_all(self):
        def inject(number, kind):
            due = self._pages_due(number - self.plan.faults_at_once)
            self._wait(lambda: self.owner.pages_kept >= due or self.ending.is_set())
            dice, deadline = random.Random(f"{self.plan.seed} {number}"), time.time() + PATIENCE_SECONDS
            while not self.ending.wait(dice.uniform(0, 0.5)):
                began = time.time()
                assert began < deadline, f"This never happened: {kind}"
                if injection.kinds[kind](dice):
                    return self.history.faults.append((kind, began, time.time()))

        injection = (LaptopInjection if isinstance(self.size, Laptop) else ClusterInjection)(self)
        kinds = [kind for kind, count in self.plan.faults.items() for _ in range(count)]
        random.Random(self.plan.seed).shuffle(kinds)
        self._wait(lambda: self.owner.shelf)
        with ThreadPoolExecutor(self.plan.faults_at_once) as pool:
            try:
                for fault in [pool.submit(inject, number, kind) for number, kind in enumerate(kinds)]:
                    fault.result()
                    self._wait(lambda: True)
            except BaseException:
                self.ending.set()
                raise

    def _wait(self, check):
        def holds():
            for person in filter(Future.done, self.people):
                person.result()  # raises what they met
            return check()

        eventually(holds, PATIENCE_SECONDS)


def _in_background(work, *arguments):
    """In a daemon thread, so that a run that has failed can end."""

    def run():
        try:
            future.set_result(work(*arguments))
        except BaseException as error:
            future.set_exception(error)

    future = Future()
    threading.Thread(target=run, daemon=True).start()
    return future
