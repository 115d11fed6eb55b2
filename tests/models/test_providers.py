"""The real client libraries, against each provider's wire format."""

import asyncio
import io
import ssl

import pytest
import trustme

from inkloop.config import Config
from inkloop.core.errors import BadInput, NotFound
from inkloop.engines import listing
from tests import providers, scans
from tests.api import eventually
from tests.processes import Shell
from tests.providers import KEY, Says

pytestmark = pytest.mark.parametrize("deployment", ["small"], indirect=True)
each_provider = pytest.mark.parametrize("engine", ["anthropic", "openai", "gemini"])


def outcomes(document):
    return [charge.outcome for charge in document.charges()]


@pytest.mark.parametrize(
    ("engine", "usd", "size"),
    [
        ("anthropic", 0.0045, (948, 1264)),
        ("openai", 0.00225, (1369, 1825)),
        ("gemini", 0.00055, (1936, 2581)),
        ("lab", 0.0045, (1176, 1568)),
    ],
)
def test_a_page_is_sent_at_the_size_that_suits_and_charged_at_the_price(api, provider, engine, usd, size):
    scans.picture(1).resize((3000, 4000)).save(scan := io.BytesIO(), "JPEG")
    provider.script = [Says("Waſſer <unclear>und Brot</unclear>\n<illegible/> <lost/>")]
    document = api.add({"1.jpg": scan.getvalue()}, engine=engine)

    page = document.call("GetPage", 1)
    assert (page.text, page.reading.engine) == ("Waſſer und Brot\n[illegible] [lost]", engine)
    assert [word.doubtful for word in page.reading.lines[0].words] == [False, True, True]
    ((image,),) = (request.images for request in provider.requests)
    assert (image.format, image.size) == ("JPEG", size)
    usage = document.call("GetUsage")
    assert (usage.spent_usd, usage.calls, usage.input_tokens, usage.output_tokens) == (usd, 1, 1000, 100)


def test_each_provider_gets_its_own_options(api, provider, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "not for the lab")
    api.call("ApplyPreset", yaml="name: short\nglossary: [Ivanenko]\nsettings: {reply_tokens: 500}")
    for engine in ("anthropic", "openai", "gemini", "free", "lab"):
        api.add(1, engine=engine, preset="short")
    anthropic, openai, gemini, free, lab = provider.requests
    glossary, *_ = anthropic.body["messages"][0]["content"]
    assert ("Ivanenko" in glossary["text"], "cache_control" in glossary, anthropic.body["max_tokens"]) == (
        True,
        True,
        500,
    )
    assert "cache_control" in anthropic.body["system"][0]
    assert openai.body["messages"][1]["content"][-2]["image_url"]["detail"] == "high"
    assert openai.body["max_completion_tokens"] == gemini.body["generationConfig"]["maxOutputTokens"] == 500
    assert (lab.body["max_tokens"], lab.body["top_k"]) == (500, 1)
    assert "not for the lab" not in str(free.headers)


@each_provider
def test_truncation_and_refusal_are_recognised_and_charged(api, provider, engine):
    provider.script = [Says("cut o", "length"), Says("", "refusal")]
    document = api.add(1, engine=engine)
    assert (outcomes(document), document.states()) == (["truncated", "refused"], ["failed"])
    assert all(charge.usd > 0 for charge in document.charges())


@each_provider
def test_rate_limits_and_overload_cost_nothing_and_use_no_attempt(api, provider, engine):
    provider.script = [Says(error=error, retry_after=1) for error in ("rate", "overloaded", "rate")]
    document = api.add(1, engine=engine)
    assert outcomes(document) == ["rate_limited", "down", "rate_limited", "read"]
    assert [charge.usd > 0 for charge in document.charges()] == [False, False, False, True]


@each_provider
def test_a_wrong_key_stops_the_document_and_fails_no_page(api, provider, engine):
    stopped = api.add(3, engine=f"{engine}-wrong-key").get()
    assert (stopped.state, stopped.counts["failed"], stopped.spent_usd) == ("paused", 0, 0)
    assert "refuses its key" in stopped.reason
    assert KEY not in stopped.reason


