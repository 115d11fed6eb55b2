"""The verify screen, as its tests see it."""

from playwright.sync_api import expect

from inkloop.core.layout import Line, Word
from tests.api import eventually

MARGIN, SCAN_WIDTH = 16, 120


def box_of(line):
    """Left, top, right and bottom, or None for a line that has no place."""
    xs, ys = [point.x for point in line.polygon], [point.y for point in line.polygon]
    return (min(xs), min(ys), max(xs), max(ys)) if xs else None


def lines(*texts):
    """One under another on the test scans. A word that ends in `~` is doubtful."""
    return [
        Line(
            text=text.replace("~", ""),
            polygon=[(5, top), (115, top), (115, top + 18), (5, top + 18)],
            baseline=[(5, top + 14), (115, top + 14)],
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

    def on_scan(self, x, y):
        """Where a pixel of a test scan is on the screen, while the scan fits the width and shows its top."""
        box = self.page.locator(".viewer").bounding_box()
        scale = (box["width"] - 2 * MARGIN) / SCAN_WIDTH
        return box["x"] + MARGIN + x * scale, box["y"] + MARGIN + y * scale

    def drag(self, start, end):
        self.page.mouse.move(*self.on_scan(*start))
        self.page.mouse.down()
        self.page.mouse.move(*self.on_scan(*end), steps=4)
        self.page.mouse.up()

    def says(self, text):
        expect(self.page.locator(".message")).to_contain_text(text)

    def go_offline(self):
        """Until a poll has failed, an earlier one may still bring news."""
        self.page.context.set_offline(True)
        expect(self.page.locator(".saving")).to_contain_text("No connection")

    def saved(self):
        expect(self.page.locator(".saving")).to_have_text("Saved")
