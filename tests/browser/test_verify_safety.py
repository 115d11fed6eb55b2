"""No edit is lost."""

import json
import re

import pytest
from playwright.sync_api import expect

from tests.api import eventually
from tests.browser.steps import overview
from tests.browser.verifying import Screen, box_of, lines


@pytest.fixture
def screen(api, script, page):
    """On page 1 of 3, with an edit that is not yet confirmed."""
    script.lines = {number: lines(f"page {number}") for number in (1, 2, 3)}
    screen = Screen(page, api.add(3))
    screen.press("e", "End")
    screen.type(" mine")
    return screen


def test_a_draft_survives_a_reload_and_a_newer_reading(screen, script, page):
    script.lines[1] = lines("a later reading")
    screen.document.call("RereadPage", 1)
    screen.document.settle()
    page.reload()
    screen.shows(1, "page 1 mine")
    screen.press("Enter")
    assert screen.stored(1, "corrected").text == "page 1 mine"
    screen.saved()
    assert page.evaluate("Object.keys(localStorage).filter((key) => key.startsWith('inkloop/'))") == []


def test_a_better_reading_is_taken_or_offered(api, script, page):
    script.lines = {1: lines("one"), 2: lines("frist line", "secnod line"), 3: lines("frist", "secnod")}
    screen, news = Screen(page, api.add(3)), page.locator(".reading-news")
    screen.document.settle()
    script.held.add("refit")
    script.lines[2] = lines("first line", "second line")
    screen.press("Enter")
    screen.shows(2, "frist line\nsecnod line")
    expect(news).to_contain_text("being read again")
    script.held.clear()
    screen.shows(2, "first line\nsecond line")
    expect(page.locator(".copy mark.reread")).to_have_text(["first", "second"])

    screen.press("ArrowRight")
    screen.shows(3)
    screen.press("e", "End", "!")
    script.lines[3] = lines("first", "second")
    screen.document.call("RereadPage", 3)
    expect(news).to_contain_text("changes 1 line that you have not touched")
    screen.shows(3, "frist!\nsecnod")
    screen.press("Alt+r")
    screen.shows(3, "frist!\nsecond")
    screen.press("Control+z")
    screen.shows(3, "frist!\nsecnod")
    screen.press("Control+y", "?", "Control+Enter")
    assert screen.stored(3, "corrected").text == "frist!?\nsecond"


def test_what_an_earlier_version_left_in_the_browser(api, script, page):
    script.lines = {1: lines("one"), 2: lines("two", "three")}
    document = api.add(2)
    document.settle()
    first, second = (document.call("GetPage", number) for number in (1, 2))
    outline = [{"x": point.x, "y": point.y} for point in second.reading.lines[1].polygon]
    rows = [
        {"text": "typed in", "given": "", "marks": [], "polygon": []},
        {"text": "three mended", "given": "three", "marks": [], "polygon": outline},
    ]
    draft = {"pageId": second.id, "number": 2, "imageHash": second.image_hash, "base": 0, "rows": rows}
    outcome = {"state": "corrected", "verified": True, "text": "one mended"}
    decision = {"id": "1-1", "action": "confirm", "pageId": first.id, "number": 1, "base": 0, "outcome": outcome}
    stored = {
        f"drafts/{second.id}": draft | {"readingId": second.reading.id},
        "outbox/1-1": decision | {"fields": {"text": "one mended", "reading_id": first.reading.id}},
    }
    workspace = page.evaluate("fetch('/api/v1/me').then((reply) => reply.json())")["workspace"]
    for name, value in stored.items():
        key = f"inkloop/{workspace}/owner/{document.id}/{name}"
        page.evaluate("([key, value]) => localStorage.setItem(key, value)", [key, json.dumps(value)])

    overview(page, document)
    attention = page.get_by_role("region", name="Needs attention")
    eventually(lambda: document.text(1) == "one mended")
    expect(attention).to_have_text(re.compile("^Needs attentionUnconfirmed changesPage 2"))
    screen = Screen(page, document, "/pages/2")
    screen.shows(2, "typed in\nthree mended")
    screen.press("Enter")
    assert list(map(box_of, screen.stored(2, "corrected").lines)) == [None, (5, 25, 115, 43)]


def test_an_unconfirmed_correction_is_marked_and_can_be_undone_or_discarded(screen, page):
    screen.press("Control+Enter")
    screen.shows(2)
    screen.press("ArrowLeft")
    screen.shows(1, "page 1 mine")
    screen.saved()
    screen.press("e", "End", "!", "Escape", "ArrowRight")
    expect(page.locator(".saving")).to_have_text("1 page has unconfirmed changes")
    expect(page.get_by_role("button", name="Page 1, Corrected, unconfirmed changes")).to_be_visible()
    screen.notices.get_by_role("button", name="Go there").click()
    screen.shows(1, "page 1 mine!")
    screen.press("Enter")
    screen.shows(2)
    screen.press("Control+z")
    screen.shows(1, "page 1 mine")  # what stands, and not what was undone
    screen.press("Control+y")
    screen.shows(1, "page 1 mine!")
    page.get_by_role("button", name="Discard").click()
    screen.shows(1, "page 1 mine")
    screen.saved()
    screen.press("h")
    expect(screen.dialog.locator("ins")).to_have_text(["mine!", "mine"])


