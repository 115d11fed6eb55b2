"""What must hold on every screen."""

import pytest
from playwright.sync_api import expect

from tests import scans
from tests.browser.steps import button, choose_files

MARKUP = "<img src=x onerror=alert(1)><b>bold"


@pytest.fixture
def document(api):
    """It has markup wherever a person can put text, and something in every panel."""
    files = {f"{MARKUP}.pdf": scans.pdf(2), f"{MARKUP}.jpg": b"damaged", f"notes {MARKUP}.doc": b"notes"}
    document = api.add(files, title=MARKUP, catalogue={"shelfmark": MARKUP})
    reading = document.call("GetPage", 2, wait=True).reading
    document.confirm(2, f"Bronod {MARKUP}", reading_id=reading.id, seconds=30)
    document.call("UpdatePage", 3, flag=MARKUP, label="<b>1r")
    api.call("CreateToken", member="script", role="viewer", label=MARKUP)
    return document


def test_markup_is_shown_as_text(page, document):
    for path, times in (("/", 2), (f"/documents/{document.id}/overview", 5), ("/search?q=Bronod", 2), ("/account", 1)):
        page.goto(path)
        page.get_by_text(MARKUP).first.wait_for()
        assert page.locator("main").inner_text().count(MARKUP) >= times
        expect(page.locator("b, img[src=x]")).to_have_count(0)

    choose_files(page, {f"{MARKUP}.jpg": scans.encoded(1), f"{MARKUP}.txt": b"notes"})
    expect(page.get_by_role("listitem")).to_contain_text([f"{MARKUP}.jpg", f"{MARKUP}.txt"])
    expect(page.locator("b, img[src=x]")).to_have_count(0)


@pytest.mark.parametrize(("scheme", "width"), [("light", 1366), ("dark", 768)])
def test_every_screen_is_accessible_and_fits(api, sign_in, axe, document, scheme, width):
    def check(path=None, shown="h1"):
        if path:
            page.goto(path)
        page.locator(shown).first.wait_for()
        axe(page)
        assert page.evaluate("document.documentElement.scrollWidth") <= width

    page = sign_in(color_scheme=scheme, viewport={"width": width, "height": 900})
    check()
    check(f"/join#{api.call('CreateInvitation', role='owner').code}")
    page.get_by_label("Name").fill(f"owner-{api.server.workspace}")
    page.get_by_label("Password").fill("a long password")
    page.keyboard.press("Enter")
    check(shown=".documents")
    choose_files(page, {"1.jpg": scans.encoded(1), "notes.txt": b"notes"})
    check()
    check(f"/documents/{document.id}/overview", ".chart")
    button(page, "Delete").click()
    check(shown="dialog")
    check(f"/documents/{document.id}/pages", ".page-tile img")
    page.get_by_role("option").last.click()
    button(page, "Split").click()
    check(shown="dialog")
    check(f"/documents/{document.id}/lexicon", "table")
    check("/search?q=Bronod", "mark")
    check("/people", "table")
    check("/account", "table")
    check("/documents/unknown/overview", "text=This cannot be shown")
