"""Adding a document, following it and exporting it."""

import json
import re

from playwright.sync_api import expect

from inkloop.core.errors import BadInput
from tests import scans
from tests.api import eventually
from tests.browser.steps import button, choose_files, only_document, overview, tab_to


def test_from_upload_to_export_by_keyboard_alone(page, api):
    keyboard = page.keyboard
    diary = {"name": "Diary.pdf", "mimeType": "application/pdf", "buffer": scans.pdf(2)}
    page.on("filechooser", lambda chooser: chooser.set_files(diary))
    tab_to(page.get_by_role("link", name="Add a document"))
    keyboard.press("Enter")
    tab_to(button(page, "Choose files"))
    keyboard.press("Enter")
    expect(page.get_by_label("Title")).to_have_value("Diary")
    tab_to(button(page, "Upload and read"))
    keyboard.press("Enter")
    page.wait_for_url("**/overview")
    document = only_document(api)
    document.settle()

    tab_to(page.get_by_role("link", name="Verify Diary"))
    keyboard.press("Enter")
    for number in (1, 2):
        page.get_by_text(f"page {number}", exact=True).first.wait_for()
        keyboard.press("Enter")
        eventually(lambda number=number: document.call("GetPage", number).verified)

    page.go_back()
    expect(page.get_by_role("heading", name="2 of 2 pages verified")).to_be_visible()
    tab_to(page.get_by_label("Format"))
    keyboard.type("Data")
    tab_to(button(page, "Export"))
    with page.expect_download() as download:
        keyboard.press("Enter")
    assert download.value.suggested_filename == "Diary.json"
    pages = json.loads(download.value.path().read_text())["pages"]
    assert [(each["text"].splitlines()[0], each["verified_by"]) for each in pages] == [
        ("page 1", "owner"),
        ("page 2", "owner"),
    ]


def test_a_dropped_folder_is_sifted_and_sent_in_natural_order(page, api, tmp_path):
    folder = tmp_path / "Letters"
    (folder / "__MACOSX").mkdir(parents=True)
    (folder / "later").mkdir()
    for name in ("10.jpg", "2.jpg", "later/no ending", ".hidden.jpg", "__MACOSX/2.jpg", "Thumbs.db"):
        (folder / name).write_bytes(scans.encoded(1))
    (folder / "notes.txt").write_text("not a scan")
    page.goto("/new")
    button(page, "Choose files").wait_for()

    chromium = page.context.new_cdp_session(page)
    dragged = {"items": [], "files": [str(folder)], "dragOperationsMask": 1}
    for step in ("dragEnter", "dragOver", "drop"):
        chromium.send("Input.dispatchDragEvent", {"type": step, "x": 400, "y": 300, "data": dragged})

    expect(page.get_by_role("list", name="Files to send").get_by_role("listitem")).to_have_count(4)
    page.get_by_label("Budget").fill("2.5")
    button(page, "Upload and read").click()
    page.wait_for_url("**/overview")
    document = only_document(api)
    assert (document.settle().title, document.get().budget_usd) == ("Letters", 2.5)
    assert [each.source for each in document.pages()] == ["Letters/2.jpg", "Letters/10.jpg", "Letters/later/no ending"]
    page.reload()
    expect(page.get_by_role("list", name="Files left out")).to_have_text(re.compile(r"^Letters/notes.txt: \w"))


def test_a_broken_upload_goes_on_from_the_files_that_are_missing(page, api):
    sent = []

    def drop_the_fifth(route):
        sent.append(route.request.url)
        return route.abort() if len(sent) == 5 else route.continue_()

    page.route("**/blobs/**", drop_the_fifth)
    choose_files(page, {f"{number}.jpg": scans.encoded(number) for number in range(1, 7)})
    button(page, "Upload and read").click()
    expect(page.get_by_role("dialog")).to_contain_text(re.compile(r"5 of 6 files.*\.jpg was not sent"))
    page.keyboard.press("Enter")
    page.wait_for_url("**/overview")
    assert len(sent) == 7
    assert only_document(api).settle().pages == 6


