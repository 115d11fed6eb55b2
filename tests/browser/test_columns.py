"""Moving and naming a register's columns."""

from pathlib import Path

from google.protobuf.json_format import MessageToDict, ParseDict
from playwright.sync_api import expect

from inkloop.core import layout_checks
from inkloop.core.layout import Layout
from inkloop.rpc.layouts import layout_message, layout_of
from inkloop.v1 import transcribe_pb2
from tests.api import eventually
from tests.browser.registers import HEIGHT, LETTER, WIDTH, GridScreen, add, register, spreadsheet, written
from tests.browser.steps import button, overview
from tests.browser.verifying import Screen

UNNAMED = ("column 1", "column 2")


def on_screen(page, x, y):
    box = page.locator(".column-sheet").bounding_box()
    return box["x"] + x * box["width"] / WIDTH, box["y"] + y * box["width"] / WIDTH


def drag(page, start, end):
    page.mouse.move(*on_screen(page, *start))
    page.mouse.down()
    page.mouse.move(*on_screen(page, *end), steps=2)
    page.mouse.up()


def as_json(layout):
    message = layout_message(layout)
    return MessageToDict(message, always_print_fields_with_no_presence=True, preserving_proto_field_name=True)


def answer_read_table(page, layout):
    """In the engine's place. Gives the list of what it was asked."""
    asked = []
    reply = as_json(layout)
    page.route("**/read-table", lambda route: (asked.append(route.request.post_data_json), route.fulfill(json=reply)))
    return asked


def has_columns(page, document, *names):
    eventually(lambda: page.wait_for_timeout(1) or tuple(document.call("GetGuide").columns) == names)


def test_columns_are_moved_added_and_named_once(api, script, page, axe):
    found = register(("9", "Procuration Jean Turgot"), ("10", "Transaction Anne"), names=UNNAMED, borders=(20, 100))
    screen = GridScreen(page, add(api, script, found, found, columns=UNNAMED))
    document = screen.document
    page.route("**/read-table", lambda route: route.abort())
    screen.go_offline()
    screen.press("Alt+c")
    axe(page)
    page.mouse.dblclick(*on_screen(page, 220, 300))
    screen.type("parties\n")
    page.get_by_label("Name of column 1").click()
    screen.type("day\nparties\n")
    expect(screen.message).to_contain_text("Another column is named")
    page.get_by_label("Name of column 2").click()
    screen.type("deed")
    screen.press("Escape")
    screen.has("Mars 1742", "9;Procuration;Jean Turgot", "10;Transaction;Anne")
    page.context.set_offline(False)
    has_columns(page, document, "day", "deed", "parties")

    screen.press("Control+z")
    has_columns(page, document, "day", "column 2", "parties")
    screen.press("Control+y")
    has_columns(page, document, "day", "deed", "parties")
    screen.cell("deed", 2).click()
    screen.type("s")
    screen.press("Alt+c", "Tab", *["Shift+ArrowRight"] * 5, "Escape")
    screen.has("Mars 1742", "9;Procuration Jean;Turgot", "10;Transactions Anne;")

    better = register(("9", "PROCURATION", "Jeanne Turgot"), ("10", "Quitter", "Anna"), borders=(20, 100, 220))
    asked = answer_read_table(page, better)
    screen.press("Alt+c")
    drag(page, (280, 330), (220, 330))
    drag(page, (220, 380), (210, 380))

    def is_last_asked_for():
        page.wait_for_timeout(1)  # Playwright runs its routes only while it is called
        return asked and asked[-1]["tables"][0]["columns"][2]["border"][1]["x"] < 215

    eventually(is_last_asked_for)
    expect(page.locator(".table-reading")).to_be_empty()
    screen.press("Escape")
    screen.has("Mars 1742", "9;PROCURATION;Jeanne Turgot", "10;Transactions;Anne")
    page.wait_for_timeout(600)  # a confirmation just after a new reading is held back
    screen.press("Control+Enter")
    (table,) = (region for region in screen.stored(1, "corrected").regions if region.kind == "table")
    top, bottom = table.columns[2].border
    assert abs(top.x - 220) <= 3 and abs(bottom.x - 210) <= 3
    assert asked[-1]["tables"][0]["columns"][2]["border"] == [{"x": end.x, "y": end.y} for end in (top, bottom)]

    overview(page, document)
    button(page, "Columns").click()
    page.get_by_label("Name, column 2").fill("act")
    button(page, "Insert before column 1").click()
    screen.type("folio\n")
    expect(page.locator(".notices")).to_contain_text("folio, day, act, parties")
    assert spreadsheet(document, "folio", "day", "act", "parties") == [
        ("", "9", "PROCURATION", "Jeanne Turgot"),
        ("", "10", "Transactions", "Anne"),
    ]


