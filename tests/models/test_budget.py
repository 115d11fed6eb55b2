import asyncio
import time

import pytest
from sqlalchemy import select, update

from inkloop.core.errors import WrongState
from inkloop.store.tables import CachedReply, EngineState, Page, StepResult, Task
from inkloop.tasks.worker import Worker
from tests import scans
from tests.api import Api, eventually
from tests.providers import Says

WORST_CASE = 0.08  # 8,000 tokens of reply at $10 a million


@pytest.mark.parametrize(("tokens", "calls"), [(8000, 10), (3000, 25)])
def test_32_readings_at_once_stay_within_a_budget_for_ten(api, provider, tokens, calls):
    api.call("ApplyPreset", yaml="name: bare\nsteps: {read: {}}")
    provider.otherwise = lambda request: Says(usage=(500, tokens), delay=0.1)
    document = api.draft({"scan.pdf": scans.pdf(32)}, engine="by-output", preset="bare", budget_usd=10 * WORST_CASE)
    for call in ("PauseDocument", "TranscribeRest", "StartIngest"):
        document.call(call)
    assert document.settle().counts["queued"] == 32
    document.call("ResumeDocument")

    def stopped_within_budget():
        now = document.get()
        assert now.spent_usd <= now.budget_usd
        return not now.busy and now

    stopped = eventually(stopped_within_budget)
    assert (stopped.state, stopped.counts["transcribed"], len(provider.requests)) == ("budget_stop", calls, calls)
    assert sum(round(charge.usd * 1e6) for charge in document.charges()) == round(stopped.spent_usd * 1e6)
    assert stopped.budget_usd - stopped.spent_usd < WORST_CASE
    with pytest.raises(WrongState, match="Raise the budget"):
        document.text(next(page.number for page in document.pages() if page.state == "queued"))

    document.call("SetBudget", budget_usd=10)
    assert (document.settle().counts["transcribed"], len(provider.requests)) == (32, 32)


def test_a_paused_or_deleted_document_starts_no_call(api, deployment, provider, script):
    script.held.update((1, 2))
    paused, deleted = api.start(1, engine="lab"), api.start(1, engine="lab")
    eventually(lambda: len(script.started) == 2)
    paused.call("PauseDocument")
    deleted.call("DeleteDocument")
    script.held.clear()
    paused.settle()
    time.sleep(0.5)
    assert provider.requests == []


def test_a_blank_page_is_not_sent(api, provider):
    assert api.add({"1.jpg": scans.encoded(None)}, engine="lab").states() == ["blank"]
    assert provider.requests == []


def test_an_unchanged_run_is_free_and_a_reread_really_reads(api, deployment, provider):
    first, second = api.add(2, engine="lab"), api.add(2, engine="lab")
    assert (len(provider.requests), second.get().spent_usd, second.call("GetUsage").cache_hits) == (2, 0, 2)
    provider.script = [Says("read again")]
    second.call("RereadPage", 1)
    assert second.text(1) == "read again"

    api.call("ApplyPreset", yaml="name: other\ninstructions: Mind the long s.")
    api.add(1, engine="lab", preset="other")
    api.add(1, engine="openai")
    assert len(provider.requests) == 5
    first.call("DeleteDocument", forever=True)
    assert not deployment.rows(select(CachedReply).filter_by(document_id=first.id))


def test_another_workspace_does_not_share_the_cache(api, deployment, provider):
    api.add(1, engine="lab")
    Api(deployment.server).add(1, engine="lab").call("DeleteDocument")
    assert len(provider.requests) == 2


def test_a_call_whose_claim_is_lost_is_settled_and_not_thrown_away(api, deployment, provider, monkeypatch):
    def noting(self, claim, error):
        if isinstance(error, asyncio.CancelledError):
            cancelled.append(claim.document.id)
        return record(self, claim, error)

    cancelled, record = [], Worker._record
    monkeypatch.setattr(Worker, "_record", noting)
    provider.open.clear()
    document = api.start(1, engine="lab")
    eventually(lambda: provider.requests)
    lost = update(Task).filter_by(document_id=document.id, kind="step")
    deployment.execute(lost.values(claim="another worker", due_at=time.time() + 600))
    eventually(lambda: document.id in cancelled)  # its next renewal finds that out
    provider.open.set()
    eventually(lambda: document.charges()[0].outcome == "read")
    deployment.execute(lost.values(due_at=0))
    assert (document.text(1), len(provider.requests), document.get().spent_usd) == ("a reply", 1, 0.0045)


def test_only_a_free_engine_reads_again_unasked(api, provider):
    for engine, calls in (("lab", 3), ("free", 5)):
        provider.reset()
        api.call("ApplyPreset", yaml=f"name: {engine}")
        document = api.add(3, engine=engine, preset=engine)
        document.confirm(1, "taught")
        document.text(2)
        document.settle()
        assert len(provider.requests) == calls


def test_an_engines_cap_holds_across_documents_and_replicas(api, provider, deployment):
    provider.open.clear()
    api.call("ApplyPreset", yaml="name: other")
    documents = [api.start(5, engine="capped", preset=preset) for preset in ("plain-text", "other")]
    drafted = select(StepResult.page_id).join(Page).where(Page.document_id.in_([it.id for it in documents]))
    eventually(lambda: len(deployment.rows(drafted)) == 10 and provider.at_once >= 3)
    provider.open.set()
    assert [document.settle().counts["transcribed"] for document in documents] == [5, 5]
    assert provider.most_at_once == 3


def test_retry_after_holds_every_replica(api, provider):
    def wait_until_seen(request):
        if not seen:
            provider.open.clear()  # or the reason could come and go between two looks
        return Says()

    provider.script, provider.otherwise, seen = [Says(error="rate", retry_after=3)], wait_until_seen, False
    first = api.start(1, engine="lab")
    eventually(lambda: "pause" in first.get().reason)
    with provider.lock:
        seen = True
        provider.open.set()
    api.add(4, engine="lab")
    limited, *later = provider.requests
    assert min(request.at for request in later) >= limited.at + 3


def test_usage_estimates_what_is_left(api, provider):
    document = api.add(15, engine="lab")
    document.call("PauseDocument")
    document.confirm(1, "a reply", seconds=12)
    usage = document.call("GetUsage")
    assert (usage.usd_to_finish, usage.verify_seconds, usage.verify_seconds_to_finish) == (0.045, 12, 14 * 12)
    assert usage.read_seconds_to_finish > 0 < usage.call_seconds


def test_a_paid_reading_goes_on_when_its_documents_teacher_has_changed(api, deployment, provider):
    teacher = api.add(1)
    deployment.execute(update(EngineState).filter_by(name="capped").values(held_until=time.time() + 600))
    follower = api.start(1, engine="capped", like=teacher.id)
    eventually(lambda: deployment.rows(select(Task).filter_by(document_id=follower.id, engine="capped")))
    eventually(lambda: not follower.get().splitting)
    teacher.confirm(1, "quillwort")
    deployment.execute(update(EngineState).values(held_until=0))
    assert follower.settle().counts["transcribed"] == 1
