"""No edit is lost."""

import pytest
from playwright.sync_api import expect

from tests.browser.verifying import Screen, lines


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


def test_the_reading_on_screen_is_never_swapped(screen, script, page):
    screen.press("Escape", "ArrowRight")
    screen.shows(2, "page 2")
    script.lines[2] = lines("a later reading")
    screen.document.call("RereadPage", 2)
    screen.document.settle()
    screen.document.call("UpdatePage", 2, flag="polled")
    expect(screen.notices).to_contain_text("polled")
    screen.press("Enter")
    assert screen.stored(2, "confirmed").text == "page 2"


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
    expect(page.locator(".saving")).to_have_text("No connection · 5 to send")
    page.context.set_offline(False)
    screen.saved()
    assert screen.document.text(1) == "page 1 mine"
    assert [action for action, _ in screen.history(2)] == ["confirmed", "undone", "skipped"]


def test_a_lost_answer_and_a_reload_confirm_once(screen, page):
    page.route("**/confirm", lambda route: (route.fetch(), route.abort()))
    screen.press("Control+Enter")
    expect(page.locator(".saving")).to_contain_text("1 to send")
    page.unroute_all(behavior="wait")
    page.reload()
    screen.saved()
    assert screen.history(1) == [("corrected", "page 1 mine")]


def test_work_outlasts_an_expired_sign_in(api, screen, page):
    screen.go_offline()  # or a poll could bring up the dialog before the key
    api.call("RevokeTokens", member="owner")
    screen.press("Control+Enter")
    page.context.set_offline(False)
    expect(screen.dialog).to_be_visible()
    page.goto(f"/signin?token={api.member('owner', 'owner').server.token}")
    page.get_by_role("heading", level=1).wait_for()
    assert Screen(page, screen.document).stored(1, "corrected").text == "page 1 mine"


def test_two_people_get_different_pages(api, screen, sign_in):
    other = Screen(sign_in(api.member("other").server.token), screen.document)
    other.shows(2)
    expect(screen.page.get_by_role("button", name="open with other")).to_be_visible()
    screen.press("Control+Enter")
    screen.shows(3)


@pytest.mark.parametrize(("choice", "standing"), [("Use mine", "page 1 mine"), ("Keep theirs", "page 1 theirs")])
def test_a_collision_shows_both_texts_and_loses_neither(screen, page, axe, choice, standing):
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
    assert {"page 1 mine", "page 1 theirs"} <= {text for _, text in screen.history(1)}


def test_a_full_storage_is_said_and_the_text_still_arrives(screen, page):
    page.evaluate("() => { Storage.prototype.setItem = () => { throw new DOMException('', 'QuotaExceededError') } }")
    screen.type("!")
    expect(screen.notices).to_contain_text("storage is full")
    screen.press("Control+Enter")
    assert screen.stored(1, "corrected").text == "page 1 mine!"
