import pytest

from inkloop.core.errors import BadInput, Conflict, WrongState
from inkloop.core.layout import Line
from tests.api import Api


def placed(*texts):
    return [Line(text=text, polygon=[(0, 10 * at), (99, 10 * at), (99, 10 * at + 9)]) for at, text in enumerate(texts)]


def found(api, query, **fields):
    return [(hit.number, hit.text[hit.start : hit.end]) for hit in api.listed("Search", "hits", query=query, **fields)]


def test_search_forgives_case_accents_and_small_misreadings(api, deployment, script):
    script.lines = {
        1: placed("first", "of Ivanchenko"),
        2: placed("IVANÉNKO 1742"),
        3: placed("Jvanenko"),
        4: placed("Petrenko"),
    }
    document = api.add(5)
    document.confirm(5, "and Iva-\nnenko, Müller, 1743 北京市")
    document.settle()  # a reading that is being replaced has no outlines
    assert found(api, "ivanenko") == [(2, "IVANÉNKO"), (5, "Iva"), (3, "Jvanenko"), (1, "Ivanchenko")]
    assert found(api, "Ivanenko 1742") == [(2, "IVANÉNKO")]
    assert (found(api, "mueller"), found(api, "北京")) == ([(5, "Müller")], [(5, "北")])
    (hit,) = api.call("Search", query="Ivanchenko", document_id=document.id).hits[:1]
    assert (hit.line, hit.polygon[0].y, hit.verified) == (1, 10, False)
    assert found(Api(deployment.server), "ivanenko") == []
    with pytest.raises(BadInput):
        found(api, " %_ ")


def test_search_follows_the_text_that_a_page_shows(api, script):
    script.lines[1] = placed("heading", "the mistaken word")
    document = api.add(1)
    document.confirm(1, "the mended word")
    assert (found(api, "mistaken"), api.call("Search", query="mended").hits[0].polygon[0].y) == ([], 10)
    document.call("UndoPage", 1)
    assert (found(api, "mistaken"), found(api, "mended")) == ([(1, "mistaken")], [])


def test_search_comes_in_parts(api):
    document = api.add(25)
    document.call("TranscribeRest")
    document.settle()
    assert [number for number, _ in found(api, "page")] == list(range(1, 26))


def test_single_lines_teach_at_once_and_the_page_stays_open(api):
    document = api.add(2)
    lines = [{"index": 0, "text": "one line", "polygon": [{"x": 1, "y": 2}]}]
    page = document.call("ConfirmLines", 1, lines=lines)
    assert (page.verified, page.confirmed_lines[0].polygon[0].y) == (False, 2)
    assert (document.text(1), document.text(2)) == ("page 1\none line", "page 2\none line")
    document.call("UndoPage", 1)
    assert (document.text(2), list(document.call("GetPage", 1).confirmed_lines)) == ("page 2", [])


def test_with_approval_text_teaches_and_counts_only_after_a_second_person(api):
    document = api.add(2)
    document.call("UpdateDocument", require_approval=True)
    first, second = (document.seen_by(api.member(name)) for name in ("first", "second"))
    for _ in range(2):
        page = first.confirm(1, "proposed")
    assert (page.verified, page.proposed_by, page.text, document.text(2)) == (False, "first", "proposed", "page 2")
    with pytest.raises(WrongState):
        first.call("ConfirmLines", 2, lines=[{"text": "a line"}])
    first.call("SkipPage", 2)
    assert document.get().state != "done"
    assert second.call("OpenPage").number == 1
    with pytest.raises(Conflict):
        second.confirm(1, "changed")
    assert second.confirm(1, "changed", base_revision=2).proposed_by == "second"

    page = first.confirm(1, "changed")
    assert (page.state, page.verified_by, page.approved_by, document.get().state) == (
        "corrected",
        "second",
        "first",
        "done",
    )
    document.call("RereadPage", 2)
    assert [word.word for word in document.call("ListWords").words] == ["changed"]


def test_an_owner_reopens_one_persons_pages_and_their_text_stays(api):
    document = api.add(3)
    careless, careful = (document.seen_by(api.member(name)) for name in ("careless", "careful"))
    careless.confirm(1, "hasty", seconds=2)
    careful.confirm(2, "good", seconds=30)
    people = {it.name: (it.corrected, it.seconds) for it in api.call("GetProgress").people}
    assert people == {"careless": (1, 2), "careful": (1, 30)}

    assert document.call("ReopenPages", person="careless").reopened == 1
    (page,) = document.call("ListPages", state="awaiting_approval").pages
    assert (page.text, page.verified, document.text(3)) == ("hasty", False, "page 3\ngood")
    with pytest.raises(WrongState):
        careless.call("UndoPage", 1, base_revision=2)
    assert careful.confirm(1, "hasty").approved_by == "careful"


def test_flags_labels_and_holders_show_in_lists(api):
    document = api.add(2)
    verifier = document.seen_by(api.member("first"))
    verifier.call("OpenPage", 2)
    verifier.call("UpdatePage", 2, flag="Is this torn?", label="1v")
    (page,) = document.call("ListPages", state="flagged", brief=True).pages
    assert (page.flag, page.flagged_by, page.label, page.held_by, page.text) == (
        "Is this torn?",
        "first",
        "1v",
        "first",
        "",
    )
    assert verifier.call("UpdatePage", 2, flag="").label == "1v"


def test_the_curve_and_the_guide_follow_the_verified_pages(api, script):
    script.lines = {1: placed("Wasser"), 2: placed("Brot")}
    document = api.add(2, preset="ledger")
    document.confirm(2, "Brot", seconds=3)
    document.confirm(1, "Waſſer", seconds=8)
    curve = [(it.number, it.edits, it.characters, it.seconds) for it in document.call("GetLearningCurve").pages]
    assert curve == [(2, 0, 4, 3), (1, 2, 6, 8)]
    guide = document.call("GetGuide")
    assert (list(guide.characters), "debit" in guide.record_schema) == (["ſ"], True)


@pytest.mark.parametrize("between", ["SkipPage", None])
def test_a_reopened_page_needs_a_second_person_even_after_a_skip(api, between):
    document = api.add(1)
    hers = document.seen_by(api.member("anna"))
    hers.confirm(1, "her text")
    document.call("ReopenPages", person="anna")
    if between:
        hers.call(between, 1, base_revision=2)
    with pytest.raises(WrongState):
        hers.call("ConfirmLines", 1, lines=[{"text": "her text"}])
    page = hers.confirm(1, "her text", base_revision=3 if between else 2)
    assert (page.verified, page.proposed_by) == (False, "anna")
    assert document.confirm(1, "her text").verified
