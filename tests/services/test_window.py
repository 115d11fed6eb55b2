import pytest
from sqlalchemy import select

from inkloop.core.errors import NotFound, WrongState
from inkloop.store.tables import Reading, StepResult
from tests.api import Api, eventually

READ, UNREAD = "transcribed", "pending"


def test_five_pages_are_read_ahead_and_the_window_slides(api):
    document = api.add(8)
    assert document.states() == [READ] * 5 + [UNREAD] * 3
    document.call("SkipPage", 1)
    document.settle()
    assert document.states() == ["skipped"] + [READ] * 5 + [UNREAD] * 2


def test_a_page_asked_for_out_of_order_is_read_alone(api):
    document = api.add(9)
    assert document.text(8) == "page 8"
    assert document.states()[5:] == [UNREAD, UNREAD, READ, UNREAD]


def test_each_verifier_has_a_window_and_a_page_of_their_own(api):
    document = api.add(20)
    first, second, third = (document.seen_by(api.member(name)) for name in ("first", "second", "third"))
    assert [first.call("OpenPage").number, second.call("OpenPage", 11).number, third.call("OpenPage").number] == [
        1,
        11,
        2,
    ]
    document.settle()
    assert [page.number for page in document.pages() if page.state == READ] == [1, 2, 3, 4, 5, 6, 11, 12, 13, 14, 15]


def test_the_rest_is_transcribed_and_never_confirmed(api):
    document = api.start(12)
    document.call("TranscribeRest")  # perhaps before the pages are there
    assert document.settle().state == "ready"
    assert document.states() == [READ] * 12


def test_a_confirmation_teaches_the_pages_ahead_and_undo_takes_it_back(api):
    document = api.add(3)
    document.confirm(1, "taught")
    document.settle()
    assert [page.text for page in document.pages()] == ["taught", "page 2\ntaught", "page 3\ntaught"]
    document.call("UndoPage", 1)
    document.settle()
    assert [page.text for page in document.pages()] == ["page 1", "page 2", "page 3"]


def test_skipped_pages_and_other_documents_teach_nothing(api):
    document, other = api.add(3), api.add(2)
    document.call("SkipPage", 1)
    document.confirm(2, "taught")
    assert (document.text(3), other.text(2)) == ("page 3\ntaught", "page 2")


def test_stale_pages_outside_the_window_wait_until_someone_asks(api):
    document = api.add(9)
    document.call("TranscribeRest")
    document.settle()
    document.confirm(1, "taught")
    document.settle()
    assert [page.text.endswith("taught") for page in document.pages()] == [True] * 6 + [False] * 3
    assert document.text(8) == "page 8\ntaught"
    assert document.call("TranscribeRest").queued == 2
    document.settle()
    assert all(page.text.endswith("taught") for page in document.pages())


def test_the_rest_waits_for_a_refit_that_is_under_way(api, script):
    document = api.add(9)
    script.held.add("refit")
    document.confirm(1, "taught")
    document.call("TranscribeRest")
    script.held.clear()
    document.settle()
    assert all(page.text.endswith("taught") for page in document.pages())


def test_refits_coalesce_and_never_delay_a_confirmation(api, script):
    document = api.add(5)
    script.held.add("refit")
    document.confirm(1, "a")
    eventually(lambda: "refit" in script.started)
    for number, text in ((2, "b"), (3, "c"), (4, "d")):
        document.confirm(number, text)
    script.held.clear()
    assert document.text(5) == "page 5\na\nb\nc\nd"
    assert script.refits == 2


def test_a_refit_that_keeps_failing_leaves_no_undone_text_behind(api, script):
    document = api.add(3)
    document.confirm(1, "kept")
    document.confirm(2, "undone")
    document.settle()
    script.faults["refit"] = [RuntimeError()] * 3
    document.call("UndoPage", 2)
    assert document.text(3) == "page 3"


def test_readings_that_nobody_saw_are_dropped(api, deployment, workspace):
    document = api.add(3)
    seen = document.call("GetPage", 2)
    document.confirm(1, "taught")
    document.settle()
    for table in (Reading, StepResult):
        counts = [len(deployment.rows(select(table).filter_by(page_id=page.id))) for page in document.pages()]
        assert counts == [1, 2, 1]
    eventually(lambda: len(deployment.blob_keys(f"{workspace}/{document.id}/steps/")) == 4)
    assert document.call("ConfirmPage", 2, reading_id=seen.reading.id).text == "page 2"


def test_a_reading_is_not_swapped_under_the_person_who_has_it_open(api):
    document = api.add(3)
    verifier = document.seen_by(api.member("first"))
    verifier.call("OpenPage", 2)
    document.confirm(1, "taught")
    assert document.text(2) == "page 2\ntaught"
    assert verifier.call("GetPage", 2).text == verifier.call("OpenPage", 2).text == "page 2"
    verifier.call("RereadPage", 2)
    document.settle()
    assert verifier.call("OpenPage", 2).text == "page 2\ntaught"


def test_a_paused_document_starts_no_reading(api, script):
    document = api.add(8)
    document.call("PauseDocument")
    document.call("TranscribeRest")
    assert document.settle().state == "paused"
    with pytest.raises(WrongState, match="Resume"):
        document.text(7)
    assert document.text(1) == "page 1"
    assert len(script.started) == 5
    document.call("ResumeDocument")
    document.settle()
    assert document.states() == [READ] * 8


@pytest.mark.parametrize("page", [0, -1, 3, 10**12, "x"])
def test_a_page_out_of_range_names_the_range(api, page):
    with pytest.raises(NotFound, match="from 1 to 2"):
        api.add(2).call("GetPage", page, wait=True)


def test_a_document_starts_from_what_another_taught_and_forgets_it_with_that_one(api, deployment):
    first = api.add(2)
    first.confirm(1, "the scribe's hand")
    second = api.add(1, like=first.id)
    assert (second.text(1), second.get().state) == ("page 1\nthe scribe's hand", "ready")
    first.call("UndoPage", 1)
    first.confirm(2, "mended")
    assert second.text(1) == "page 1\nmended"
    with pytest.raises(NotFound):
        Api(deployment.server).call("CreateDocument", title="Elsewhere", like=first.id)
    first.call("DeleteDocument")
    assert second.text(1) == "page 1"
