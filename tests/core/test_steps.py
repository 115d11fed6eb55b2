"""The runner, and what a preset may say."""

import itertools

import pytest
from hypothesis import given
from hypothesis import strategies as st

from inkloop.core.errors import BadInput
from inkloop.core.presets import preset_file, steps, workflow
from inkloop.core.presets.conditions import Outputs, PageFacts
from inkloop.core.presets.preset import Preset
from inkloop.core.presets.steps import Status

RESULTS = (Status.DONE, Status.BLANK, Status.FAILED)


def planned(written, engine="lab", **children):
    return workflow.plan(preset_file.parse(f"name: a\ncolumns: [x]\nsteps: {written}"), "", engine, children)


def run(plan, outputs=None, **statuses):
    """Each round of steps that were due together, and the end."""
    finished, rounds = {}, []
    while (progress := steps.progress(plan, finished, PageFacts())).due:
        rounds.append({due.key if due.key[1] else due.key[0]: due for due in progress.due})
        finished |= {due.key: (statuses.get(due.key[0], Status.DONE), outputs or Outputs()) for due in progress.due}
    return rounds, progress


@pytest.mark.parametrize("statuses", list(itertools.product(RESULTS, repeat=3)))
def test_fallbacks_run_in_turn_and_later_steps_take_the_one_that_succeeded(statuses):
    plan = planned("{c: {fallback_for: b}, a: {}, b: {fallback_for: a}, d: {uses: clean-up, needs: a}}")
    results = dict(zip("abc", statuses, strict=True))
    rounds, end = run(plan, **results)
    good = next((name for name in "abc" if results[name] != Status.FAILED), None)
    cleaned = results.get(good) == Status.DONE
    assert "".join(name for due in rounds for name in due) == "abc"[: "abc".index(good or "c") + 1] + "d" * cleaned
    assert end.outcome.result == ("d" if cleaned else good or "c", 0)
    assert end.failures == ([] if good else ["c"])
    assert not cleaned or rounds[-1]["d"].inputs == ((good, 0),)


def test_the_local_engine_makes_no_draft_for_itself():
    preset = preset_file.built_in()["letters"]
    assert [list(workflow.plan(preset, "", it, {}).steps) for it in ("local", "lab")] == [["read"], ["draft", "read"]]


def test_a_draft_stands_in_for_a_skipped_reading_but_not_for_a_failed_one():
    plan = planned("{draft: {engine: local}, read: {draft: draft, if: steps.draft.confidence < 0.5}}")
    assert run(plan, Outputs(confidence=0.9))[1].outcome.result == ("draft", 0)
    assert run(plan, read=Status.FAILED)[1].outcome.status == Status.FAILED


def test_a_fan_out_runs_its_items_at_once_and_the_join_gets_their_references():
    plan = planned("{read: {}, rows: {uses: extract, for_each: lines}, all: {uses: join}}")
    rounds, _ = run(plan, Outputs(lines=3))
    assert [list(due) for due in rounds] == [["read"], [("rows", 1), ("rows", 2), ("rows", 3)], ["all"]]
    assert rounds[2]["all"].items == tuple(rounds[1])
    assert "at most 1,000" in run(plan, Outputs(lines=1001), rows=Status.FAILED)[0][1]["rows"].fault


def test_a_child_takes_its_parents_input_and_gives_its_outcome():
    child = planned("{first: {uses: clean-up}, second: {uses: clean-up, if: steps.first.changes > 0}}")
    plan = planned("{read: {}, tidy: {uses: preset, with: {name: b}}, last: {uses: clean-up}}", tidy=child)
    rounds, _ = run(plan)
    assert [(name, due.inputs, due.scope is child) for found in rounds for name, due in found.items()] == [
        ("read", (), False),
        ("tidy/first", (("read", 0),), True),
        ("last", (("tidy/first", 0),), False),
    ]


@st.composite
def graphs(draw):
    written = {"s0": {}}
    for number in range(1, draw(st.integers(1, 7))):
        earlier = draw(st.sampled_from(list(written)))
        written[f"s{number}"] = draw(
            st.sampled_from(
                [
                    {},
                    {"draft": earlier},
                    {"fallback_for": earlier},
                    {"needs": earlier, "if": f"steps.{earlier}.status == 'failed'"},
                    {"uses": "clean-up", "needs": [earlier, "s0"]},
                    {"uses": "clean-up", "fallback_for": earlier},
                ]
            )
        )
    return Preset.model_validate({"name": "a", "steps": dict(draw(st.permutations(list(written.items()))))})


@given(graphs(), st.sampled_from(["lab", "local"]), st.data())
def test_in_any_order_each_step_runs_once_on_finished_inputs_and_the_run_ends(preset, engine, data):
    plan, finished, pending = workflow.plan(preset, "", engine, {}), {}, set()
    while (progress := steps.progress(plan, finished, PageFacts())).due:
        assert pending <= {due.key for due in progress.due}  # what is due stays due
        due = data.draw(st.sampled_from(progress.due))
        assert due.key not in finished
        assert all(finished[key][0] == Status.DONE for key in due.inputs)
        finished[due.key] = (data.draw(st.sampled_from(RESULTS)), Outputs())
        pending = {it.key for it in progress.due} - {due.key}
    assert progress.outcome.result in finished


@given(graphs())
def test_a_preset_that_is_written_out_publishes_the_same(preset):
    assert preset_file.parse(preset_file.written(preset)).canonical() == preset.canonical()
    assert Preset.model_validate_json(preset.canonical()) == preset


@pytest.mark.parametrize(
    ("step", "fault"),
    [
        ("needs: c", "line 5: steps.b: these steps wait for one another: b, c"),
        ("needs: [a, z]", "line 6: steps.b.needs: it names a step z"),
        ("uses: guess", "line 6: steps.b.uses: there is no kind of step 'guess'"),
        ("if: steps.a.confidence < 0.5", "line 6: .* it waits for no step 'a'"),
        ("needs: a\n    if: true || steps.a.confidense < 0.5", "line 7: .* no output 'confidense'"),
        ("needs: a\n    if: steps.a.confidence <", "line 7: .*Syntax error"),
        ("needs: a\n    if: steps.a.confidence", "line 7: .*neither true nor false"),
        ("needs: a\n    if: steps.a.status > 1", "line 7: .*the condition is bad"),
        ("if: true || confidence < 1", "line 6: .*no 'confidence'"),
        ("if: '[1].all(x, x > 0)'", "line 6: .*no loop"),
        ("uses: clean-up\n    with:\n      reflow: often", "line 8: steps.b.with.reflow"),
        ("for_each: [x, y]", "line 7: steps.c: .*Put a join between them"),
        ("engine: ${{ item }}", "line 5: .*needs a list"),
        ("uses: extract", "line 5: .*needs the preset's `record_schema`"),
        ("uses: verify", "line 7: steps.c: a read step cannot come after verification"),
        ("needs: a\n\tdraft: a", "line 7: .*there is a tab here"),
    ],
)
def test_a_fault_is_named_with_its_line(step, fault):
    with pytest.raises(BadInput, match=fault):
        preset_file.parse(f"name: p\nsteps:\n  a:\n    engine: local\n  b:\n    {step}\n  c:\n    needs: b\n")
