import asyncio
import sqlite3
import threading
import time
from contextlib import closing
from dataclasses import replace

import nats.js.errors
import pytest
from sqlalchemy import select, update

from inkloop import documents
from inkloop.config import Config
from inkloop.core.errors import BadInput, Unavailable
from inkloop.launch.background import in_background
from inkloop.store.tables import Reading, Task
from inkloop.tasks.claims import claim as claim_tasks
from inkloop.tasks.worker import Postponed, Worker
from tests import deployments
from tests.api import Api, eventually
from tests.deployments import SLOTS
from tests.engines import SCRIPTS


def test_the_third_failure_leaves_the_page_failed_and_others_go_on(api, script):
    script.faults = {1: [RuntimeError("secret")] * 2, 2: [RuntimeError("secret")] * 3}
    document = api.add(3)
    assert document.states() == ["transcribed", "failed", "transcribed"]
    assert script.started.count(2) == 3
    assert "RuntimeError" in document.pages()[1].failure
    assert "secret" not in document.pages()[1].failure
    document.call("RereadPage", 2)
    assert document.text(2) == "page 2"


def test_a_failed_rereading_keeps_the_earlier_reading(api, script):
    document = api.add(1)
    script.faults[1] = [RuntimeError()] * 3
    document.call("RereadPage", 1)
    assert (document.text(1), document.states()) == ("page 1", ["transcribed"])


def test_outages_use_no_attempt(api, script):
    script.faults[1] = [RuntimeError(), Postponed(0), Postponed(0), Unavailable("Down."), RuntimeError()]
    assert api.add(1).states() == ["transcribed"]


def test_a_slow_page_keeps_its_lease(api, script, monkeypatch):
    lease_seconds = 4
    # A property, so that it holds for the workers that already run.
    monkeypatch.setattr(Worker, "lease_seconds", property(lambda _: lease_seconds), raising=False)
    script.held.add(1)
    document = api.start(1)
    eventually(lambda: script.started)
    time.sleep(lease_seconds + 1.5)
    script.held.clear()
    assert (document.text(1), script.started) == ("page 1", [1])


def test_a_result_counts_only_while_its_claim_stands(api, deployment, script):
    script.held.add(1)
    document = api.start(1)
    eventually(lambda: script.started)
    taken = update(Task).filter_by(document_id=document.id, kind="step")
    deployment.execute(taken.values(claim="a worker that then died", due_at=time.time() + 1))
    script.held.clear()
    assert (document.text(1), script.started) == ("page 1", [1, 1])
    assert len(deployment.rows(select(Reading).filter_by(page_id=document.pages()[0].id))) == 1


def test_a_page_that_keeps_killing_its_worker_fails(api, deployment, script):
    script.held.add(1)
    document = api.start(1)
    eventually(lambda: script.started)
    last_try = update(Task).filter_by(document_id=document.id, kind="step")
    deployment.execute(last_try.values(claim="dead", attempts=3, due_at=0))
    document.settle()
    assert "died 3 times" in document.pages()[0].failure


def test_awaited_pages_come_first_and_then_documents_take_turns(api, deployment, script):
    first, second = api.add(12), api.add(12)
    script.held.update(range(1, SLOTS + 1))
    blocker = api.start(SLOTS)
    eventually(lambda: blocker.states() == ["transcribing"] * SLOTS)
    first.call("TranscribeRest")
    second.call("TranscribeRest")
    second.call("GetPage", 11)

    claims = [deployment.run(claim_tasks(deployment.store, "transcribe", 60))[0] for _ in range(5)]
    order = [(claim.document.id, claim.page.number) for claim in claims]
    assert order == [(second.id, 11), (first.id, 6), (second.id, 6), (first.id, 7), (second.id, 7)]


def test_work_goes_on_when_no_message_comes(api, deployment, monkeypatch):
    async def lose(self, queue):
        pass

    monkeypatch.setattr(type(deployment.store.waker), "wake", lose)
    assert api.add(2).states() == ["transcribed"] * 2


def test_a_message_wakes_a_waiting_worker(deployment):
    waker = deployment.store.waker

    async def wake_then_wait():
        await waker.wake("test")
        await waker.wait("test", 600)  # `run` gives up long before
        return "woken"

    assert deployment.run(wake_then_wait()) == "woken"


def test_the_stream_refuses_a_message_over_1_kb(large):
    with pytest.raises(nats.js.errors.APIError, match="size"):
        large.run(large.store.waker.jetstream.publish("inkloop.wake.test", b"x" * 1025))


@pytest.mark.parametrize(("stop_seconds", "tasks_left"), [(0, [(None, 0)]), (30, [])])
def test_a_stopping_worker_finishes_its_page_or_hands_it_back(tmp_path, stop_seconds, tasks_left):
    script, config = SCRIPTS["default"], Config(**deployments.settings(stop_seconds=stop_seconds))
    script.held.add(1)
    with in_background(deployments.one_process(tmp_path, config)) as deployment:
        document = Api(deployment.server).start(1)
        eventually(lambda: document.states() == ["transcribing"] and not document.get().splitting)
        if stop_seconds:
            threading.Timer(1, script.held.clear).start()
    script.held.clear()
    with closing(sqlite3.connect(tmp_path / "inkloop.db")) as records:
        assert records.execute("SELECT claim, attempts FROM tasks").fetchall() == tasks_left
        assert records.execute("SELECT count(*) FROM readings").fetchone() == (1 - len(tasks_left),)


def test_an_outage_is_explained_while_it_lasts(api, script):
    script.faults[1] = [Unavailable("The scanner's share is away.")] * 100
    document = api.start(1)
    assert eventually(lambda: document.get().reason).startswith("The scanner's share is away.")
    script.faults.clear()
    assert document.settle().reason == ""


def test_a_lease_is_renewed_while_its_document_is_locked(large, workspace, script):
    Api(large.server).call("CreateWorkspace", name=workspace)
    script.held.add(1)
    document = Api(replace(large.server, workspace=workspace)).start(1)
    eventually(lambda: script.started and not document.get().splitting)
    lease = select(Task.due_at).filter_by(document_id=document.id)

    async def renewed_under_the_lock():
        async with documents.change(large.store, document.id, None) as change:
            first = await change.session.scalar(lease)
            while await change.session.scalar(lease) == first:
                await asyncio.sleep(0.05)
        return True

    assert large.run(renewed_under_the_lock())


def test_a_failed_refit_keeps_the_last_hand_and_says_so_unless_text_was_taken_back(api, script):
    document = api.add(3)
    document.confirm(1, "first")
    assert document.text(3) == "page 3\nfirst"
    script.faults["refit"] = [BadInput("It ran out of ink.")]
    document.confirm(2, "second")
    assert document.text(3) == "page 3\nfirst"
    assert "It ran out of ink." in document.get().learning_failure
    script.faults["refit"] = [BadInput("It ran out of ink.")]
    document.call("UndoPage", 1)
    assert document.text(3) == "page 3"
    document.confirm(1, "again")
    assert (document.text(3), document.get().learning_failure) == ("page 3\nagain\nsecond", "")
