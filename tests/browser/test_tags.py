"""Tagging words, and the index of names."""

from playwright.sync_api import expect

from inkloop.core.layout import Layout
from tests.browser.registers import add, written
from tests.browser.steps import button
from tests.browser.verifying import Screen


def prose(*texts):
    return Layout(lines=[written(text, 20, level) for level, text in enumerate(texts)])


def tags(page):
    return [
        (tag.kind, line.text[tag.start : tag.end], tag.value, tag.continued) for line in page.lines for tag in line.tags
    ]


def test_a_name_is_tagged_once_and_offered_wherever_else_it_stands(api, script, sign_in, axe):
    pages = (
        prose("𐌰 saw Jean", "Turgot at Bath, wth", "JEAN TURGOT in a bath", "Jean Turgot junior, 9 Mars"),
        prose("to Jean Tur-", "got of Bath"),
        prose("Jean Dupont", "and Turgot", "wrote Jean Turgut"),
    )
    page = sign_in(api.member("anna").server.token, has_touch=True)
    screen = Screen(page, add(api, script, *pages, columns=()))
    offer = page.locator(".tag-offer")
    screen.press("e", "End", *["ArrowLeft"] * 4, *["Shift+ArrowRight"] * 12, "Alt+w", "Alt+n")
    expect(offer).to_contain_text("JEAN TURGOT in a bath")
    screen.press("Alt+n")
    axe(page)
    screen.type("Turgot, Jean\n")
    screen.press("Alt+y", "Alt+v")
    expect(offer).to_be_empty()

    screen.press("ArrowRight", "End", "Alt+b")
    screen.type("with\n him")
    screen.press("Alt+m")
    screen.type("never mind")
    screen.press("Escape")
    screen.type(".")
    screen.press(*["ArrowLeft"] * 11)
    button(page, "Place").tap()
    screen.press("Control+End", *["Shift+ArrowLeft"] * 6, "Alt+k", "Alt+m")
    screen.type("<b>sic\n")
    page.get_by_role("button", name="Date: 9 Mars").tap()
    screen.type("1742-03-09\n")
    screen.press("Alt+z", "Control+z", "Home", "Alt+w")
    button(page, "Remove the tag on Jean").tap()
    screen.type("- ")
    screen.press("Control+Enter")
    stored = screen.stored(1, "corrected")
    assert stored.text == "𐌰 saw Jean\nTurgot at Bath, wth him.\nJEAN TURGOT in a bath\n- Jean Turgot junior, 9 Mars"
    assert tags(stored) == [
        ("person", "Jean", "Turgot, Jean", False),
        ("person", "Turgot", "Turgot, Jean", True),
        ("place", "Bath", "", False),
        ("abbreviation", "wth", "with", False),
        ("person", "JEAN TURGOT", "Turgot, Jean", False),
        ("date", "9 Mars", "1742-03-09", False),
        ("note", "9 Mars", "<b>sic", False),
    ]

    screen.shows(2)
    expect(offer).to_contain_text("Tag all 2")
    page.reload()  # now only the index knows the names
    expect(offer).to_contain_text("to Jean Turgot of Bath")
    expect(page.locator(".saving")).to_have_text("Saved")
    screen.press("Alt+y", "Enter")
    assert tags(screen.stored(2, "confirmed")) == [
        ("person", "Jean Tur-", "Turgot, Jean", False),
        ("person", "got", "Turgot, Jean", True),
    ]

    page.goto(f"/documents/{screen.document.id}/lexicon")
    page.get_by_role("link", name="Names").click()
    people = page.get_by_role("region", name="People")
    expect(people.get_by_role("link")).to_have_text(["1", "2"])
    people.get_by_text("Where else").click()
    expect(people.locator(".hits p")).to_have_text(["- Jean Turgot junior, 9 Mars", "wrote Jean Turgut"])
    axe(page)
    page.get_by_label("Find a name").fill("bath")
    expect(people).to_have_count(0)
    page.get_by_role("link", name="Bath, page 1").click()
    screen.shows(1)