def test_a_cancelled_upload_leaves_no_document(page, api):
    page.route("**/blobs/**", lambda route: route.abort())
    choose_files(page, {"1.jpg": scans.encoded(1)})
    button(page, "Upload and read").click()
    with page.expect_response(lambda reply: reply.request.method == "DELETE"):
        button(page, "Cancel the upload").click()
    assert not list(api.listed("ListDocuments", "documents"))


def test_an_owner_steers_a_document(page, api):
    document = api.add(12)
    overview(page, document)

    button(page, "Pause").click()
    expect(button(page, "Resume")).to_be_focused()
    assert document.get().state == "paused"
    page.keyboard.press("Enter")
    button(page, "Transcribe the rest").click()
    button(page, "Transcribe").click()
    expect(page.get_by_text("12 read, not verified")).to_be_visible()

    button(page, "Change the budget").click()
    page.get_by_label("Budget in US dollars").fill("3")
    page.keyboard.press("Enter")
    expect(page.get_by_role("region", name="Settings")).to_contain_text("$3.00")
    button(page, "Edit title and catalogue").click()
    page.get_by_label("Shelfmark").fill("MS 12")
    page.keyboard.press("Enter")
    expect(page.get_by_role("region", name="Catalogue")).to_contain_text("MS 12")
    expect(button(page, "Edit title and catalogue")).to_be_focused()
    expect(page.get_by_label("Link to cite", exact=True)).to_have_value(page.url)

    button(page, "Delete").click()
    expect(button(page, "Cancel")).to_be_focused()
    button(page, "Move to the trash").click()
    expect(page.get_by_role("heading", name="No documents yet")).to_be_visible()


def test_failed_flagged_and_proposed_pages_ask_for_attention(page, api, script):
    script.faults[1] = [BadInput("The ink has faded.")]
    document = api.add(3)
    document.call("TranscribeRest")
    document.settle()
    verifier = document.seen_by(api.member("verifier"))
    verifier.call("UpdatePage", 2, flag="Torn corner", label="1v")
    overview(page, document)
    page.get_by_label("Require a second person").check()
    page.get_by_text("Pages now need").wait_for()
    verifier.confirm(3, "proposed")

    button(page, "Pause").click()
    waiting = page.get_by_role("region", name="Needs attention").get_by_role("listitem")
    expect(waiting).to_have_text(
        ["Page 2 (1v)verifier: Torn corner", "Page 3Proposed by verifier", re.compile("Page 1.*The ink has faded")]
    )
    button(page, "Resume").click()
    button(page, "Read failed pages again").click()
    expect(waiting).to_have_count(2)


def test_the_chart_shows_each_pages_corrections_and_a_persons_pages_reopen(page, api):
    document = api.add(3)
    verifier = document.seen_by(api.member("verifier"))
    for number, added, seconds in ((1, " of ten words", 40), (2, "", 5)):
        reading = verifier.call("GetPage", number, wait=True).reading
        verifier.confirm(number, reading.text + added, reading_id=reading.id, seconds=seconds)
    overview(page, document)

    bars = page.locator(".chart rect")
    expect(bars).to_have_text(["Page 1: 68.4", "Page 2: 0"])
    button(page, "Time").click()
    expect(bars).to_have_text(["Page 1: 40", "Page 2: 5"])

    button(page, "Reopen the pages of verifier").click()
    button(page, "Reopen 2 pages").click()
    expect(page.get_by_role("heading", name="0 of 3 pages verified")).to_be_visible()


def test_the_lexicon_finds_and_strikes_a_word(page, api):
    document = api.add(2)
    document.confirm(1, "Bronod notaire")
    document.confirm(2, "Bronod")
    page.goto(f"/documents/{document.id}/lexicon")
    page.get_by_label("Words that begin with").fill("Bro")
    expect(page.locator("tbody tr")).to_have_count(1)
    page.get_by_text("2 pages").click()
    expect(page.get_by_role("link", name="Page 2")).to_have_attribute("href", f"/documents/{document.id}/pages/2")

    button(page, "Strike Bronod").click()
    expect(button(page, "Restore Bronod")).to_be_focused()
    assert [word.word for word in document.call("ListWords").words if word.struck] == ["Bronod"]
