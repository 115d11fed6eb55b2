"""Each check fails when a sound history, or its records, is doctored."""

from types import SimpleNamespace

import pytest

from tests.faults import checks
from tests.faults.history import History, Operation

THUMBNAIL = "default/d/thumbnails/a.jpg"


def sound():
    """One page was read by a paid model and then corrected, and another document was deleted."""
    case, shown = SimpleNamespace(), {"reading": {"id": "r"}}
    request = {"document_id": "d", "page": "p", "request_id": "q", "base_revision": 0, "text": "Anno"}
    case.opened, case.looked = (
        Operation("a", name, {}, attempts=["ok"], reply=shown) for name in ("OpenPage", "GetPage")
    )
    case.confirmed = Operation("a", "ConfirmPage", request, attempts=["TimedOut", "ok"])
    deleted = Operation("admin", "DeleteDocument", {"document_id": "gone"}, attempts=["ok"])
    case.exported = {"number": 1, "state": "corrected", "verified": True, "text": "Anno"}
    case.history = History([case.opened, case.looked, case.confirmed, deleted], pages={"d": 1, "gone": 1})
    case.history.exports, case.history.served = [("d", {"pages": [case.exported]})], {"volume-1": [5]}

    case.document = {"id": "d", "title": "volume-1", "reason": "", "ingest": "finished", "done": True}
    case.document |= {"follows_up": True, "spent": 5, "budget": 9, "hand_key": "w/d/c1"}
    case.document |= {"learns": True, "refit_failure": None, "stop": None}
    case.page = {"id": "p", "document_id": "d", "number": 1, "source_name": "a.pdf", "progress": "transcribed"}
    case.page |= {"failure": "", "reading_id": "r", "verdict": "corrected", "standing_revision_id": "v", "revisions": 1}
    case.page |= {"run": 1, "image_hash": "a"}
    case.revision = {"id": "v", "page_id": "p", "number": 1, "request_id": "q", "author": "a"}
    case.revision |= {"action": "corrected", "text": "Anno"}
    case.charge = {
        "document_id": "d",
        "engine": "model",
        "micros": 5,
        "estimated": False,
        "page_id": "p",
        "outcome": "stop",
    }
    task = {"page_id": "p", "kind": "step", "subject": "read", "item": 0, "claim": "c1"}
    result = {"page_id": "p", "run": 1, "step": "read", "item": 0, "blob_key": "w/d/c1"}
    case.claimed = {"table": "tasks", "who": "transcribe", "row": task}
    case.recorded = {"table": "step_results", "who": "transcribe", "row": result}
    case.taken_over = {"table": "tasks", "who": "transcribe", "row": task | {"claim": "c2"}}
    case.documents, case.pages, case.revisions, case.charges = (
        [case.document],
        [case.page],
        [case.revision],
        [case.charge],
    )
    case.step_results, case.journal, case.blobs = [result], [case.claimed, case.recorded], ["w/d/c1", THUMBNAIL]
    case.readings = [{"id": "r", "page_id": "p", "run": 1, "text": "Arno", "blob_key": "w/d/c1"}]
    case.follow_ups = [{"page_id": "p", "layers": {"clean_text": "Anno"}, "failure": ""}]
    case.occurrences = [{"document_id": "d", "page_id": "p", "word": "Anno"}]
    case.lexicon_words = [{"document_id": "d", "word": "Anno", "pages": 1}]
    case.tasks, case.cached_replies, case.damaged_thumbnails = [], [], []
    case.history.absences = [(503, [])]
    return case


DOCTORED = {
    checks.no_decision_is_lost: [
        lambda case: case.revisions.clear(),
        lambda case: case.revisions.append(case.revision | {"number": 2}),
        lambda case: case.revision.update(text="anno"),
        lambda case: case.revision.update(number=2),
        lambda case: case.confirmed.attempts.append("Conflict"),
    ],
    checks.only_people_decide: [
        lambda case: case.history.operations.remove(case.confirmed),
        lambda case: case.page.update(verdict=None),
        lambda case: case.revision.update(action="undone"),
    ],
    checks.only_verified_text_teaches: [
        lambda case: case.page.update(verdict="skipped"),
        lambda case: case.lexicon_words[0].update(pages=2),
    ],
    checks.no_reading_is_swapped: [lambda case: setattr(case.looked, "reply", {"reading": {"id": "later"}})],
    checks.no_page_is_stuck: [
        lambda case: case.tasks.append({"kind": "step"}),
        lambda case: case.page.update(progress="queued"),
        lambda case: case.page.update(progress="failed", failure="The server failed."),
        lambda case: case.page.update(progress="blank"),
        lambda case: case.readings.clear(),
        lambda case: case.history.pages.update(d=2),
        lambda case: case.document.update(done=False),
        lambda case: case.follow_ups.clear(),
    ],
    checks.no_result_is_recorded_twice: [
        lambda case: case.journal.extend([case.claimed, case.recorded]),
        lambda case: case.journal.insert(1, case.taken_over),
        lambda case: case.claimed.update(who="transcribe-2"),
        lambda case: case.readings.append(case.readings[0]),
        lambda case: case.journal.append({"table": "revisions", "change": "UPDATE", "row": case.revision}),
    ],
    checks.nothing_is_overspent: [
        lambda case: case.document.update(budget=4),
        lambda case: case.charges.clear(),
        lambda case: case.journal.append({"table": "documents", "row": case.document | {"spent": 10}}),
        lambda case: case.history.served["volume-1"].append(5),
        lambda case: case.history.served.clear(),
        lambda case: (case.charge.update(estimated=True), case.history.served.update({"volume-1": [6]})),
        lambda case: setattr(case.history, "ocr_pages", 1),
    ],
    checks.exports_say_what_is_verified: [
        lambda case: case.exported.update(text="Arno"),
        lambda case: case.exported.update(verified=False),
        lambda case: case.history.exports.append(("d", {"pages": []})),
        lambda case: case.history.exports.append(("d", "The server failed.")),
    ],
    checks.only_deleted_things_are_gone: [
        lambda case: case.blobs.append("w/gone/image"),
        lambda case: case.blobs.clear(),
        lambda case: case.documents.append(case.document | {"id": "gone"}),
        lambda case: case.documents.clear(),
    ],
    checks.a_bad_page_costs_only_itself: [
        lambda case: case.page.update(failure=checks.ENGINE_ERROR),
        lambda case: case.document.update(stop="paused"),
        lambda case: case.charges.extend([case.charge | {"outcome": checks.FAULTS[0]}] * 11),
    ],
    checks.what_was_derived_is_derived_again: [
        lambda case: case.document.update(hand_key=None),
        lambda case: case.document.update(refit_failure="Learning failed."),
        lambda case: case.damaged_thumbnails.append(THUMBNAIL),
        lambda case: case.blobs.remove(THUMBNAIL),
    ],
    checks.an_absent_folder_is_an_outage: [
        lambda case: case.history.absences.append((200, [])),
        lambda case: case.history.absences.append((503, ["inkloop.db"])),
    ],
    checks.errors_name_their_cause: [lambda case: case.confirmed.attempts.insert(0, "InkloopError")],
}


@pytest.mark.parametrize("check", checks.CHECKS)
def test_a_check_passes_what_is_sound_and_fails_what_is_doctored(check):
    assert checks.violations((case := sound()).history, vars(case)) == []
    for doctor in DOCTORED[check]:
        doctor(case := sound())
        assert any(found.startswith(check.__name__) for found in checks.violations(case.history, vars(case)))
