"""When a training runs, and what becomes of its result. A script stands in for the arithmetic."""

import time
from unittest.mock import patch

import pytest
from sqlalchemy import select, update

from inkloop.core.errors import NotAllowed, WrongState
from inkloop.documents.sweep import DAY, sweep
from inkloop.store import keys
from inkloop.store.tables import Document, Task, Training
from inkloop.transcribe.refit import Refit
from tests.api import eventually
from tests.trainer import STEPS, TEXT, finished, scripted, trained, verified


@pytest.fixture(autouse=True)
def trainer(script):
    with scripted(script) as trainer:
        yield trainer


def row(deployment, document):
    return deployment.rows(select(Training).filter_by(document_id=document.id).order_by(Training.created_at))[-1]


def weights(deployment, workspace, document):
    stored = deployment.blob_keys(f"{workspace}/{document.id}/")
    return sorted(kind for key in stored if (kind := key.split("/")[2]) in ("checkpoints", "recognisers"))


def test_a_winner_is_judged_on_pages_it_did_not_see_and_open_pages_are_read_again(api, deployment, workspace, trainer):
    document = verified(api)
    before = document.call("GetPage", 6, wait=True).reading
    assert document.call("GetTraining").state == ""
    document.call("TrainHand")
    result = finished(document)
    assert (result.state, result.cer_before, result.cer_after, result.in_use) == ("won", 0.5, 0, True)
    assert "from 50.0% to 0.0%" in result.summary
    won = row(deployment, document)
    assert (len(won.held_out), len(won.page_ids), len(trainer.texts)) == (2, 3, 3)
    assert not set(won.held_out) & set(won.page_ids)
    document.settle()
    assert document.call("GetPage", 6, wait=True).reading.generation > before.generation
    assert weights(deployment, workspace, document) == ["checkpoints", "recognisers"]


def test_a_loser_is_not_used_and_leaves_nothing(api, deployment, workspace, trainer):
    trainer.helps = False
    document = verified(api)
    generation = document.get().generation
    document.call("TrainHand")
    result = finished(document)
    assert (result.state, result.in_use, document.get().generation) == ("lost", False, generation)
    eventually(lambda: weights(deployment, workspace, document) == [])


def test_a_later_training_is_judged_on_pages_that_neither_saw_and_replaces_the_first(api, deployment, workspace):
    document = trained(api)
    first = row(deployment, document)
    document.confirm(6, TEXT)
    document.settle()
    document.call("TrainHand")
    assert finished(document).state == "won"
    assert not set(row(deployment, document).held_out) & set(first.page_ids)
    document.settle()
    eventually(lambda: weights(deployment, workspace, document) == ["checkpoints", "recognisers"])


def test_an_undo_takes_it_back_and_a_correction_does_not(api, deployment, workspace):
    document = trained(api)
    won = row(deployment, document)
    document.call("UndoPage", won.held_out[0])
    document.confirm(won.page_ids[0], "corrected")
    document.call("UndoPage", won.page_ids[0])
    document.confirm(won.page_ids[1], "corrected")
    document.settle()
    assert document.call("GetTraining").in_use

    document.call("UndoPage", won.page_ids[0])
    document.settle()
    result = document.call("GetTraining")
    assert (result.state, result.in_use) == ("retracted", False)
    eventually(lambda: weights(deployment, workspace, document) == [])


def test_a_document_that_is_like_another_reads_with_its_recogniser_until_that_is_deleted(api, deployment, workspace):
    teacher = trained(api)
    follower = api.add(1, like=teacher.id)
    assert follower.call("GetTraining").in_use
    teacher.call("DeleteDocument", forever=True)
    assert not follower.call("GetTraining").in_use
    follower.settle()
    assert weights(deployment, workspace, follower) == weights(deployment, workspace, teacher) == []


def test_readings_go_on_beside_it_and_asking_twice_starts_one(api, deployment, script, trainer):
    script.held.add("step 100")
    document = verified(api)
    document.call("TrainHand")
    eventually(lambda: "step 100" in script.started)
    progress = document.call("TrainHand")
    assert (progress.state, progress.steps_done, progress.steps) == ("running", 50, STEPS)
    assert not document.get().busy
    assert api.add(2).states() == ["transcribed"] * 2
    script.held.clear()
    assert (finished(document).state, trainer.began_at) == ("won", [0])


