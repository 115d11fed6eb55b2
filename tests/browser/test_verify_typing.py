"""No keystroke goes astray, in Chromium and in Firefox."""

import pytest

from inkloop.core.layout import Tag
from tests.api import eventually
from tests.browser import typists
from tests.browser.verifying import box_of, lines


@pytest.fixture(scope="module")
def firefox():
    with typists.firefox() as driver:
        yield driver


@pytest.fixture(params=["chromium", "firefox"])
def typist(request, api):
    if request.param == "chromium":
        yield typists.InChromium(request.getfixturevalue("page"))
        return
    typist = typists.InFirefox(request.getfixturevalue("firefox"))
    typist.goto(f"{api.server.url}/signin?token={api.member('owner', 'owner').server.token}")
    typist.finds("h1")
    yield typist
    typist.goto("about:blank")


def verified(document):
    return eventually(lambda: (page := document.call("GetPage", 1)).verified and page)


def test_lines_keep_their_places_and_tags(api, script, typist):
    script.lines[1] = read = lines("stamp", "ditto", "ditto", "to John Smith, ten", "moved", "last")
    for word, start, end in zip(read[3].words, (0, 0.1, 0.8, 0.95), (0.05, 0.6, 0.9, 1), strict=True):
        word.start, word.end = start, end
    read[3].tags = [Tag(kind="person", start=3, end=13)]
    document = api.add(1)
    typist.open(f"{api.server.url}/documents/{document.id}")
    typist.press("e", "Shift+ArrowDown", "Shift+ArrowDown", "Delete")  # the stamp, and the first of two equal lines
    typist.type("Sir:\n")
    typist.press("End", "Delete", "Enter")  # a join that has no outline, cut again
    typist.type("paid ")
    typist.press(*["ArrowRight"] * 8, "Enter", "ArrowRight", "Alt+u", "Alt+u", "Alt+x")
    typist.sees("Sir:\nditto\npaid to John \n[del: Smith], ten\nmoved\nlast")
    typist.press("Control+z", "ArrowDown", "Home", "Shift+ArrowDown", "Control+x", "Control+Home", "Control+v")
    typist.sees("moved\nSir:\nditto\npaid to John \nSmith, ten\nlast")
    typist.press("Control+z", "Control+z")
    typist.sees("Sir:\nditto\npaid to John \nSmith, ten\nmoved\nlast")
    typist.press("Control+Shift+z", "Control+y", "Control+Enter")

    found = verified(document).lines
    assert [(line.text, box_of(line)) for line in found] == [
        ("moved", (5, 85, 115, 103)),
        ("Sir:", None),
        ("ditto", (5, 45, 115, 63)),
        ("paid to John ", (5, 65, 82, 83)),
        ("Smith, ten", (82, 65, 115, 83)),
        ("last", (5, 105, 115, 123)),
    ]
    tags = [(line.text[tag.start : tag.end], tag.continued) for line in found for tag in line.tags]
    assert tags == [("John ", False), ("Smith", True)]


def test_typing_goes_on_after_dialogs_the_last_doubt_another_tab_and_an_ended_sign_in(api, script, typist):
    script.lines[1] = lines("first", "a doubt~ end")
    document = api.add(2)
    url = f"{api.server.url}/documents/{document.id}/pages/1"
    typist.open(url)
    typist.press("Tab", "e", "ArrowRight", "Tab", "Tab")
    typist.type(" is a ")
    for number in range(1, 6):
        typist.click(f"header .menu button:nth-child({number})")
        typist.finds("dialog[open]")
        if number == 1:
            typist.type("torn\n")
        elif number % 2:
            typist.press("Escape")
        else:
            typist.click("dialog .close")
        typist.type(str(number))
    typist.press("Alt+p", "Escape")
    typist.click("header .state")
    typist.type("s")
    typist.press("Alt+u")
    typist.sees("first\na doubt is a [12345s?] end")

    typist.go_to_tab(1)
    typist.open(url)
    typist.go_to_tab(0)
    typist.type(" one")
    typist.go_to_tab(1)
    typist.sees("first\na doubt is a [12345s?] one end")
    typist.press("e", "x")
    typist.goto("about:blank")
    typist.go_to_tab(0)
    typist.sees("xfirst\na doubt is a [12345s?] one end")

    api.call("RevokeTokens", member="owner")
    typist.finds(".sign-in-offer")
    typist.type(" two\nthree")
    typist.click(".sign-in-offer button")
    typist.type(f"{api.member('owner', 'owner').server.token}\n")
    typist.until("document.querySelector('.sign-in-offer')", None)
    typist.type(" four")
    typist.press("Control+Enter")
    page = verified(document)
    assert (page.text, page.flag) == ("xfirst\na doubt is a [12345s?] one two\nthree four end", "torn")
    assert document.call("GetPage", 2).revision == 0
