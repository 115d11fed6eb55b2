"""Removing and restoring, and what the list of documents says."""

from playwright.sync_api import expect

from inkloop.core.errors import BadInput
from tests.browser.steps import button, overview


def test_a_removed_page_is_restored_and_a_deleted_document_goes_for_good(page, api):
    api.add(1, title="Mistake").call("DeleteDocument")
    document = api.add(3, title="Log")
    document.confirm(1, "quillwort")
    page.goto(f"/documents/{document.id}/pages")
    page.get_by_role("option").first.click()
    button(page, "Remove").click()
    button(page, "Move to the trash").click()
    expect(page.get_by_role("option")).to_have_count(2)

    page.get_by_role("link", name="Documents").click()
    page.get_by_role("link", name="Trash").click()
    button(page, "Restore Page 1 of “Log”").click()
    page.get_by_text("Page 1 of “Log” is back.").wait_for()
    assert document.text(1) == "quillwort"
    button(page, "Empty the trash").click()
    expect(button(page, "Cancel")).to_be_focused()
    button(page, "Delete for good").click()
    page.get_by_text("The trash is empty.").wait_for()


def test_failures_and_unverified_readings_are_called_what_they_are(page, api, script):
    api.add(2, title="Read")
    script.faults = {number: [BadInput("The ink has faded.")] for number in (1, 2)}
    failed = api.add(2, title="Faded")
    page.goto("/")
    faded, read = (page.get_by_role("listitem").nth(row) for row in (0, 1))
    expect(faded).to_contain_text("Every page failed")
    expect(read).to_contain_text("0 of 2 pages verified, 2 read and not verified")
    overview(page, failed)
    status = page.get_by_role("region", name="Status")
    expect(status).to_contain_text("2 pages could not be read")
    expect(status).not_to_contain_text("ready to export")


def test_the_list_fetches_only_the_rows_that_it_shows(page, api):
    for number in range(52):
        api.call("CreateDocument", title=f"Été {number}")
    page.goto("about:blank")  # or the response could be the last screen's
    with page.expect_response("**/api/v1/documents?*") as listed:
        page.goto("/")
    assert len(listed.value.json()["documents"]) == 50
    button(page, "Show more").click()
    expect(page.get_by_role("listitem")).to_have_count(52)
    page.get_by_label("Filter by title or shelfmark").fill("éTÉ 0")
    expect(page.get_by_role("listitem")).to_have_count(1)
