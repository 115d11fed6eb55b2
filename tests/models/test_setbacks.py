"""Engines that fail for one page, or for all."""

import pytest
from sqlalchemy import select

from inkloop.engines import setbacks
from inkloop.store.tables import EngineState
from inkloop.tasks import engine_holds
from tests import scans
from tests.api import eventually
from tests.processes import Shell
from tests.providers import Says


@pytest.fixture(autouse=True)
def short_waits(monkeypatch):
    monkeypatch.setattr(setbacks, "WAIT_SECONDS", 0.05)
    monkeypatch.setattr(engine_holds, "FIRST_HOLD_SECONDS", 0.2)  # it doubles with each round of failures


@pytest.mark.parametrize(("error", "tries"), [("gateway", 3), ("html", 3), ("server", 10), ("overloaded", 10)])
def test_a_bad_last_page_holds_nobody_and_fails_after_a_few_tries(api, deployment, provider, script, error, tries):
    script.held.add(2)
    document = api.start(2, engine="lab")
    eventually(lambda: document.states()[:1] == ["transcribed"])
    provider.otherwise = lambda request: Says(error=error)
    script.held.clear()
    document.settle()
    assert (document.states(), len(document.charges())) == (["transcribed", "failed"], 1 + tries)
    assert not any(deployment.rows(select(EngineState.held_until).filter_by(name="lab")))


def test_an_engine_that_fails_for_every_page_pauses_the_document_and_fails_no_page(api, provider):
    document = api.add(2, engine="lab")
    provider.otherwise = lambda request: Says(error="gateway")
    provider.open.clear()  # or the first page could use all its tries before the second is asked for
    for number in (1, 2):
        document.call("RereadPage", number)
    eventually(lambda: provider.at_once == 2)
    provider.open.set()
    assert "It fails for every page" in eventually(lambda: (it := document.get()).state == "paused" and it.reason)
    assert len(document.charges()) <= 2 + 2 * setbacks.MOST_BILLED_TRIES
    assert not any(page.failure for page in document.pages())


def test_the_servers_own_words_show_after_the_first_failure(api, provider, monkeypatch):
    monkeypatch.setattr(setbacks, "WAIT_SECONDS", 600)
    provider.otherwise = lambda request: Says(error="no vision")
    document = api.start(1, engine="blind")
    assert "provide the mmproj" in eventually(lambda: document.get().reason)
    assert document.get().busy


def test_an_engine_that_has_never_answered_pauses_the_document(api, provider):
    provider.open.clear()
    document = api.add(1, engine="hanging")
    assert (document.get().state, len(document.charges())) == ("paused", 1)
    assert "did not answer in time. It has never answered" in document.get().reason


def test_the_command_ends_with_the_hint_of_a_server_that_cannot_see(stand_in, tmp_path):
    (scan := tmp_path / "scan.jpg").write_bytes(scans.encoded(1))
    stand_in.reset()
    stand_in.otherwise = lambda request: Says(error="no vision")
    engine = f'provider = "openai-compatible"\nmodel = "m"\nurl = "{stand_in.url}/lab/v1"\nusd_per_million_tokens = 0'
    (tmp_path / "config.toml").write_text(f"[engines.blind]\n{engine}")
    (tmp_path / "preset.yaml").write_text("name: alone\nsteps:\n  read: {uses: read}")
    options = "--engine", "blind", "--config", tmp_path / "config.toml", "--preset", tmp_path / "preset.yaml"
    result = Shell().attempt("transcribe", scan, "-o", tmp_path / "out.txt", *options)
    assert result.returncode == 1
    assert "provide the mmproj" in result.stderr.splitlines()[-1]


def test_a_viewer_spends_nothing(api, provider):
    document = api.add(9, engine="lab")
    spent, seen = document.get().spent_usd, document.seen_by(api.member("visitor", "viewer"))
    for wait in (False, True):
        page = seen.call("GetPage", 9, wait=wait)
        assert (page.state, page.settled) == ("pending", True)
    seen.export("txt")
    assert (document.settle().spent_usd, document.states()[8]) == (spent, "pending")
    assert document.text(9) == "a reply"
