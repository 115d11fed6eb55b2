"""Finding a word, and seeing where it is written."""

import re

import pytest
from playwright.sync_api import expect

from inkloop.core.layout import Line


def test_a_hit_shows_its_line_and_opens_there(page, api, script):
    outline = [(10, 100), (110, 100), (110, 116), (10, 116)]
    script.lines[1] = [Line(text="baptised this day"), Line(text="𝔄 son of Lefèbure", polygon=outline)]
    document = api.add(1, title="Register")
    api.add(1, title="Another register")
    page.goto(f"/documents/{document.id}/overview")
    page.get_by_role("link", name="Search its text").click()
    expect(page.get_by_label("Words to find")).to_be_focused()
    page.keyboard.type("LEFEBVRE\n")

    hit = page.get_by_role("listitem")
    expect(hit).to_contain_text(re.compile("Register · Page 1.*Not verified"))
    expect(hit.locator("mark")).to_have_text("Lefèbure")
    stored = document.call("GetPage", 1)
    expect(hit.get_by_role("link")).to_have_attribute("href", f"/documents/{document.id}/pages/{stored.id}?line=1")
    expect(hit.locator("img")).to_have_js_property("naturalWidth", stored.width)
    window, image = hit.locator(".line-cut").bounding_box(), hit.locator("img").bounding_box()
    middle = (window["y"] + window["height"] / 2 - image["y"]) * stored.height / image["height"]
    assert middle == pytest.approx(108, abs=1)

    page.get_by_role("link", name="Search every document").click()
    expect(hit).to_have_count(2)
    hit.get_by_text("Register", exact=True).click()
    expect(page).to_have_url(re.compile(f"/documents/{document.id}/pages/{stored.id}"))
    page.go_back()
    expect(hit).to_have_count(2)


def test_further_hits_come_on_request_and_no_hit_says_why(page, api):
    document = api.add(21)
    document.call("TranscribeRest")
    document.settle()
    page.goto("/search?q=page")
    expect(page.get_by_role("listitem")).to_have_count(20)
    page.get_by_role("button", name="Show more").click()
    expect(page.get_by_text("21 lines found,")).to_be_visible()

    page.goto("/search?q=absent")
    expect(page.get_by_text("Nothing was found")).to_be_visible()
