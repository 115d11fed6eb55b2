"""Verifying by keyboard."""

import re

from playwright.sync_api import expect

from inkloop.core.errors import BadInput
from tests import scans
from tests.api import eventually
from tests.browser.verifying import Screen, lines

EVENTS = """
name: events
record_schema:
  type: object
  required: [event]
  properties:
    event: {enum: [birth, burial]}
    witnesses: {type: array, items: {type: string}}
"""


def test_confirm_correct_skip_and_undo(api, script, page):
    script.lines = {number: lines(f"page {number}") for number in range(1, 5)}
    screen = Screen(page, api.add(4))
    screen.press("Enter")
    screen.shows(2, "page 2")
    screen.press("e", "End")
    screen.type(" mended\nand more")
    screen.press("Control+Enter")
    screen.shows(3)
    screen.press("s")
    screen.shows(4)
    screen.stored(3, "skipped")
    assert screen.document.states()[:3] == ["confirmed", "corrected", "skipped"]
    assert screen.document.text(2) == "page 2 mended\nand more"

    screen.press("Control+z")
    screen.shows(3)
    screen.press("Control+z")
    screen.shows(2, "page 2 mended\nand more")
    expect(page).to_have_url(re.compile(screen.stored(2, "transcribed").id))
    screen.press("ArrowLeft")
    screen.shows(1, "page 1")


def test_a_held_key_or_a_double_click_confirms_one_page(api, script, page):
    script.lines = {number: lines(f"page {number}") for number in range(1, 5)}
    screen = Screen(page, api.add(4))
    page.get_by_role("button", name="Confirm", exact=True).dblclick(delay=50)
    screen.shows(2)
    for key in ("Enter", "e"):
        for _ in range(8):
            page.keyboard.down(key)
            screen.shows(3, "page 3")
        page.keyboard.up(key)
    screen.saved()
    assert [page.verified for page in screen.document.pages()] == [True, True, False, False]


def test_doubts_marks_and_the_image(api, script, page, axe):
    script.lines[1] = lines("😀 the qvick~ fox", "<b>שלום</b> עולם~", "last line")
    screen = Screen(page, api.add(1))
    expect(page.locator(".copy mark.doubtful")).to_have_text(["qvick", "עולם"])
    screen.press("Tab")
    axe(page)
    screen.press("e")
    screen.type("quick")
    screen.press("Tab", "Alt+u", "Alt+i", "Alt+p")
    screen.dialog.get_by_role("button", name="ſ", exact=True).click()
    screen.shows(1, "😀 the quick fox\n<b>שלום</b> [עולם?][illegible]ſ\nlast line")
    screen.press("Control+z")
    expect(screen.text).not_to_have_value(re.compile("ſ"))

    screen.press("Escape")
    page.get_by_role("img", name="Image of page 1").click(position={"x": 300, "y": 290})
    expect(screen.current_line).to_have_text("last line")
    outline = page.locator(".viewer polygon")
    points = outline.get_attribute("points")
    page.locator(".text-line").first.click()
    expect(screen.current_line).to_have_text("😀 the quick fox")
    expect(outline).not_to_have_attribute("points", points)


def test_lines_keep_their_places_through_splits_joins_and_input_methods(api, script, page):
    script.lines[1] = lines("one two~", "three~", "four")
    screen = Screen(page, api.add(1))
    screen.press("Tab", "e", "ArrowLeft", "Enter")
    screen.shows(1, "one \ntwo\nthree\nfour")
    screen.press("End", "Delete", "Control+z")
    expect(page.locator(".copy mark")).to_have_text(["two", "three"])

    screen.press("Control+End")
    devtools = page.context.new_cdp_session(page)
    devtools.send("Input.imeSetComposition", {"text": "にほん", "selectionStart": 3, "selectionEnd": 3})
    devtools.send("Input.insertText", {"text": "日本"})
    expect(screen.current_line).to_have_text("four日本")
    screen.press("Shift+Enter")
    screen.press("Escape", "ArrowUp", "Space")
    found = eventually(lambda: len(given := screen.document.call("GetPage", 1).confirmed_lines) == 2 and given)
    assert [(line.text, line.polygon[0].y) for line in found] == [("three", 25), ("four日本", 45)]
    screen.press("Space", "ArrowUp", "Space")
    eventually(lambda: not screen.document.call("GetPage", 1).confirmed_lines)


