"""The verify screen, as its tests see it."""

from playwright.sync_api import expect

from inkloop.core.layout import Line, Word
from tests.api import eventually


def lines(*texts):
    """One under another on the test scans. A word that ends in `~` is doubtful."""
    return [
        Line(
            text=text.replace("~", ""),
            polygon=[(5, top), (115, top), (115, top + 18), (5, top + 18)],
            words=[Word(text=word.rstrip("~"), doubtful=word.endswith("~")) for word in text.split()],
        )
        for text, top in zip(texts, range(5, 160, 20), strict=False)
    ]


class Screen:
    def __init__(self, page, document, where=""):
        self.page, self.document = page, document
        self.text = page.get_by_label("Text of the page")
        self.notices = page.locator(".page-notices")
        self.dialog = page.get_by_role("dialog")
        self.current_line = page.locator(".text-line.current")
        page.goto(f"/documents/{document.id}{where}")
        self.ready()

    def ready(self):
        """The address is set last, and the thumbnails come with the list of pages."""
        expect(self.text).to_be_focused()
        self.page.wait_for_url("**/pages/*")
        expect(self.page.locator(".strip button:not([data-state])")).to_have_count(0)

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)

    def type(self, text):
        self.page.keyboard.type(text)

    def shows(self, number, text=None):
        expect(self.page.get_by_label("Page number")).to_have_value(str(number))
        expect(self.notices).not_to_contain_text("Fetching")
        if text is not None:
            expect(self.text).to_have_value(text)

    def stored(self, number, state):
        def reached():
            self.page.wait_for_timeout(1)  # Playwright runs its routes only while it is called
            return (found := self.document.call("GetPage", number)).state == state and found

        return eventually(reached)

    def history(self, number):
        return [(it.action, it.text) for it in self.document.call("ListRevisions", number).revisions]

    def go_offline(self):
        """Until a poll has failed, an earlier one may still bring news."""
        self.page.context.set_offline(True)
        expect(self.page.locator(".saving")).to_contain_text("No connection")

    def saved(self):
        expect(self.page.locator(".saving")).to_have_text("Saved")