@each_provider
def test_an_exhausted_quota_stops_the_document_until_it_is_resumed(api, provider, engine):
    provider.script = [Says(error="quota")]
    document = api.add(1, engine=engine)
    assert "quota" in document.get().reason
    assert not document.call("ResumeDocument").reason
    assert document.text(1) == "a reply"


@each_provider
def test_a_rejected_request_fails_its_page_at_once(api, provider, engine):
    provider.script = [Says(error="request")]
    document = api.add(1, engine=engine)
    assert outcomes(document) == ["rejected"]
    assert "Could not process image" in document.pages()[0].failure


def test_an_engine_that_is_off_holds_its_work_and_resumes_by_itself(api, provider):
    document = api.start(2, engine="off")
    eventually(lambda: "down" in document.get().reason and len(document.charges()) >= 2)
    with providers.provider(provider.idle_port):
        assert document.settle().counts["transcribed"] == 2


def test_a_page_that_alone_breaks_the_server_fails_in_the_end(api, provider, script):
    def answer(request):
        script.held.clear()  # so that page 1 is the first to be asked for
        return Says(error="server" if "page 1" in request.text else "", retry_after=0.1)

    provider.otherwise = answer
    script.held.add(2)
    document = api.add(2, engine="lab")
    assert document.states() == ["failed", "transcribed"]


def test_a_time_out_is_charged_at_its_worst_case_as_an_estimate(api, provider):
    api.add(1, engine="impatient")  # so that it has answered before
    provider.open.clear()
    document = api.start({"other.jpg": scans.encoded(7)}, engine="impatient")
    eventually(lambda: "timed_out" in outcomes(document))
    provider.open.set()
    document.settle()
    unknown, known = document.charges()
    assert (unknown.outcome, unknown.estimated, known.estimated) == ("timed_out", True, False)
    assert document.call("GetUsage").estimated_usd == unknown.usd > 8000 * 15e-6


def test_a_reply_without_usage_is_charged_at_its_worst_case(api, provider):
    provider.script = [Says(usage=None)]
    (charge,) = api.add(1, engine="by-output").charges()
    assert (charge.usd, charge.estimated) == (0.08, True)


@pytest.mark.parametrize(
    ("engine", "error"), [("unpriced", BadInput), ("openai:not-a-model", BadInput), ("nobody:model", NotFound)]
)
def test_an_engine_without_a_price_is_refused(api, engine, error):
    with pytest.raises(error):
        api.call("CreateDocument", title="A", engine=engine)


def test_engines_are_listed_and_checked_without_a_paid_call(api, provider):
    found = {engine.name: engine for engine in api.call("ListEngines", check=True).engines}
    assert [found[name].problem for name in ("local", "anthropic", "openai", "gemini", "lab")] == [""] * 5
    assert {found[f"{name}-wrong-key"].problem for name in ("anthropic", "openai", "gemini")} == {"The key is refused."}
    assert (found["off"].problem, found["anthropic"].output_usd) == ("It does not answer.", 15)
    assert "price" in found["unpriced"].problem
    assert provider.requests == []


@pytest.mark.slow
def test_a_key_and_an_engines_name_are_all_the_set_up(deployment, provider, tmp_path):
    (tmp_path / "1.jpg").write_bytes(scans.encoded(1))
    words = "transcribe", tmp_path / "1.jpg", "-o", tmp_path / "out.txt", "--engine", "anthropic:claude-sonnet-4-5"
    with Shell(ANTHROPIC_BASE_URL=provider.url, ANTHROPIC_API_KEY="") as shell:
        assert "Set ANTHROPIC_API_KEY" in shell.attempt(*words).stderr
        shell.run(*words, ANTHROPIC_API_KEY=KEY)
    assert "a reply" in (tmp_path / "out.txt").read_text()


def test_a_private_ca_is_trusted_only_where_it_is_configured(deployment, tmp_path):
    authority, tls = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("127.0.0.1").configure_cert(tls)
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    with providers.provider(tls=tls) as server:
        plain = {"provider": "openai-compatible", "model": "lab-model", "url": f"{server.url}/lab/v1"}
        plain["usd_per_million_tokens"] = 0
        config = Config(engines={"plain": plain, "private": plain | {"ca_file": tmp_path / "ca.pem"}})
        checked = [asyncio.run(listing.describe(config, name, check=True)).problem for name in ("plain", "private")]
    assert checked == ["It does not answer.", ""]