def test_suggestions_and_completion(api, script, page):
    script.lines = {number: lines("😀 to Stanfort", "at Sacramemto") for number in (1, 2, 3)}
    document = api.add(3)
    document.confirm(1, "😀 to Stanford\nat Sacramento")
    document.confirm(3, "😀 to Stanford\nat Sacramento")
    document.settle()
    screen = Screen(page, document, "/pages/2")
    expect(page.locator(".copy mark.suggested")).to_have_text(["Stanfort", "Sacramemto"])
    screen.press("Tab", "1", "Tab", "0")
    expect(page.locator(".copy mark")).to_have_count(0)
    screen.press("e")
    screen.type(" Stan")
    expect(page.locator(".editor .choices")).to_contain_text("Stanford")
    screen.press("Alt+1", "Control+Enter")
    assert screen.stored(2, "corrected").text == "😀 to Stanford\nat Sacramemto Stanford"
    expect(screen.notices).to_contain_text("No other page")


def test_single_lines_teach_and_the_rest_is_refreshed(api, script, page):
    script.lines[1] = lines("frst~", "secnd~", "thrd~")
    screen = Screen(page, api.add(1))
    expect(screen.notices).to_contain_text("A hard hand")
    script.lines[1] = lines("fresh one", "fresh two", "fresh three")
    screen.press("Tab", "e")
    screen.type("first")
    screen.press("Shift+Enter", "End")
    screen.type("!")
    screen.press("Alt+r")
    screen.shows(1, "first\nsecnd!\nfresh three")
    screen.type("?")  # the caret has stayed in its place
    assert [line.text for line in screen.stored(1, "transcribed").confirmed_lines] == ["first"]
    screen.press("Control+Enter")
    assert screen.stored(1, "corrected").text == "first\nsecnd!?\nfresh three"


def test_failed_blank_waiting_and_paused_pages(api, script, page, axe):
    script.faults[1] = [BadInput("Too dark.")] * 3
    script.held.add(3)
    document = api.start({"1.jpg": scans.encoded(1), "2.jpg": scans.encoded(None), "3.jpg": scans.encoded(3)})
    eventually(lambda: document.states() == ["failed", "blank", "transcribing"])
    screen = Screen(page, document, "/pages/1")
    expect(screen.notices).to_contain_text("could not be read")
    axe(page)
    screen.press("e")
    screen.type("by hand")
    screen.press("Control+Enter")
    screen.shows(3, "")
    screen.press("Enter")
    expect(page.locator(".message")).to_have_text("There is no text to confirm yet.")
    script.held.clear()
    expect(screen.text).to_have_value(re.compile("page 3"))
    assert screen.stored(1, "corrected").text == "by hand"

    screen.press("ArrowLeft")
    expect(screen.notices).to_contain_text("looks blank")
    screen.press("r")
    expect(screen.text).to_have_value(re.compile("page 2"))
    document.call("PauseDocument")
    page.get_by_role("button", name="Resume").click()
    eventually(lambda: document.get().state != "paused")


