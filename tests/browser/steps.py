"""Things that a person does on several screens."""

from tests.api import Doc

MOST_TABS = 40


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def tab_to(control):
    control.wait_for()
    for _ in range(MOST_TABS):
        if control.evaluate("(element) => element === document.activeElement"):
            return
        control.page.keyboard.press("Tab")
    raise AssertionError(f"Tab never reaches {control}")


def only_document(api):
    (document,) = api.listed("ListDocuments", "documents")
    return Doc(api, document.id)


def overview(page, document):
    page.goto(f"/documents/{document.id}/overview")
    page.get_by_role("region", name="Status").wait_for()


def choose_files(page, files, where="/new"):
    page.goto(where)
    chosen = [{"name": name, "mimeType": "", "buffer": content} for name, content in files.items()]
    page.locator("input[type=file][multiple]").set_input_files(chosen)
    page.get_by_role("list", name="Files to send").wait_for()
