import csv
import io
import json

import pytest
from sqlalchemy import update

from inkloop.core.errors import BadInput
from inkloop.core.layout import Line, Word
from inkloop.core.presets import preset_file
from inkloop.rpc.messages import to_records
from inkloop.store.tables import PresetVersion
from tests.api import eventually
from tests.providers import Says

RECORDS = """
name: records
record_schema: {properties: {date: {type: string, format: date}, sum: {type: string, format: number}}}
steps:
  read: {engine: local}
  verify: {uses: verify}
  rows: {uses: extract, engine: lab, for_each: lines}
  all: {uses: join}
  repair: {uses: repair-numbers}
  normalise: {uses: normalise}
  weekday: {uses: enrich, engine: lab, with: {fields: {weekday: The day of the week}}}
  clean: {uses: clean-up}
"""


def states(document, page=1):
    return {it.step.name: it.state for it in document.call("GetRun", page).steps}


def test_every_shipped_preset_reads_a_page(api, provider, ocr):
    records = json.dumps({"text": "a reply", "records": []})
    provider.otherwise = lambda request: Says(records) if "JSON Schema" in request.text else Says()
    documents = {name: api.start(1, preset=name, engine="lab") for name in preset_file.built_in()}
    others = {"local-only": "page 1", "azure": "Anno 1742", "mistral": "Anno 1742"}
    assert {name: it.text(1) for name, it in documents.items()} == dict.fromkeys(documents, "a reply") | others
    assert {"model-with-draft", "local-first", "two-models", *others} <= documents.keys()


def test_local_first_pays_only_for_doubtful_pages_and_keeps_its_reading_if_that_fails(api, provider, script):
    script.lines[1] = [Line(text="sure", words=[Word(text="sure", confidence=0.97)])]
    script.lines[2] = [Line(text="no confidence given")]
    provider.otherwise = lambda request: Says(finish="refusal") if "page 3" in request.text else Says()
    document = api.add(3, preset="local-first", engine="lab")
    pages = document.pages()
    assert [(it.text, it.reading.engine) for it in pages] == [
        ("sure", "local"),
        ("a reply", "lab"),
        ("page 3", "local"),
    ]
    assert (len(provider.requests), states(document)["escalate"]) == (2, "skipped")
    assert pages[2].reading.warning.startswith("Step escalate failed: The model refused")


def test_a_page_on_which_two_models_differ_is_marked_and_comes_first(api, provider):
    differs = lambda request: request.wire == "gemini" and "page 3" in request.text  # noqa: E731
    provider.otherwise = lambda request: Says("a repay" if differs(request) else "a reply")
    document = api.add(3, preset="two-models", engine="lab")
    first = document.call("OpenPage")
    assert (first.number, first.text, first.first_in_review) == (3, "a reply", True)
    assert [(word.text, word.alternatives[0]) for word in first.reading.lines[0].words if word.doubtful] == [
        ("reply", "repay")
    ]
    document.confirm(3, "a reply")
    assert document.call("OpenPage").number == 1


def test_steps_after_verification_run_again_after_a_correction_and_leave_the_text_alone(api, provider):
    def answer(request):
        if "weekday" in request.text:
            return Says(json.dumps({"records": [{"weekday": "Monday", "sum": "0"}] * request.text.count('"date"')}))
        date, _, amount = request.text.rpartition("<text>\n")[2].partition("\n")[0].partition(": ")
        return Says(json.dumps({"records": [{"date": date, "sum": amount}]}))

    provider.otherwise = answer
    api.call("ApplyPreset", yaml=RECORDS)
    document = api.add(1, preset="records")
    assert (states(document)["verify"], provider.requests) == ("waiting", [])
    for amount, value in (("1O5", 105), ("7,5", 7.5)):
        document.confirm(1, text := f"22 janvier 1742: {amount}\n1/2/1742: 3")
        document.settle()
        page = document.call("GetPage", 1)
        assert (page.text, page.clean_text, page.records_verified) == (text, text.replace("\n", " "), False)
        assert to_records(page.records)[0] == {"date": "22 janvier 1742", "sum": amount}
        assert to_records(page.derived_records) == [
            {"date": "1742-01-22", "sum": value, "weekday": "Monday"},
            {"date": "1/2/1742", "sum": 3, "weekday": "Monday"},
        ]
    assert set(states(document).values()) == {"done"}
    assert len(provider.requests) == 5  # the line that did not change came from the cache
    row = next(csv.DictReader(io.StringIO(document.export("csv").decode("utf-8-sig"))))
    assert (row["date"], row["derived.date"], row["derived.weekday"]) == ("22 janvier 1742", "1742-01-22", "Monday")

    document.call("PauseDocument")
    assert not document.call("UndoPage", 1).HasField("derived_records")
    assert document.get().following_up


