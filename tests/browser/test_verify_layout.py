"""Mending the layout, by mouse, keyboard and touch."""

import pytest
from playwright.sync_api import expect

from inkloop.core.layout import Layout, Line, Region
from tests.browser.steps import button
from tests.browser.verifying import Screen, box_of, lines


def answer_readings(page, *texts):
    """Stands in for the engine, which has tests of its own. Gives the lines that were asked for."""
    asked, left = [], list(texts)

    def answer(route):
        given = route.request.post_data_json["lines"]
        asked.extend(map(dict, given))
        for line in given:
            start, end = line["baseline"][0], line["baseline"][-1]
            band = [{"x": at["x"], "y": at["y"] + down} for at, down in ((start, -6), (end, -6), (end, 3), (start, 3))]
            line |= {"text": left.pop(0), "words": [], "polygon": line.get("polygon", band)}
        route.fulfill(json={"lines": given, "regions": []})

    page.route("**/read-lines", answer)
    return asked


def stored(screen):
    page = screen.stored(1, "corrected")
    kinds = {region.id: region.kind for region in page.regions}
    return [(line.text, kinds[line.region], box_of(line)) for line in page.lines]


@pytest.fixture
def document(api, script):
    """Its second line was missed."""
    first, _, *rest = lines("one two", "missed", "three", "stamp", "four")
    script.lines[1] = [first, *rest]
    return api.add(1)


def test_by_mouse(document, page, axe):
    screen, asked = Screen(page, document), answer_readings(page, "missed", "note", "one")
    screen.drag((10, 35), (100, 35))
    screen.shows(1, "one two\nmissed\nthree\nstamp\nfour")
    assert "polygon" not in asked[0]
    screen.type("s ")  # which is typed, and skips nothing
    screen.press("Control+z", "Control+z", "Control+z")
    screen.shows(1, "one two\nthree\nstamp\nfour")
    screen.press("Control+y")
    screen.drag((118, 110), (90, 60))
    screen.shows(1, "one two\nmissed\nthree\nstamp\nfour\nnote")

    button(page, "Layout").click()
    page.mouse.click(*screen.on_scan(20, 10))
    screen.drag((115, 19), (60, 19))
    screen.shows(1, "one\nmissed\nthree\nstamp\nfour\nnote")
    page.mouse.click(*screen.on_scan(20, 74))
    button(page, "Ignore").click()
    axe(page)
    button(page, "Layout").click()
    expect(page.locator(".outlines path")).to_have_count(1)  # the ignored line stays on the scan

    page.unroute("**/read-lines")
    screen.go_offline()
    screen.drag((80, 115), (10, 115))
    screen.says("it was not read")
    screen.type("typed")
    screen.press("Control+Enter")
    page.context.set_offline(False)
    found = stored(screen)
    assert [line[:2] for line in found] == [
        ("one", "text"),
        ("missed", "text"),
        ("three", "text"),
        ("stamp", "ignored"),
        ("four", "text"),
        ("typed", "text"),
        ("note", "margin"),
    ]
    assert (found[0][2], found[5][2]) == ((5, 5, 60, 23), (10, 103, 80, 123))


def test_by_keyboard(document, page):
    screen = Screen(page, document)
    answer_readings(page, "missed", "One", "Two", "placed")
    screen.press("d", "Enter", "Shift+ArrowRight", "Shift+ArrowRight", "Enter")
    screen.shows(1, "one two\nmissed\nthree\nstamp\nfour")
    screen.press("ArrowUp", "x", "Enter")
    screen.shows(1, "One\nTwo\nmissed\nthree\nstamp\nfour")
    screen.press("ArrowUp", "j", "h", "ArrowDown", "ArrowDown", "Shift+ArrowDown", "i")
    screen.shows(1, "One Two\nmissed\nfour")
    screen.press("t", "ArrowDown", "ArrowUp", "Delete")
    screen.shows(1, "One Two\nmissed\nthree\nfour")
    screen.press("Alt+ArrowUp", "b", "a", "m", "Alt+ArrowUp")
    screen.shows(1, "One Two\nfour\nthree\nmissed")

    screen.press("e", "Control+End", "Enter")
    screen.type("mine")
    screen.press("Escape", "p", *["Shift+ArrowDown"] * 2, "Enter", "Shift+ArrowRight", "Enter")
    screen.says("has its place")
    screen.press("r", "Tab", "ArrowRight", "ArrowRight", "Enter", "Escape", "Enter")
    assert stored(screen) == [
        ("One Two", "heading", (5, 5, 115, 23)),
        ("four", "margin", (5, 85, 115, 103)),
        ("three", "margin", (5, 45, 115, 63)),
        ("missed", "text", (5, 31, 77, 40)),
        ("mine", "text", (5, 112, 50, 121)),
    ]


