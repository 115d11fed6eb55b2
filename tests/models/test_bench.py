import json
import re

import pytest

from inkloop.core.errors import NotFound
from tests import scans
from tests.providers import Says

READING = "name: mine\nrecord_schema: {properties: {name: {type: string}}}\nsteps:\n  read: {engine: lab}\n"


@pytest.fixture
def deployment(small):
    return small


@pytest.mark.slow
def test_a_benchmark_scores_replays_and_finds_a_regression(api, api_shell, provider, tmp_path):
    def answer(request):
        """It reads right only once it is shown the page before."""
        shown = [int(number) for number in re.findall(r"<b>truth (\d)", request.text.replace("&lt;", "<"))]
        text = f"<b>truth {max(shown) + 1}" if shown else "<b>troth 0"
        return Says(json.dumps({"text": text, "records": [{"name": "A" if shown else "B"}]}))

    provider.otherwise = answer
    for number in range(1, 6):
        (tmp_path / f"{number}.jpg").write_bytes(scans.encoded(number))
        (tmp_path / f"{number}.txt").write_text(f"<b>truth {number}\n")
        (tmp_path / f"{number}.json").write_text('[{"name": "A"}]')
    (preset := tmp_path / "mine.yaml").write_text(READING)

    first = api_shell.json("bench", tmp_path, "--preset", preset, "--html", tmp_path / "report.html")
    scores = [
        (run["learning"], *(run["score"][it] for it in ("cer", "wer", "field_f1", "usd"))) for run in first["runs"]
    ]
    assert scores == [(True, 0, 0, 1, 0.0225), (False, 0.2, 1, 0, 0.0225)]
    assert (first["cer"], [page["counts"] for page in first["runs"][0]["pages"]]) == (0, [False] * 3 + [True] * 2)
    assert "<del>&lt;b&gt;troth 0</del> <ins>&lt;b&gt;truth 4</ins>" in (tmp_path / "report.html").read_text()
    assert not api.call("ListDocuments").documents
    assert not api.call("Search", query="truth").hits

    preset.write_text(READING + "  clean: {uses: clean-up}\n")
    second = api_shell.json("bench", tmp_path, "--preset", preset, "--replay", first["id"], "--baseline", first["id"])
    assert (second["usd"], len(provider.requests), second["runs"][0]["preset_version"]) == (0, 10, 2)
    signed_in = {"authorization": f"Bearer {api.server.token}", "inkloop-workspace": api.server.workspace}
    assert "<polyline" in api.http("GET", f"/benchmarks/{second['id']}/report", headers=signed_in).text

    worse = api_shell.attempt("bench", tmp_path, "--learning", "on", "--baseline", first["id"])
    assert (worse.returncode, "CER of plain-text, learning on, is worse" in worse.stderr) == (7, True)
    (tmp_path / "5.txt").write_text("another truth")
    assert "another truth" in api_shell.refusal("bench", tmp_path, "--baseline", first["id"])


def test_a_benchmark_of_a_document_sees_no_truth_early_and_goes_with_it(api, api_shell):
    document = api.add(3)
    for number in (1, 3):
        document.confirm(number, f"truth {number}")
    made = api_shell.json("bench", document.id, "--learning", "on")
    assert [(it["text"], it["truth"]) for it in made["runs"][0]["pages"]] == [
        ("page 1", "truth 1"),
        ("page 2\ntruth 1", "truth 3"),
    ]
    assert made["id"] in api_shell.run("benchmarks", "list")
    document.call("DeleteDocument", forever=True)
    with pytest.raises(NotFound):
        api.call("GetBenchmark", benchmark_id=made["id"])
