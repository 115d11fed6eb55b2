"""A simulated verifier. They work on the same few documents, so they collide."""

import random
import time
from contextlib import suppress

from inkloop.core.errors import Conflict, NotFound, WrongState
from tests.faults.history import Person

REFUSALS = (Conflict, NotFound, WrongState)


class Verifier(Person):
    def __init__(self, name, server, history, seed):
        super().__init__(name, server, history)
        self.random, self.requests = random.Random(f"{seed} {name}"), 0

    def work(self, shelf, ending):
        """They slow down as documents pile up, since their refits and windows come before all other pages."""
        while not ending.wait(self.random.uniform(0.1, 0.7) * max(1, len(shelf) ** 2 / 4)):
            with suppress(*REFUSALS):
                if page := self.open(shelf):
                    self._decide(page)

    def open(self, shelf):
        if documents := list(shelf):
            number = self.random.choice(["", "", "1", "2", "3"])
            return self.call("OpenPage", document_id=self.random.choice(documents), page=number)

    def correction(self, page):
        request = self._about(page)
        word = "".join(self.random.choices("abcdefghiklmnopqrstuvwxyz", k=9))
        return request | {"text": f"Deſ  {word}, & ye ſame ;\n  Anno {self.requests}-", "reading_id": page.reading.id}

    def _about(self, page):
        self.requests += 1
        request = {"request_id": f"{self.name}-{self.requests}", "base_revision": page.revision}
        return request | {"document_id": page.document_id, "page": page.id}

    def _decide(self, page):
        time.sleep(self.random.uniform(0, 0.3))
        action = self.random.choices(["confirm", "correct", "skip", "undo", "reread", "look"], [5, 5, 1, 2, 1, 2])[0]
        if action in ("reread", "look"):
            name = "RereadPage" if action == "reread" else "GetPage"
            return self.call(name, document_id=page.document_id, page=page.id)
        if action == "confirm" and page.reading.id:
            name, request = "ConfirmPage", self._about(page) | {"reading_id": page.reading.id}
        elif action in ("skip", "undo"):
            name, request = f"{action.title()}Page", self._about(page)
        else:
            name, request = "ConfirmPage", self.correction(page)
        for _ in range(self.random.choice([1, 1, 1, 2])):  # a key that is pressed twice
            self.call(name, **request)