def test_it_goes_on_from_its_checkpoint_after_a_crash_and_after_a_pause(api, deployment, script, trainer):
    script.faults["step 100"] = [RuntimeError()]
    script.held.add("step 150")
    document = verified(api)
    document.call("TrainHand")
    eventually(lambda: "step 150" in script.started)
    document.call("PauseDocument")
    script.held.clear()
    eventually(lambda: deployment.rows(select(Task).filter_by(document_id=document.id, kind="train", claim=None)))
    assert document.call("GetTraining").state == "running"
    document.call("ResumeDocument")
    assert (finished(document).state, trainer.began_at) == ("won", [0, 50, 150])


def test_it_starts_over_without_a_page_that_is_undone_meanwhile(api, deployment, script, trainer):
    script.held.add("step 100")
    document = verified(api)
    document.call("TrainHand")
    eventually(lambda: "step 100" in script.started)
    undone = row(deployment, document).page_ids[0]
    document.call("UndoPage", undone)
    script.held.clear()
    assert (finished(document).state, trainer.began_at) == ("won", [0, 0])
    assert undone not in row(deployment, document).page_ids


def test_a_training_that_keeps_failing_says_so_and_costs_nothing_else(api, script):
    script.faults["step 50"] = [RuntimeError()] * 3
    document = verified(api)
    document.call("TrainHand")
    result = finished(document)
    assert (result.state, result.in_use) == ("failed", False)
    assert TEXT in document.text(6)


def test_it_is_queued_by_itself_once_enough_is_verified_and_again_when_that_has_grown(api, deployment):
    def queued():
        return deployment.rows(select(Task.id).filter_by(document_id=document.id, kind="train"))

    with patch.object(Refit, "train_after_pages", property(lambda _: 4), create=True):
        document = verified(api, count=3)
        assert not queued()
        document.confirm(4, TEXT)
        assert not document.settle().busy
        assert (len(queued()), document.call("GetTraining").state) == (1, "waiting")
        deployment.execute(update(Task).filter_by(document_id=document.id, kind="train").values(due_at=0))
        assert finished(document).state == "won"
        for number, expected in ((5, 0), (6, 1)):
            document.confirm(number, TEXT)
            document.settle()
            assert len(queued()) == expected


def test_too_few_pages_and_proposals_do_not_count_and_only_an_owner_may_ask(api):
    document = verified(api, count=3)
    document.call("UpdateDocument", require_approval=True)
    document.confirm(4, TEXT)
    with pytest.raises(WrongState, match="needs 4 verified pages, and this document has 3"):
        document.call("TrainHand")
    with pytest.raises(NotAllowed):
        document.seen_by(api.member("verifier")).call("TrainHand")


def test_what_an_earlier_engine_learned_and_read_is_made_again(api, deployment, script):
    document = verified(api, count=1, pages=2)
    reading, (hand,) = (
        document.call("GetPage", 2, wait=True).reading,
        deployment.rows(select(Document.hand_key).filter_by(id=document.id)),
    )
    deployment.execute(update(Document).filter_by(id=document.id).values(engine_version=0))
    document.call("OpenPage", 1)
    document.settle()
    again = document.call("GetPage", 2, wait=True).reading
    assert (again.id != reading.id, again.text) == (True, reading.text)
    assert deployment.rows(select(Document.hand_key).filter_by(id=document.id))[0] not in (None, hand)


def test_the_sweep_keeps_the_weights_and_removes_features_that_nothing_reads_with(api, deployment, workspace):
    document = trained(api)
    document.settle()
    (stored,), image = deployment.rows(select(Document).filter_by(id=document.id)), document.pages()[0].image_hash
    names = keys.recogniser_name(stored.recogniser_key), f"{keys.KRAKEN}1", "", "of-a-loser-150"
    features = [keys.features(stored, image, True, name) for name in names] + [
        f"{keys.prefix(stored)}features/{image}-3"
    ]
    for key in features:
        deployment.run(deployment.store.blobs.put(key, b"x"))
    deployment.run(sweep(deployment.store, time.time() + 2 * DAY))
    assert sorted(deployment.blob_keys(f"{keys.prefix(stored)}features")) == sorted(features[:2])
    assert weights(deployment, workspace, document) == ["checkpoints", "recognisers"]