def test_by_touch(document, api, sign_in):
    page = sign_in(api.member("owner", "owner").server.token, has_touch=True)
    screen, devtools = Screen(page, document), page.context.new_cdp_session(page)
    answer_readings(page, "missed", "one", "two")

    def swipe(*points):
        for kind, point in zip(["touchStart", *["touchMove"] * len(points)], points, strict=False):
            x, y = screen.on_scan(*point)
            devtools.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [{"x": x, "y": y}]})
        page.wait_for_timeout(150)  # a finger that leaves at speed flings, and the next tap only stops that
        devtools.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})

    def tap(*targets):
        for target in targets:
            if isinstance(target, str):
                button(page, target).tap()
            else:
                page.touchscreen.tap(*screen.on_scan(*target))

    swipe((10, 35), (50, 35), (100, 35))  # which only pans
    tap("Layout")
    swipe((10, 35), (50, 35), (100, 35))
    screen.shows(1, "one two\nmissed\nthree\nstamp\nfour")
    tap((20, 12), "Cut", (50, 12))
    screen.shows(1, "one\ntwo\nmissed\nthree\nstamp\nfour")
    tap((20, 74), "Pick more", (20, 94), "Pick more", "Up", "Margin", (20, 52), "Delete", "Undo", "Region")
    swipe((115, 63), (100, 70), (90, 110))
    tap("Confirm")
    assert [line[:2] for line in stored(screen)] == [
        ("one", "text"),
        ("two", "text"),
        ("missed", "text"),
        ("stamp", "text"),
        ("four", "text"),
        ("three", "text"),
    ]


def test_a_table_as_text(api, script, page):
    cells = [("1", 0, 0), ("John Smith", 0, 1), ("2", 1, 0), ("Mary", 1, 2)]
    placed = [
        Line(**vars(line) | {"region": "table", "row": row, "column": column})
        for line, (_, row, column) in zip(lines(*(text for text, *_ in cells)), cells, strict=True)
    ]
    script.lines[1] = Layout(lines=placed, regions=[Region(id="table", kind="table")])
    document = api.add(1)
    page.goto(f"/documents/{document.id}")
    expect(page.locator(".table-view")).to_be_visible()
    page.keyboard.press("Alt+t")
    text = page.get_by_label("Text of the page")
    expect(text).to_have_value("1\tJohn Smith\n2\t\tMary")
    text.click()
    for key in (
        "Control+Home",
        *["ArrowRight"] * 6,
        "Delete",
        "Tab",
        "Control+End",
        "Home",
        "ArrowRight",
        "ArrowRight",
    ):
        page.keyboard.press(key)
    page.keyboard.type("Ann")
    page.keyboard.press("Control+Enter")
    expect(page.locator("header .state")).to_contain_text("Corrected")
    expect(page.locator(".saving")).to_have_text("Saved")
    found = document.call("GetPage", 1).lines
    assert [(line.text, line.row, line.column, bool(line.polygon)) for line in found] == [
        ("1", 0, 0, True),
        ("John", 0, 1, True),
        ("Smith", 0, 2, True),
        ("2", 1, 0, True),
        ("Ann", 1, 1, False),
        ("Mary", 1, 2, True),
    ]
