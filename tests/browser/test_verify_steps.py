"""What a preset's steps show on the verify screen."""

from playwright.sync_api import expect

from inkloop.core.layout import Line, Word
from tests.api import eventually
from tests.browser.steps import button
from tests.browser.verifying import Screen

PRESET = """
name: checked
record_schema: {properties: {sum: {type: string, format: number}}}
steps:
  read: {engine: local}
  check: {uses: check-confidence, with: {at_least: 0.4, review_first: true}}
  person: {uses: verify}
  tidy: {uses: clean-up}
"""
DOUBTED = [Line(text="blot", words=[Word(text="blot", confidence=0.1)])]


def with_doubts(api, script, pages, doubted):
    api.call("ApplyPreset", yaml=PRESET)
    script.lines |= dict.fromkeys(doubted, DOUBTED)
    script.lines |= {
        number: [Line(text="sure", words=[Word(text="sure", confidence=1)])]
        for number in range(1, pages + 1)
        if number not in doubted
    }
    document = api.add(pages, preset="checked")
    for number in (1, *doubted):
        document.text(number)
    return document


def test_doubted_pages_come_first_however_far_and_without_a_connection(api, script, page):
    document = with_doubts(api, script, 31, doubted=[2, 31])
    with page.expect_response("**/pages/31") as ahead:
        screen = Screen(page, document)
    ahead.value.finished()
    screen.shows(2, "blot")
    expect(page.get_by_role("button", name="Page 2, To verify, first in review")).to_be_visible()

    screen.go_offline()
    screen.press("Enter")
    screen.shows(31, "blot")
    screen.press("Enter")
    expect(page.get_by_label("Page number")).to_have_value("1")


def test_a_run_is_shown_and_its_later_steps_run_again(api, script, page, axe):
    document = with_doubts(api, script, 1, doubted=[1])
    screen, again = Screen(page, document), button(page, "Run the steps after verification again")
    button(page, "See why").click()
    expect(screen.dialog.locator(".pill")).to_have_text(["Done", "Done", "Waiting", "Waiting"])
    expect(screen.dialog.get_by_role("listitem").nth(1)).to_contain_text("confidence: 0.1")
    expect(again).to_be_hidden()
    screen.press("Escape")

    document.confirm(1, "<b>a bro-\nken word", records=[{"sum": "1 200,50"}])
    eventually(lambda: document.call("GetPage", 1).clean_text)
    screen.press("w")
    expect(page.get_by_role("region", name="Clean text")).to_contain_text("<b>a broken word")

    api.call("ApplyPreset", yaml=f"{PRESET}  numbers: {{uses: normalise}}")
    document.call("SetPreset")
    again.click()
    expect(page.get_by_role("region", name="Derived records").get_by_role("cell")).to_have_text(["1200.5"])
    axe(page)
    assert document.call("GetPage", 1).text == "<b>a bro-\nken word"
