"""Seeded random walks through all that can be done to a document, beside a model of what each page should show."""

import os
import random
import re
from contextlib import nullcontext
from dataclasses import dataclass, field

import pytest
from sqlalchemy import select

from inkloop.core.errors import BadInput, Conflict, WrongState
from inkloop.core.states import VERIFIED
from inkloop.store.tables import LexiconWord, Task
from tests import scans

STEPS = 50
CLOSED = (*VERIFIED, "skipped", "blank", "failed")


@pytest.fixture
def deployment(small):
    return small


@dataclass
class Sheet:
    id: str
    decisions: list = field(default_factory=list)  # (verified, skipped or imported; its text). The last one stands.
    revisions: int = 0

    @property
    def standing(self):
        return self.decisions[-1] if self.decisions else (None, None)

    def decide(self, *decision):
        self.decisions.append(decision)
        self.revisions += 1


class Walk:
    def __init__(self, api, deployment, script, seed):
        self.deployment, self.script, self.random = deployment, script, random.Random(seed)
        self.sheets, self.paused, self.last_request, self.pages = [], False, None, []
        self.asked_for_rest, self.removed = False, []
        script.faults[2] = [BadInput("It cannot be read.")]
        self.document = api.add({"1.jpg": scans.encoded(1), "2.jpg": scans.encoded(2), "3.jpg": scans.encoded(None)})
        self.sheets = [Sheet(page.id) for page in self.document.pages()]

    def word(self):
        return "".join(self.random.choices("abcdefghik", k=8))

    def decision(self, name, sheet, **fields):
        request = {"base_revision": sheet.revisions, "request_id": self.word(), **fields}
        self.document.call(name, sheet.id, **request)
        self.last_request = name, sheet.id, request

    def correct(self, sheet, page):
        self.decision("ConfirmPage", sheet, text=(text := self.word()))
        sheet.decide("verified", text)

    def confirm(self, sheet, page):
        if (reading := self.document.call("OpenPage", sheet.id).reading).id:
            self.decision("ConfirmPage", sheet, reading_id=reading.id)
            sheet.decide("verified", reading.text)

    def skip(self, sheet, page):
        with refused_if(sheet.standing[0] == "verified"):
            self.decision("SkipPage", sheet)
            sheet.decide("skipped", None)

    def undo(self, sheet, page):
        with refused_if(not sheet.decisions):
            self.decision("UndoPage", sheet)
            sheet.decisions, sheet.revisions = sheet.decisions[:-1], sheet.revisions + 1

    def repeat(self, sheet, page):
        if self.last_request:
            name, page_id, request = self.last_request
            self.document.call(name, page_id, **request)

    def come_late(self, sheet, page):
        with pytest.raises(Conflict):
            self.document.confirm(sheet.id, "late", base_revision=sheet.revisions - 1)

    def reread(self, sheet, page):
        with refused_if(sheet.standing[0] == "verified"):
            self.document.call("RereadPage", sheet.id)

    def pause_or_resume(self, sheet, page):
        self.document.call("ResumeDocument" if self.paused else "PauseDocument")
        self.paused = not self.paused

    def hold_or_release(self, sheet, page):
        """So that what comes next meets a reading under way."""
        self.script.held ^= {page.number}

    def rotate(self, sheet, page):
        self.document.call("RotatePage", sheet.id, degrees=self.random.choice([90, 180, 270]))

    def move(self, sheet, page):
        start = page.number - 1
        moved = self.sheets[start : start + self.random.randint(1, 2)]
        del self.sheets[start : start + len(moved)]
        to = self.random.randint(0, len(self.sheets))
        self.sheets[to:to] = moved
        self.document.call("MovePages", sheet.id, count=len(moved), to=to + 1)

    def split(self, sheet, page):
        """Where each line goes is the product's to say, but a person's words must all stay."""
        if min(page.width, page.height) < 60:
            return
        self.script.held.discard(page.number)  # the split may wait for its reading
        try:
            self.document.call("SplitPage", sheet.id, gutter=0.5)
        except WrongState as refusal:
            assert sheet.standing[1] and re.search("has to be read first|could not be found", str(refusal))
            return
        halves, (kind, text) = self.document.pages()[page.number - 1 : page.number + 1], sheet.standing
        assert halves[0].id == sheet.id and halves[0].revision > sheet.revisions
        assert [it.state == "skipped" for it in halves] == [kind == "skipped"] * 2
        assert kind == "verified" or not any(it.verified for it in halves)
        written = [word for it in halves if it.verified or it.imported for word in it.text.split()]
        assert sorted(written) == sorted((text or "").split())
        self.sheets[page.number - 1 : page.number] = [Sheet(it.id, _shown(it), it.revision) for it in halves]

    def add(self, sheet, page):
        mode, text = self.random.choice(["verified", "unverified", "ignore"]), self.word()
        self.document.upload({"new.jpg": scans.encoded(len(self.sheets)), "new.txt": text.encode()})
        self.document.call("StartIngest", transcriptions=mode)
        self.document.api.watch(self.document.id, lambda it: not it.splitting)
        self.sheets.append(added := Sheet(self.document.pages()[-1].id))
        if mode != "ignore":
            added.decide("verified" if mode == "verified" else "imported", text)

    def rest(self, sheet, page):
        self.document.call("TranscribeRest")
        self.asked_for_rest = True

    def remove(self, sheet, page):
        with refused_if(len(self.sheets) == 1):
            self.document.call("RemovePages", pages=[sheet.id])
            self.sheets.remove(sheet)
            self.removed.append(sheet)
            self.last_request = None

    def restore(self, sheet, page):
        if self.removed:
            back = self.removed.pop(self.random.randrange(len(self.removed)))
            self.document.api.call("RestoreFromTrash", item_id=back.id)
            self.sheets.insert(self.document.call("GetPage", back.id).number - 1, back)

    def delete_and_restore(self, sheet, page):
        self.document.call("DeleteDocument")
        self.document.api.call("RestoreFromTrash", item_id=self.document.id)

    def check(self):
        """Only what holds while the workers go on."""
        self.pages = self.document.pages()
        shown = [(it.number, it.id, _shown(it), it.revision) for it in self.pages]
        assert shown == [(at, it.id, it.decisions[-1:], it.revisions) for at, it in enumerate(self.sheets, 1)]
        verified = [text for kind, text in (it.standing for it in self.sheets) if kind == "verified"]
        taught = select(LexiconWord.word).filter_by(document_id=self.document.id).where(LexiconWord.pages > 0)
        assert set(self.deployment.rows(taught)) == {it for text in verified for it in text.split() if it.isalpha()}

    def settle(self, sheet, page):
        self.script.held.clear()
        document, states = self.document.settle(), self.document.states()
        assert {state: count for state, count in document.counts.items() if count} == {
            it: states.count(it) for it in states
        }
        expected = ["done"] if set(states) <= set(CLOSED) else ["paused"] if self.paused else ["ready", "processing"]
        assert document.state in expected
        assert "transcribing" not in states and (self.paused or "queued" not in states)

    def finish(self):
        self.document.call("ResumeDocument")
        if not self.asked_for_rest:
            self.rest(None, None)
        self.paused = False
        self.settle(None, None)
        self.check()
        assert {page.state for page in self.pages} <= {*CLOSED, "transcribed"}
        assert not self.deployment.rows(select(Task).filter_by(document_id=self.document.id))
        for sheet, page in zip(self.sheets, self.pages, strict=True):
            if page.state not in CLOSED:
                self.skip(sheet, page)
        assert self.document.get().state == "done"


def refused_if(condition):
    return pytest.raises(WrongState) if condition else nullcontext()


def _shown(page):
    if page.verified or page.imported:
        return [("verified" if page.verified else "imported", page.text)]
    return [("skipped", None)] * (page.state == "skipped")


ACTIONS = [Walk.correct, Walk.confirm, Walk.undo, Walk.undo, Walk.skip, Walk.reread, Walk.settle, Walk.repeat]
ACTIONS += [Walk.come_late, Walk.pause_or_resume, Walk.hold_or_release, Walk.rotate, Walk.move, Walk.split, Walk.add]
ACTIONS += [Walk.rest, Walk.remove, Walk.restore, Walk.delete_and_restore]


@pytest.mark.parametrize("seed", range(int(os.environ.get("WALKS", 2))))
def test_a_random_walk(api, deployment, script, seed):
    walk = Walk(api, deployment, script, seed)
    dice = random.Random(seed)
    for _ in range(STEPS):
        walk.check()
        action, at = dice.choice(ACTIONS), dice.randrange(len(walk.sheets))
        print(action.__name__, at + 1)
        action(walk, walk.sheets[at], walk.pages[at])
    walk.finish()
