"""Turning, moving and splitting pages, and verifying while that happens."""

import re

from playwright.sync_api import expect

from tests import scans
from tests.browser.steps import button
from tests.browser.verifying import Screen, lines
from tests.services.test_scans import send


def numbered(count):
    return {f"{number}.jpg": scans.encoded(number) for number in range(1, count + 1)}


def test_runs_move_by_keys_by_dragging_and_by_number(page, api):
    document = api.add(numbered(4))
    page.goto(f"/documents/{document.id}/pages")
    tiles = page.get_by_role("option")

    def shows(order, selected):
        expect(page.locator(".page-tools").get_by_role("status")).to_have_text(f"{selected} of 4")
        for tile, number in enumerate(order):
            expect(tiles.nth(tile)).to_have_attribute("title", re.compile(f"from {number}.jpg"))

    shows([1, 2, 3, 4], "Page 1")
    tiles.first.click()
    for key in ("Shift+ArrowRight", "Control+ArrowRight", "Control+ArrowRight"):
        page.keyboard.press(key)
    shows([3, 4, 1, 2], "Pages 3 to 4")
    tiles.first.drag_to(tiles.nth(2), target_position={"x": 150, "y": 50})
    shows([4, 1, 3, 2], "Page 3")
    button(page, "Move").click()
    page.keyboard.type("1\n")
    shows([3, 4, 1, 2], "Page 1")
    assert [it.source for it in document.pages()] == ["3.jpg", "4.jpg", "1.jpg", "2.jpg"]


def test_a_verifier_turns_and_an_owner_splits_what_they_see(page, api, sign_in):
    document = api.add(2)
    width, height = (first := document.pages()[0]).width, first.height
    verifier = sign_in(api.member("verifier").server.token)
    verifier.goto(f"/documents/{document.id}/pages")
    verifier.get_by_role("option").first.click()
    verifier.keyboard.press("Control+a")
    expect(verifier.get_by_role("button")).to_have_text(["Rotate left", "Rotate right", "Rotate 180°"])
    button(verifier, "Rotate right").click()
    verifier.get_by_text("2 pages turned.").wait_for()
    assert [(it.width, it.height) for it in document.pages()] == [(height, width)] * 2

    page.goto(f"/documents/{document.id}/pages")
    button(page, "Split").click()
    page.get_by_label("Place of the cut").fill("25")
    page.get_by_label("Read the right half first").check()
    page.get_by_role("dialog").get_by_role("button", name="Split").click()
    expect(page.get_by_role("option")).to_have_count(3)
    assert [round(it.width / height, 2) for it in document.pages()] == [0.75, 0.25, 1]

    button(page, "Split").click()
    page.get_by_role("dialog").wait_for()
    document.call("RotatePage", 1, degrees=90)
    page.get_by_role("dialog").get_by_role("button", name="Split").click()
    page.get_by_text("Look at it again").wait_for()
    assert document.get().pages == 3


def test_an_owner_undoes_a_split_replaces_a_scan_inserts_a_page_and_lays_text_over_it(page, api):
    def choose(field, name, content):
        field.set_input_files({"name": name, "mimeType": "", "buffer": content})

    document = api.add(numbered(2))
    document.call("SplitPage", 1, gutter=0.5)
    page.goto(f"/documents/{document.id}/pages")
    tiles = page.get_by_role("option")
    tiles.first.click()
    page.keyboard.press("Control+a")
    button(page, "Undo split").click()
    expect(tiles).to_have_count(2)

    document.confirm(2, "kept")
    tiles.last.click()
    button(page, "Replace scan").click()
    choose(page.get_by_label("New scan"), "better.jpg", scans.encoded(7))
    button(page, "Replace").click()
    expect(tiles.last).to_have_attribute("title", re.compile("from better.jpg"))

    button(page, "Insert before").click()
    expect(page.get_by_label("Insert at")).to_have_value("2")
    choose(page.locator("input[type=file][multiple]"), "between.jpg", scans.encoded(8))
    choose(page.locator("input[type=file][multiple]"), "1.txt", b"typed long ago")
    page.get_by_text("2 files").wait_for()
    button(page, "Upload and read").click()
    page.get_by_text("1 page came in. 1 page took a transcription.").wait_for()

    page.goto("/trash")
    page.get_by_role("button", name="Restore The earlier scan of page 2").click()
    page.get_by_text("is back").wait_for()
    first, between, last = document.pages()
    assert (first.text, between.source, last.source, last.text) == ("typed long ago", "between.jpg", "2.jpg", "kept")


def test_the_grid_holds_only_what_is_in_view(page, api):
    page.goto(f"/documents/{api.add(60).id}/pages")
    page.get_by_label("Go to page").fill("58")
    page.keyboard.press("Enter")
    expect(page.get_by_role("option", name="Page 58,", selected=True)).to_be_in_viewport()
    assert page.get_by_role("option").count() <= 36


def test_typing_goes_on_while_the_page_is_moved_and_turned(page, api, script):
    script.lines = {number: lines(f"page {number}") for number in (1, 2, 3)}
    screen = Screen(page, document := api.add(3))
    screen.press("e", "End")
    screen.type(" mine")
    document.call("MovePages", 1, to=3)
    document.call("RotatePage", 3, degrees=90)
    expect(screen.notices).to_contain_text("turned or split")
    screen.shows(3, "page 1 mine")
    page.wait_for_function(
        "() => { const box = document.querySelector('polygon').getBBox(); return box.height > box.width }"
    )
    screen.type(" still")
    screen.press("Control+Enter")
    screen.shows(1)
    assert screen.stored(3, "corrected").text == "page 1 mine still"


def test_typing_goes_on_while_a_page_is_inserted_and_the_scan_replaced(page, api, script):
    script.lines = {number: lines("the same long line") for number in (1, 2)}
    screen = Screen(page, document := api.add(1))
    screen.press("e", "End")
    screen.type(" mine")
    send(document, {"new.jpg": scans.encoded(8)}, at=1)
    script.lines[2][0].polygon = [(5, 100), (115, 100), (115, 118), (5, 118)]
    send(document, {"better.jpg": scans.encoded(9)}, replace="2")
    expect(screen.notices).to_contain_text("new scan")
    screen.shows(2, "the same long line mine")
    screen.type(" still")
    screen.press("Control+Enter")
    (line,) = screen.stored(2, "corrected").lines
    assert (line.text, line.polygon[0].y) == ("the same long line mine still", 100)


def test_an_untouched_page_shows_its_half_after_a_split(page, api):
    spread = scans.alto({"left": (5, 10, 40, 20), "right": (70, 10, 40, 20)})
    screen = Screen(page, document := api.add({"1.jpg": scans.encoded(1), "1.xml": spread}), "/pages/1")
    screen.shows(1, "left\nright")
    document.call("SplitPage", 1, gutter=0.5)
    screen.shows(1, "left")
    expect(page.locator(".strip button[data-state]")).to_have_count(2)
    screen.press("ArrowRight")
    screen.shows(2, "right")


def test_enter_confirms_imported_text(page, api):
    screen = Screen(page, api.add({"1.jpg": scans.encoded(1), "1.txt": b"typed long ago"}))
    screen.shows(1, "typed long ago")
    expect(screen.notices).to_contain_text("transcription file")
    screen.press("h")
    expect(screen.dialog).to_contain_text("Imported by")
    screen.press("Escape", "Enter")
    assert screen.stored(1, "corrected").text == "typed long ago"
    expect(screen.notices).not_to_contain_text("transcription file")