def test_a_child_is_pinned_and_a_run_ends_under_the_version_that_it_began_with(api, script, deployment):
    parent = "name: parent\nsteps: {read: {}, tidy: {uses: preset, with: {name: tidy}}}"
    child = "name: tidy\nsteps: {clean: {uses: clean-up, with: {reflow: %s}}}"
    api.call("ApplyPreset", yaml=child % "true")
    first = api.call("ApplyPreset", yaml=parent)
    with pytest.raises(BadInput, match="no read step"):
        api.draft({}, preset="tidy")
    script.lines[1] = [Line(text="one"), Line(text="two")]
    script.held.add(1)
    document = api.start(1, preset="parent")
    eventually(lambda: script.started)

    newer_child = api.call("ApplyPreset", yaml=child % "false")
    second = api.call("ApplyPreset", yaml=parent)
    assert (document.get().preset_version, document.call("SetPreset").preset_version) == (1, 2)
    document.call("PauseDocument")
    script.held.clear()
    eventually(lambda: states(document)["read"] == "done")
    assert (document.call("GetRun", 1).preset_hash, states(document)["tidy/clean"]) == (first.hash, "queued")
    document.call("ResumeDocument")
    page = document.call("GetPage", 1, wait=True)  # stale, so read again
    assert (page.clean_text, page.reading.preset_hash) == ("one\ntwo", second.hash)

    assert not api.call("CheckPresets").faults
    deployment.execute(
        update(PresetVersion).filter_by(hash=newer_child.hash, workspace=api.server.workspace).values(canonical="{}")
    )
    assert [fault.partition(",")[0] for fault in api.call("CheckPresets").faults] == [
        "parent version 2",
        "tidy version 2",
    ]


@pytest.mark.parametrize("deployment", ["small"], indirect=True)
def test_a_step_has_its_own_time_out_and_retries_and_then_its_fallback(api, provider, script):
    steps = "{a: {engine: local, retries: 1, timeout_seconds: 1.5}, b: {fallback_for: a},"
    steps += " c: {uses: spell-check, needs: a, with: {languages: [en]}}}"
    api.call("ApplyPreset", yaml=f"name: hurried\nsteps: {steps}")
    script.held.add(1)
    provider.script = [Says("yesterdag")]
    document = api.add(1, preset="hurried", engine="lab")
    assert document.call("GetPage", 1).reading.lines[0].words[0].alternatives[0] == "yesterday"
    assert (states(document), len(script.started)) == ({"a": "failed", "b": "done", "c": "done"}, 2)
    assert "1.5 seconds" in document.call("GetRun", 1).steps[0].reason


@pytest.mark.parametrize("deployment", ["small"], indirect=True)
def test_what_the_server_lacks_is_named_with_its_line(api):
    for step, fault in (
        ("engine: other", "line 5: .*no engine 'other'"),
        ("uses: extract\n    engine: azure", "line 6: .*needs a language model"),
        ("uses: preset\n    with: {name: other}", "line 6: .*no preset 'other'"),
    ):
        with pytest.raises(BadInput, match=fault):
            api.call("ApplyPreset", yaml=f"name: a\ncolumns: [x]\nsteps:\n  read:\n    {step}", dry_run=True)


def test_a_model_reads_named_columns_as_rows_of_the_text(api, provider):
    provider.otherwise = lambda request: Says("Burials\n3 May\t<unclear>Anne</unclear> Roux\n4 May\t")
    api.call("ApplyPreset", yaml="name: burials\ncolumns: [day, name]\nsteps: {read: {engine: lab}}")
    document = api.add(1, preset="burials")
    page = document.call("GetPage", 1, wait=True)
    assert 'Its columns are: ["day", "name"]' in document.call("GetPrompt", 1).text
    assert [[word.doubtful for word in line.words] for line in page.reading.lines if line.column] == [[True, False]]
    page = document.confirm(1, page.text.replace("Anne", "Anna"))
    assert to_records(page.records) == [{"day": "3 May", "name": "Anna Roux"}, {"day": "4 May"}]
