import json

import pytest

from inkloop.core.errors import BadInput
from inkloop.core.layout import Line
from inkloop.rpc.messages import to_json
from tests import scans
from tests.providers import Says

pytestmark = pytest.mark.parametrize("deployment", ["small"], indirect=True)

EARLIER = "On the first of May the wind stood in the north, and no boat left the harbour."
BAD = {
    "truncated": Says("cut o", "length"),
    "looping": Says("The start. " + "and the same again " * 30),
    "empty": Says(" \n"),
    "repeated": Says(EARLIER),
}
RECORD = {"event": "baptism", "name": "Oksana Ivanenko", "witnesses": ["Petro"]}


def outcomes(document):
    return [charge.outcome for charge in document.charges() if charge.usd > 0]


def with_records(records, text="a reply"):
    return Says(json.dumps({"text": text, "records": records}))


def records_of(page):
    return to_json(page)["records"]


def second_page(api, provider, *script, **fields):
    document = api.draft({"scan.pdf": scans.pdf(2)}, engine="lab", **fields)
    document.call("PauseDocument")
    document.call("StartIngest")
    document.settle()
    document.confirm(1, EARLIER)
    provider.script = list(script)
    document.call("ResumeDocument")
    document.settle()
    return document


@pytest.mark.parametrize("fault", BAD)
def test_a_bad_reply_gets_one_more_try_and_is_never_shown(api, provider, script, fault):
    script.lines[2] = [Line(text="what the second page says")]
    document = second_page(api, provider, BAD[fault], BAD[fault])
    page = document.pages()[1]
    assert (page.state, page.text, outcomes(document)) == ("failed", "", [fault, fault])
    assert fault in page.failure

    provider.script = [BAD[fault], Says("good")]
    assert document.call("RereadPages", failed=True).queued == 1
    assert document.text(2) == "good"
    assert provider.requests[-1].body != provider.requests[-2].body


@pytest.mark.parametrize("refusal", [Says(finish="refusal"), Says("I'm sorry, but I can't help with that.")])
def test_a_refusal_goes_to_the_fallback_and_is_not_retried(api, provider, refusal):
    steps = "{draft: {engine: local}, read: {draft: draft}, other: {engine: gemini, draft: draft, fallback_for: read}}"
    api.call("ApplyPreset", yaml=f"name: two\nsteps: {steps}")
    provider.otherwise = lambda request: refusal if "page 1" in request.text and request.wire == "openai" else Says()
    document = api.add(2, engine="lab", preset="two")
    assert [page.reading.engine for page in document.pages()] == ["gemini", "lab"]
    assert sorted(outcomes(document)) == ["read", "read", "refused"]


def test_text_where_the_local_engine_sees_none_is_shown_only_on_request_and_with_a_warning(api, provider, script):
    script.lines[1] = []
    document = api.add(1, engine="lab")
    assert (document.states(), document.text(1), outcomes(document)) == (["blank"], "", ["invented"])
    document.call("RereadPage", 1)
    assert "sees no writing" in document.call("GetPage", 1, wait=True).reading.warning


def test_a_page_that_the_draft_finds_blank_is_not_sent(api, provider, script):
    script.lines[1] = None
    assert (api.add(1, engine="lab").states(), provider.requests) == (["blank"], [])


def test_a_model_may_answer_blank(api, provider):
    provider.script = [Says("<blank/>")]
    assert api.add(1, engine="lab", preset="ledger").states() == ["blank"]


def test_a_failed_draft_does_not_stop_the_reading(api, provider, script):
    script.faults[1] = [BadInput("No draft.")]
    assert api.add(1, engine="lab").text(1) == "a reply"


def test_invalid_records_get_one_repair_request(api, provider):
    provider.script = [with_records([{"event": "party"}]), with_records([RECORD | {"age": None}])]
    document = api.add(1, engine="lab", preset="parish-register")
    assert (records_of(document.pages()[0]), outcomes(document)) == ([RECORD], ["invalid", "read"])
    *_, earlier, repair = provider.requests[1].body["messages"]
    assert "party" in earlier["content"]
    assert "$.event" in repair["content"]

    provider.script = [Says("not JSON"), Says("still not")]
    assert "not JSON" in api.add(1, engine="lab", preset="ledger").pages()[0].failure


def test_records_teach_and_count_as_verified_only_when_a_person_confirmed_them(api, provider):
    def words():
        return {word.word for word in document.call("ListWords").words}

    provider.otherwise = lambda request: with_records([RECORD])
    document = api.add(1, engine="lab", preset="parish-register")
    page = document.confirm(1, "a reply")
    assert (page.records_verified, words()) == (False, {"reply"})
    page = document.call("ConfirmPage", 1, reading_id=page.reading.id)
    assert (page.state, page.records_verified) == ("confirmed", True)
    assert {"Oksana Ivanenko", "Ivanenko", "Petro"} < words()

    with pytest.raises(BadInput, match="schema"):
        document.confirm(1, "a reply", records=[{"name": "no event"}])
    assert document.confirm(1, "a reply", records=[]).state == "corrected"
    assert json.loads(document.export("json"))["pages"][0]["records"] == []
    assert words() == {"reply"}
