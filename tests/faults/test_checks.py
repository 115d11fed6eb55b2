"""Each check fails when a sound history, or its records, is doctored."""

from types import SimpleNamespace

import pytest

from tests.faults import checks
from tests.faults.history import History, Operation


def sound():
    """One page was read by a paid model and then corrected, and another document was deleted."""
    it, shown = SimpleNamespace(), {"reading": {"id": "r"}}
    request = {"document_id": "d", "page": "p", "request_id": "q", "base_revision": 0, "text": "Anno"}
    it.opened, it.looked = (Operation("a", name, {}, attempts=["ok"], reply=shown) for name in ("OpenPage", "GetPage"))
    it.confirmed = Operation("a", "ConfirmPage", request, attempts=["TimedOut", "ok"])
    deleted = Operation("admin", "DeleteDocument", {"document_id": "gone"}, attempts=["ok"])
    it.exported = {"number": 1, "state": "corrected", "verified": True, "text": "Anno"}
    it.history = History([it.opened, it.looked, it.confirmed, deleted], pages={"d": 1, "gone": 1})
    it.history.exports, it.history.served = [("d", {"pages": [it.exported]})], {"volume-1": [5]}

    it.document = {"id": "d", "title": "volume-1", "reason": "", "ingest": "finished", "done": True}
    it.document |= {"follows_up": True, "spent": 5, "budget": 9, "hand_key": None}
    it.page = {"id": "p", "document_id": "d", "number": 1, "source_name": "a.pdf", "progress": "transcribed"}
    it.page |= {"failure": "", "reading_id": "r", "verdict": "corrected", "standing_revision_id": "v", "revisions": 1}
    it.revision = {"id": "v", "page_id": "p", "number": 1, "request_id": "q", "author": "a"}
    it.revision |= {"action": "corrected", "text": "Anno"}
    it.charge = {"document_id": "d", "engine": "model", "micros": 5, "estimated": False}
    task = {"page_id": "p", "kind": "step", "subject": "read", "item": 0, "claim": "c1"}
    result = {"page_id": "p", "run": 1, "step": "read", "item": 0, "blob_key": "w/d/c1"}
    it.claimed = {"table": "tasks", "who": "transcribe", "row": task}
    it.recorded = {"table": "step_results", "who": "transcribe", "row": result}
    it.taken_over = {"table": "tasks", "who": "transcribe", "row": task | {"claim": "c2"}}
    it.documents, it.pages, it.revisions, it.charges = [it.document], [it.page], [it.revision], [it.charge]
    it.step_results, it.journal, it.blobs = [result], [it.claimed, it.recorded], ["w/d/c1"]
    it.readings = [{"id": "r", "page_id": "p", "run": 1, "text": "Arno", "blob_key": "w/d/c1"}]
    it.follow_ups = [{"page_id": "p", "layers": {"clean_text": "Anno"}, "failure": ""}]
    it.occurrences = [{"document_id": "d", "page_id": "p", "word": "Anno"}]
    it.lexicon_words = [{"document_id": "d", "word": "Anno", "pages": 1}]
    it.tasks, it.cached_replies = [], []
    return it


DOCTORED = {
    checks.no_decision_is_lost: [
        lambda it: it.revisions.clear(),
        lambda it: it.revisions.append(it.revision | {"number": 2}),
        lambda it: it.revision.update(text="anno"),
        lambda it: it.revision.update(number=2),
        lambda it: it.confirmed.attempts.append("Conflict"),
    ],
    checks.only_people_decide: [
        lambda it: it.history.operations.remove(it.confirmed),
        lambda it: it.page.update(verdict=None),
        lambda it: it.revision.update(action="undone"),
    ],
    checks.only_verified_text_teaches: [
        lambda it: it.page.update(verdict="skipped"),
        lambda it: it.lexicon_words[0].update(pages=2),
    ],
    checks.no_reading_is_swapped: [lambda it: setattr(it.looked, "reply", {"reading": {"id": "later"}})],
    checks.no_page_is_stuck: [
        lambda it: it.tasks.append({"kind": "step"}),
        lambda it: it.page.update(progress="queued"),
        lambda it: it.page.update(progress="failed", failure="The server failed."),
        lambda it: it.page.update(progress="blank"),
        lambda it: it.readings.clear(),
        lambda it: it.history.pages.update(d=2),
        lambda it: it.document.update(done=False),
        lambda it: it.follow_ups.clear(),
    ],
    checks.no_result_is_recorded_twice: [
        lambda it: it.journal.extend([it.claimed, it.recorded]),
        lambda it: it.journal.insert(1, it.taken_over),
        lambda it: it.claimed.update(who="transcribe-2"),
        lambda it: it.readings.append(it.readings[0]),
        lambda it: it.journal.append({"table": "revisions", "change": "UPDATE", "row": it.revision}),
    ],
    checks.nothing_is_overspent: [
        lambda it: it.document.update(budget=4),
        lambda it: it.charges.clear(),
        lambda it: it.journal.append({"table": "documents", "row": it.document | {"spent": 10}}),
        lambda it: it.history.served["volume-1"].append(5),
        lambda it: it.history.served.clear(),
        lambda it: (it.charge.update(estimated=True), it.history.served.update({"volume-1": [6]})),
        lambda it: setattr(it.history, "ocr_pages", 1),
    ],
    checks.exports_say_what_is_verified: [
        lambda it: it.exported.update(text="Arno"),
        lambda it: it.exported.update(verified=False),
        lambda it: it.history.exports.append(("d", {"pages": []})),
        lambda it: it.history.exports.append(("d", "The server failed.")),
    ],
    checks.only_deleted_things_are_gone: [
        lambda it: it.blobs.append("w/gone/image"),
        lambda it: it.blobs.clear(),
        lambda it: it.documents.append(it.document | {"id": "gone"}),
        lambda it: it.documents.clear(),
    ],
    checks.errors_name_their_cause: [lambda it: it.confirmed.attempts.insert(0, "InkloopError")],
}


@pytest.mark.parametrize("check", checks.CHECKS)
def test_a_check_passes_what_is_sound_and_fails_what_is_doctored(check):
    assert checks.violations((it := sound()).history, vars(it)) == []
    for doctor in DOCTORED[check]:
        doctor(it := sound())
        assert any(found.startswith(check.__name__) for found in checks.violations(it.history, vars(it)))