def test_a_draft_follows_a_split(api, script, page):
    left, right = lines("left", "right")
    left.polygon, left.baseline = [(5, 5), (50, 5), (50, 23), (5, 23)], []
    right.polygon, right.baseline = [(70, 5), (115, 5), (115, 23), (70, 23)], []
    script.lines[1] = [left, right]
    screen = Screen(page, api.add(1))
    screen.press("e", "End", "!")
    screen.document.call("SplitPage", 1, gutter=0.5)
    screen.shows(1, "left!")
    screen.press("?", "Control+Enter")
    assert [(line.text, box_of(line)) for line in screen.stored(1, "corrected").lines] == [("left!?", (5, 5, 50, 23))]


def test_a_proposal_outlasts_a_skip_and_only_its_approver_undoes_the_approval(screen, api, page, sign_in):
    screen.go_offline()
    screen.document.call("UpdateDocument", require_approval=True)
    screen.press("Shift+Enter", "Control+Enter")  # the line is refused, and the page must not be
    page.context.set_offline(False)
    screen.saved()
    assert screen.history(1) == [("proposed", "page 1 mine")]
    expect(page.get_by_role("button", name="Line", exact=True)).to_have_count(0)

    anna = Screen(sign_in(api.member("anna").server.token), screen.document, "/pages/1")
    anna.press("s")
    anna.shows(3)
    anna.press("Control+z")
    anna.shows(1, "page 1 mine")
    anna.press("Enter")
    assert anna.stored(1, "corrected").approved_by == "anna"

    screen.press("ArrowLeft")
    screen.shows(1, "page 1 mine")
    expect(page.locator("header .state")).to_have_text("Corrected by owner, approved by anna")
    screen.press("Control+z")
    screen.says("anna has approved page 1")
    anna.page.goto(f"/documents/{screen.document.id}/pages/1")
    anna.ready()
    anna.press("Control+z")
    assert anna.stored(1, "transcribed").proposed_by == "owner"
    expect(anna.notices).to_contain_text("This text is by owner")
    anna.saved()


def test_pages_turn_without_a_connection_and_decisions_follow_in_order(screen, page):
    page.wait_for_function(
        "() => performance.getEntriesByType('resource').some((it) => it.name.endsWith('/pages/3'))"
        " && performance.getEntriesByType('resource').some((it) => it.name.endsWith('/pages/2'))"
    )
    page.context.set_offline(True)
    screen.press("Shift+Enter", "Control+Enter")
    screen.shows(2, "page 2")
    screen.press("Enter", "Control+z", "s")
    screen.shows(3, "page 3")
    screen.press("f", "T", "Enter")
    expect(page.locator(".saving")).to_have_text("No connection · 6 to send")
    assert page.evaluate("!dispatchEvent(new Event('beforeunload', { cancelable: true }))")
    page.context.set_offline(False)
    screen.saved()
    assert screen.document.text(1) == "page 1 mine"
    assert [action for action, _ in screen.history(2)] == ["confirmed", "undone", "skipped"]
    assert screen.document.call("GetPage", 3).flag == "T"


def test_a_lost_answer_and_a_reload_confirm_once(screen, page):
    page.route("**/confirm", lambda route: (route.fetch(), route.abort()))
    screen.press("Control+Enter")
    expect(page.locator(".saving")).to_contain_text("1 to send")
    page.unroute_all(behavior="wait")
    page.reload()
    screen.saved()
    assert screen.history(1) == [("corrected", "page 1 mine")]


def test_work_outlasts_an_expired_sign_in(api, screen, page):
    api.call("RevokeTokens", member="owner")
    screen.press("Control+Enter")
    expect(page.get_by_role("button", name="Sign in again")).to_be_visible()
    page.goto(f"/signin?token={api.member('owner', 'owner').server.token}")
    page.get_by_role("heading", level=1).wait_for()
    assert Screen(page, screen.document).stored(1, "corrected").text == "page 1 mine"


def test_two_people_get_different_pages(api, screen, sign_in):
    other = Screen(sign_in(api.member("other").server.token), screen.document)
    other.shows(2)
    expect(screen.page.get_by_role("button", name="open with other")).to_be_visible()
    screen.press("Control+Enter")
    screen.shows(3)


@pytest.mark.parametrize(
    ("choice", "standing", "filed_as"),
    [("Use mine", "page 1 mine", "corrected"), ("Keep theirs", "page 1 theirs", "set_aside")],
)
def test_a_collision_shows_both_texts_and_loses_neither(screen, page, axe, choice, standing, filed_as):
    screen.go_offline()
    screen.document.confirm(1, "page 1 theirs")
    screen.press("Shift+Enter", "Control+Enter")  # the second builds on the number that their revision has
    page.context.set_offline(False)
    expect(screen.notices).to_contain_text("Page 1 was not saved")
    assert screen.history(1) == [("corrected", "page 1 theirs")]
    screen.press("Control+z")
    expect(page.locator(".message")).to_have_text("There is nothing to undo.")
    screen.press("c")
    expect(screen.dialog.locator(".changes")).to_have_text(["page 1 mine", "page 1 theirs"])
    axe(page)
    screen.dialog.get_by_role("button", name=choice).click()
    screen.shows(2)
    screen.saved()
    assert screen.document.text(1) == standing
    assert screen.history(1) == [("corrected", "page 1 theirs"), (filed_as, "page 1 mine")]


def test_a_full_storage_is_said_and_the_text_still_arrives(screen, page):
    page.evaluate("() => { Storage.prototype.setItem = () => { throw new DOMException('', 'QuotaExceededError') } }")
    screen.type("!")
    expect(screen.notices).to_contain_text("storage is full")
    screen.press("Control+Enter")
    assert screen.stored(1, "corrected").text == "page 1 mine!"
