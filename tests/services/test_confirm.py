import random
from concurrent.futures import ThreadPoolExecutor

import pytest

from inkloop.core.errors import BadInput, Conflict, NotFound, WrongState
from tests.api import eventually


def test_the_verdict_says_whether_the_text_was_changed(api):
    document = api.add(3)
    assert document.confirm(1, "page 1\r\n").state == "confirmed"
    reading = document.call("GetPage", 2).reading
    assert document.call("ConfirmPage", 2, reading_id=reading.id).state == "confirmed"
    assert document.confirm(3, "other").state == "corrected"


def test_text_is_verbatim(api):
    text = "\n  Waſſer\tund e\u0301 \n\n=1+1 <b> \u05e9\u05dc\u05d5\u05dd  "
    document = api.add(1)
    document.confirm(1, text)
    assert document.text(1) == text


def test_undo_steps_back_through_the_revisions_and_keeps_them_all(api):
    document = api.add(1)
    document.confirm(1, "first")
    document.confirm(1, "second")
    assert document.call("UndoPage", 1).text == "first"
    assert not document.call("UndoPage", 1).verified
    with pytest.raises(WrongState, match="no confirmation or skip"):
        document.call("UndoPage", 1)
    history = [(it.action, it.text) for it in document.call("ListRevisions", 1).revisions]
    assert history == [("corrected", "first"), ("corrected", "second"), ("undone", ""), ("undone", "")]


def test_a_repeated_request_changes_nothing(api):
    document = api.add(1)
    document.confirm(1, "first", request_id="a", base_revision=0)
    document.confirm(1, "second", request_id="b")
    assert document.confirm(1, "first", request_id="a", base_revision=0).text == "second"
    for _ in range(2):
        assert document.call("UndoPage", 1, request_id="c").text == "first"


def test_a_second_verifier_cannot_overwrite_unseen_work(api):
    document = api.add(1)
    other = document.seen_by(api.member("second"))
    document.confirm(1, "mine")
    for fields in ({}, {"base_revision": 0}):
        with pytest.raises(Conflict):
            other.confirm(1, "theirs", **fields)
    with pytest.raises(Conflict):
        other.call("UndoPage", 1)
    assert other.confirm(1, "theirs", base_revision=1).verified_by == "second"
    assert other.call("UndoPage", 1).verified_by == "admin"


def test_of_simultaneous_confirmations_exactly_one_stands(api):
    document = api.add(1)
    with ThreadPoolExecutor(8) as pool:
        tries = [pool.submit(document.confirm, 1, str(number), base_revision=0) for number in range(8)]
    (winner,) = [it.result() for it in tries if not isinstance(it.exception(), Conflict)]
    assert document.text(1) == winner.text


def test_a_late_reading_does_not_replace_a_persons_text(api, script):
    script.held.add(1)
    document = api.start(1)
    eventually(lambda: script.started)
    document.confirm(1, "typed")
    script.held.clear()
    document.settle()
    assert (document.text(1), document.states()) == ("typed", ["corrected"])


def test_what_would_lose_or_muddle_text_is_refused(api):
    document = api.add(2)
    with pytest.raises(BadInput):
        document.call("ConfirmPage", 1)
    with pytest.raises(NotFound):
        document.call("ConfirmPage", 1, reading_id=document.call("GetPage", 2).reading.id)
    document.confirm(1, "mine")
    with pytest.raises(WrongState, match="verified"):
        document.call("SkipPage", 1)
    assert document.text(1) == "mine"


def test_a_failure_can_close_the_last_page(api, script):
    script.held.add(2)
    script.faults[2] = [BadInput("Hopeless.")] * 2
    document = api.start(2)
    document.text(1)
    eventually(lambda: 2 in script.started)
    document.call("SkipPage", 1)
    assert document.get().state != "done"
    script.held.clear()
    assert document.settle().state == "done"


@pytest.mark.parametrize("seed", range(3))
def test_done_follows_the_pages_through_any_decisions(api, seed):
    document, chance = api.add(3), random.Random(seed)
    stacks = {number: [] for number in (1, 2, 3)}
    for turn in range(30):
        number = chance.choice(list(stacks))
        stack = stacks[number]
        if stack and chance.random() < 0.55:
            stack.pop()
            document.call("UndoPage", number)
        elif not any(stack) and chance.random() < 0.4:
            stack.append(None)
            document.call("SkipPage", number)
        else:
            stack.append(f"text {turn}")
            document.confirm(number, stack[-1])
        assert (document.get().state == "done") == all(stacks.values())
    standing = [stack[-1] if stack else None for stack in stacks.values()]
    assert [page.text if page.verified else None for page in document.pages()] == standing
    for number in (number for number, stack in stacks.items() if not stack):
        assert document.text(number).splitlines()[1:] == sorted(filter(None, standing))