def test_history_flag_label_and_help(api, page, axe):
    document = api.add(1)
    document.confirm(1, "leaf 1")
    screen = Screen(page, document, "/pages/1")
    page.emulate_media(color_scheme="dark")
    screen.press("h")
    expect(screen.dialog.locator("ins")).to_have_text("leaf")
    axe(page)
    screen.dialog.get_by_role("button", name="Restore").last.click()
    screen.press("Enter")
    assert screen.stored(1, "confirmed").text == "page 1"

    screen.press("f")
    screen.type("Torn")
    screen.press("Tab")
    screen.type("f. 1r\n")
    expect(screen.notices).to_contain_text("Flagged by owner: Torn")
    screen.press("f")
    expect(page.get_by_label("Cite as")).to_have_value(re.compile(f"Test, f. 1r, .*/{document.pages()[0].id}"))
    screen.press("Escape", "?")
    expect(screen.dialog).to_contain_text("Confirm one line")
    axe(page)


def test_records_beside_the_text(api, page, axe):
    api.call("ApplyPreset", yaml=EVENTS)
    screen = Screen(page, api.add(2, preset="events"))
    screen.press("Enter")
    screen.shows(2)
    screen.press("t", "Enter")
    page.get_by_label("witnesses, record 1").fill("one; two")
    screen.press("Control+Enter")
    assert screen.history(2) == []  # the event is required
    page.get_by_label("event, record 1").select_option("burial")
    axe(page)
    page.get_by_label("Remove record 1").click()
    screen.press("s", "Control+z")  # a letter on a button is no command, and the row is what comes back
    expect(page.get_by_label("witnesses, record 1")).to_have_value("one; two")
    page.get_by_role("button", name="Add a record").click()
    screen.press("Control+Enter")
    [record] = screen.stored(2, "corrected").records
    assert (record["event"], list(record["witnesses"])) == ("burial", ["one", "two"])
    assert screen.document.call("GetPage", 1).verified


def test_approval_and_a_viewer(api, script, page, sign_in):
    script.lines = {number: lines(f"page {number}") for number in (1, 2)}
    document = api.add(2)
    document.call("UpdateDocument", require_approval=True)
    screen = Screen(page, document)
    screen.press("Enter")
    screen.shows(2)
    screen.saved()
    second = Screen(sign_in(api.member("second").server.token), document)
    expect(second.page.get_by_role("button", name="Approve")).to_be_visible()
    second.press("Enter")
    assert second.stored(1, "confirmed").approved_by == "second"

    viewer = Screen(sign_in(api.member("reader", "viewer").server.token), document, "/pages/2")
    viewer.press("e", "x", "Enter", "s", "ArrowLeft")
    viewer.shows(1, "page 1")
    assert viewer.history(2) == []


def test_the_strip_holds_only_what_is_in_view(api, page):
    screen = Screen(page, api.add(60), "/pages/58")
    assert page.locator(".strip button").count() < 15
    page.get_by_role("navigation", name="Pages").evaluate("(strip) => { strip.scrollTop = 0 }")
    page.get_by_role("button", name="Page 2, ").click()
    screen.shows(2, "page 2")


def test_a_bad_word_takes_three_keys_and_a_link_names_its_line(api, script, page):
    script.lines[1] = lines("first", "the qvick~ fox")
    script.lines[1][1].words[1].alternatives = ["quack", "quick"]
    screen = Screen(page, api.add(1), "/pages/1?line=1")
    expect(screen.current_line).to_have_text("the qvick fox")
    screen.press("Tab", "2", "Enter")
    assert screen.stored(1, "corrected").text == "first\nthe quick fox"


def test_the_image_zooms_rotates_and_pans(api, script, page):
    script.lines[1] = lines("one line")
    screen = Screen(page, api.add(1))
    outline = page.locator(".viewer polygon")
    expect(outline).to_be_visible()
    for change in (lambda: screen.press("+"), lambda: page.mouse.wheel(0, 80), lambda: screen.press("o")):
        page.locator(".viewer").hover()
        before = outline.get_attribute("points")
        change()
        expect(outline).not_to_have_attribute("points", before)
    screen.press("k")
    expect(page.locator(".loupe canvas")).to_have_css("filter", re.compile("contrast"))
