import time

from sqlalchemy import select, update

from inkloop.store.tables import Cursor, Document, Reading
from tests.api import eventually


def demand(api):
    return api.call("GetDemand").slots


def test_a_pinned_window_takes_effect_at_once(api):
    document = api.add(9)
    assert document.call("SetPace", window=7).pace.window == 7
    assert document.settle().counts["transcribed"] == 7


def test_the_window_follows_a_quick_verifier(api):
    document = api.add(20)
    document.call("SetPace", read_seconds=30)
    for number in range(1, 8):
        document.confirm(number, "text", seconds=5)
    settled = document.settle()
    assert (settled.pace.verify_seconds, settled.pace.concurrency, settled.pace.window) == (5, 6, 9)
    assert settled.counts["transcribed"] == 9


def test_measurements_leave_out_waiting_breaks_and_repeated_readings(api, deployment):
    def measured(column):
        return deployment.rows(select(column).filter_by(id=document.id))[0]

    document = api.add(3)
    time.sleep(1.5)  # which is no part of the verifier's time
    arrived = time.time()
    document.confirm(1, document.text(1))
    at_the_page = time.time() - arrived
    document.confirm(2, "typed without looking")
    page = document.call("GetPage", 3, wait=True)
    deployment.execute(update(Reading).filter_by(page_id=page.id).values(seen_at=time.time() - 1000))
    deployment.execute(update(Cursor).filter_by(document_id=document.id).values(arrived_at=time.time() - 1000))
    document.confirm(3, "after lunch")
    (seconds,) = measured(Document.verify_times)
    assert seconds <= at_the_page + 0.1  # it is rounded
    assert len(measured(Document.read_times)) == 3


def test_demand_follows_verifiers_and_work(api, deployment, script):
    document = api.add(30)
    others = demand(api)
    document.call("SetPace", read_seconds=30, verify_seconds=9, max_concurrency=10)
    assert demand(api) - others == 4
    for name, slots in (("first", 4), ("second", 8), ("third", 10)):
        document.seen_by(api.member(name)).call("OpenPage")
        assert demand(api) - others == slots

    document.settle()
    deployment.execute(update(Cursor).filter_by(document_id=document.id).values(active_at=0))
    deployment.execute(update(Document).filter_by(id=document.id).values(warm_until=0))
    assert demand(api) - others == 0
    script.held.update(range(31))
    document.call("TranscribeRest")
    assert demand(api) - others == 10
    document.call("PauseDocument")
    assert demand(api) - others == 0
    script.held.clear()
    document.call("ResumeDocument")
    document.call("SetPace")
    document.settle()
    assert demand(api) - others == 0  # nothing is left to keep workers warm for


def test_no_more_readings_run_than_the_maximum(api, script):
    document = api.add(12)
    document.call("SetPace", max_concurrency=2)
    script.held.update(range(13))
    document.call("TranscribeRest")
    eventually(lambda: document.get().counts["transcribing"] == 2)
    time.sleep(1.2)
    assert document.get().counts["transcribing"] == 2
