import shutil

import numpy as np
import pytest
import torch
from kraken.models import load_models

from inkloop.config import Config
from inkloop.core.errors import BadInput, InkloopError, WrongState
from inkloop.engines.kraken import features, lines
from inkloop.engines.kraken.model import Model
from inkloop.engines.kraken.model_file import model_file
from inkloop.engines.local import api as local_api
from inkloop.engines.local import page
from inkloop.launch import local
from inkloop.launch.background import in_background
from tests import deployments
from tests.api import Api, eventually
from tests.local_engine.typeset import column, draw, error_rate, jpeg, prose

FIRST, SECOND = prose("en", 12, 1), prose("en", 5, 2)


def scan(text):
    return jpeg(draw(column(text), (700, 80 + 42 * len(text))))


@pytest.mark.parametrize("name", ["vgsl", "boxes", "ppocr"])
def test_frames_and_last_layer_give_the_logits_that_kraken_does(name, request):
    file = request.getfixturevalue(name)
    model, theirs = Model(str(file)), load_models(file)[0].eval()
    assert model.takes_boxes == (name == "boxes")
    line, *others = lines.cut(page.find_rows(page.decoded(scan(SECOND))).rows, model)
    assert (len(others), line.height < 50) == (4, True)
    with torch.inference_mode():
        expected = theirs(model.transform(line)[None])[0][0, :, 0].T.numpy()
    columns = [0, *(theirs.codec.c2l[symbol][0] for symbol in model.layer.symbols)]
    assert np.abs(model.layer.logits(model.frames(line)) - expected[:, columns]).max() < 1e-3


@pytest.mark.parametrize("name", ["boxes", "ppocr"])
def test_a_model_that_can_read_nothing_still_leaves_every_line_with_its_outline(name, request):
    seen = features.extract(scan(SECOND), False, str(request.getfixturevalue(name)), name)
    transcript = local_api.decode(seen, None)
    assert [bool(line.polygon) for line in transcript.lines] == [True] * 5
    assert "cannot read" in transcript.warning


@pytest.fixture(scope="module")
def server(vgsl, tmp_path_factory):
    folder = tmp_path_factory.mktemp("kraken")
    (folder / "notes.safetensors").write_text("not a model")
    models = {"mine": vgsl, "broken": folder / "notes.safetensors", "absent": folder / "absent.mlmodel"}
    engines = {name: {"provider": "kraken", "model": str(file)} for name, file in models.items()}
    config = Config(**deployments.settings(engines=engines, local_slots=1))
    with in_background(local.running(folder / "data", config, 0)) as running:
        yield Api(running)


def test_it_reads_for_free_with_doubts_and_outlines_and_learns_from_a_confirmation(server):
    document = server.start({"1.jpg": scan(FIRST), "2.jpg": scan(SECOND)}, engine="mine")
    eventually(lambda: not document.get().busy, 120)
    reading = document.call("GetPage", 2).reading
    assert (reading.engine, error_rate(reading.text, SECOND) < 0.35) == ("mine", True)
    assert all(line.polygon and line.words[0].confidence > 0 for line in reading.lines)
    assert [step.step.engine for step in document.call("GetRun", 2).steps if step.step.uses == "read"] == ["mine"]

    document.confirm(1, "\n".join(FIRST).replace("s", "ſ"))
    assert document.settle().spent_usd == 0
    truth = [line.replace("s", "ſ") for line in SECOND]
    assert error_rate(document.text(2), truth) < 0.7 * error_rate(reading.text, truth)
    assert "ſ" in document.text(2)
    document.call("UndoPage", 1)
    document.settle()
    assert document.text(2) == reading.text
    with pytest.raises(WrongState, match="Only the local engine"):
        document.call("TrainHand")


@pytest.mark.parametrize(("engine", "cause"), [("broken", "not a recognition model"), ("absent", "not a file")])
def test_a_bad_model_fails_its_page_and_says_why(server, engine, cause):
    document = server.start({"1.jpg": scan(SECOND)}, engine=engine)
    eventually(lambda: not document.get().busy, 120)
    assert cause in document.pages()[0].failure


def test_checking_the_engines_finds_a_missing_file(server):
    problems = {it.name: it.problem for it in server.call("ListEngines", names=["mine", "absent"], check=True).engines}
    assert (problems["mine"], "not a file" in problems["absent"]) == ("", True)


def test_a_hub_name_is_found_in_the_hubs_cache(vgsl, tmp_path, monkeypatch):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path))
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    for name, files in {"one": ["model.safetensors", "model.mlmodel"], "two": ["a.mlmodel", "b.mlmodel"]}.items():
        repository, commit = tmp_path / f"models--archive--{name}", "0" * 40
        (snapshot := repository / "snapshots" / commit).mkdir(parents=True)
        (repository / "refs").mkdir()
        (repository / "refs" / "main").write_text(commit)
        for file in files:
            shutil.copy(vgsl, snapshot / file)
    assert model_file("archive/one").name == "model.safetensors"
    with pytest.raises(BadInput, match="exactly one"):
        model_file("archive/two")
    with pytest.raises(InkloopError, match="could not be fetched"):
        model_file("archive/none")


def test_a_register_is_read_into_cells_and_learned_from(vgsl):
    rows = list(zip(prose("en", 5, 3, 16), prose("en", 5, 4, 16), strict=True))
    left, right = zip(*rows, strict=True)
    seen = features.extract(jpeg(draw([*column(left), *column(right, 400)], (700, 290))), True, str(vgsl), "mine")
    text = "\n".join(map("\t".join, rows))
    for hand in (None, local_api.fit([(seen, text)], [text])):
        read = local_api.decode(seen, hand, ["one", "two"])
        assert [(line.row, line.column) for line in read.lines] == list(np.ndindex(5, 2))
    assert error_rate(read.text, text.split("\n")) < 0.1