def test_any_page_is_made_a_table_by_touch(api, script, sign_in):
    prose = [written("Mars 1742", 250, 0), written("9 Bail", 20, 2), written("Jean", 400, 2), written("10 Don", 20, 3)]
    page = sign_in(api.member("anna").server.token, has_touch=True)
    screen = Screen(page, add(api, script, Layout(lines=prose), columns=()))
    page.route("**/read-table", lambda route: route.abort())
    screen.press("Alt+c", "Escape")
    expect(screen.text).to_be_focused()
    button(page, "Layout").tap()
    button(page, "Columns").tap()
    button(page, "Make this page a table").tap()
    assert not screen.document.call("GetGuide").is_table

    touch = page.context.new_cdp_session(page)
    for start, end in (((20, 20), (15, 65)), ((440, 20), (450, 65))):
        for kind, points in (("touchStart", [start]), ("touchMove", [end]), ("touchEnd", [])):
            fingers = [dict(zip("xy", on_screen(page, *point), strict=True)) for point in points]
            touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": fingers})
    has_columns(page, screen.document, *UNNAMED)
    button(page, "Add a column").tap()
    has_columns(page, screen.document, *UNNAMED, "column 3")
    button(page, "Remove column 3").tap()
    has_columns(page, screen.document, *UNNAMED)
    button(page, "Confirm").tap()
    expect(page.locator(".message")).to_contain_text("Look at the rows")
    page.get_by_label("column 1, row 1").tap()
    button(page, "Confirm").tap()
    stored = screen.stored(1, "corrected")
    assert stored.text == "Mars 1742\n9 Bail\tJean\n10 Don"


def ink_of(layout):
    """Each word, with the box of its line."""
    for line in layout.lines:
        xs, ys = [x for x, _ in line.polygon], [y for _, y in line.polygon]
        for word in line.text.split():
            assert line.polygon, f"{word} has lost its place"
            yield word, (min(xs), max(xs), min(ys), max(ys))


def test_no_change_of_rows_or_columns_loses_a_word_or_its_place(sign_in):
    page = sign_in()
    start = register(*((f"{row}", f"a{row} b{row} c{row}", f"d{row} e{row} f{row}|g{row} h{row}") for row in range(4)))
    middles = {
        word.text: (line.polygon[0][0] + (word.start + word.end) / 2 * LETTER * len(line.text), line.baseline[0][1])
        for line in start.lines
        for word in line.words
    }
    given = {"start": as_json(start), "page": {"width": WIDTH, "height": HEIGHT}, "runs": 80, "steps": 12}
    for result in page.evaluate(Path(__file__).with_name("random-rows.js").read_text(), given):
        message = ParseDict(result, transcribe_pb2.Layout())
        layout = layout_of(message.lines, message.regions)
        layout_checks.check(layout)
        assert layout.tidied().lines == layout.lines
        assert sorted(layout.text.split()) == sorted(middles)
        for word, (left, right, top, bottom) in ink_of(layout):
            x, y = middles[word]
            assert left <= x <= right and top <= y <= bottom, word
