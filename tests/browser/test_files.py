"""What goes in besides plain scans, and what comes out."""

import json
import zipfile

from playwright.sync_api import expect

from inkloop.core.files import natural_key
from tests import scans
from tests.browser.steps import button, choose_files, only_document, overview
from tests.scans import locked_pdf


def send(page):
    button(page, "Upload and read").click()
    page.wait_for_url("**/overview")


def test_a_protected_pdf_opens_on_a_second_try(page, api):
    choose_files(page, {"Will.pdf": locked_pdf("sesame seeds")})
    expect(page.get_by_label("Transcriptions")).to_be_hidden()
    send(page)
    button(page, "Try again with a password").click()
    expect(page.get_by_label("Password of the files")).to_be_focused()
    page.keyboard.type("sesame seeds\n")
    page.get_by_text("1 page came in.").wait_for()
    assert only_document(api).settle().state == "done"
    assert "sesame" not in page.evaluate("JSON.stringify([localStorage, sessionStorage, location.href])")


def test_the_list_is_in_the_servers_order_and_a_second_folders_namesakes_follow(page, api):
    names = ["Scan 1.jpg", "Scan (2).jpg", "Scan.jpg", "scan 01a.jpg", "10.jpg", "2v.jpg", "2.jpg", "É.jpg", "_f.b.jpg"]
    choose_files(page, {name: scans.encoded(number) for number, name in enumerate(names)})
    second = {"2.jpg": scans.encoded(20), "3.jpg": scans.encoded(0), "10.jpg": scans.encoded(4)}
    chosen = [{"name": name, "mimeType": "", "buffer": content} for name, content in second.items()]
    page.locator("input[type=file][multiple]").set_input_files(chosen)
    expected = [*sorted(names, key=natural_key), "set 2/2.jpg", "set 2/3.jpg"]
    expect(page.get_by_role("list", name="Files to send").get_by_role("listitem")).to_have_text(expected)
    send(page)
    expect(page.get_by_role("list", name="Duplicates")).to_contain_text("(set 2/3.jpg) is the same scan as page")
    button(page, "Move 1 repeated page to the trash").click()
    expect(page.get_by_role("list", name="Duplicates")).to_be_hidden()
    assert [it.source for it in only_document(api).pages()] == expected[:-1]


def test_dead_pages_get_a_password_or_another_scan(page, api, axe):
    document = api.add({"1.jpg": scans.encoded(1), "2.pdf": locked_pdf("sesame"), "3.jpg": scans.encoded(3)[:700]})
    overview(page, document)
    button(page, "Read failed pages again").click()
    button(page, "Give the password of page 2").wait_for()
    axe(page)
    button(page, "Give the password of page 2").click()
    page.keyboard.type("sesame\n")
    page.get_by_text("1 page came in.").wait_for()
    button(page, "Read failed pages again").click()
    button(page, "Replace the scan of page 3").click()
    page.get_by_label("New scan").set_input_files({"name": "new.jpg", "mimeType": "", "buffer": scans.encoded(3)})
    button(page, "Replace").click()
    expect(button(page, "Read failed pages again")).to_be_hidden()
    document.settle()
    assert document.states() == ["transcribed", "blank", "transcribed"]


def test_added_pages_come_last_with_their_transcriptions_and_cancelling_keeps_the_document(page, api):
    document = api.add(1)
    more = {"more.zip": scans.zipped({"2.jpg": scans.encoded(2), "2.txt": "typed long ago"})}
    page.route("**/blobs/**", lambda route: route.abort(), times=1)
    choose_files(page, more, f"/documents/{document.id}/add")
    button(page, "Upload and read").click()
    button(page, "Try again").wait_for()
    with page.expect_response("**/files"):
        button(page, "Cancel the upload").click()

    document.call("AddFiles", files=[{"name": "abandoned.jpg", "size": 9}])
    page.get_by_label("Transcriptions").select_option("verified")
    send(page)
    assert (document.settle().pages, document.left_out()) == (2, {})
    assert (document.text(2), document.pages()[1].verified_by) == ("typed long ago", "owner")


def test_addresses_are_announced_by_name_in_the_order_typed(page):
    announced = []

    def note(route):
        announced.append(route.request.post_data_json)
        route.fulfill(json={"uploads": []})

    page.route("**/files", note)  # so the server never hears of them, and fetches nothing
    page.route("**/ingest", note)
    page.goto("/new")
    addresses = ["https://library.example/b/manifest.json?key=1", "https://library.example/a/manifest.json"]
    page.get_by_label("Addresses").fill("\n".join(addresses))
    expect(page.get_by_label("Title")).to_have_value("manifest")
    send(page)
    *files, start = announced
    assert [(it["start_over"], it["files"][0]["name"], it["files"][0]["url"]) for it in files] == [
        (True, "manifest.json", addresses[0]),
        (False, "manifest.json (2)", addresses[1]),
    ]
    assert start["keep_order"]


def test_every_format_downloads_under_the_documents_title(page, api):
    document = api.add(1, title="Diary")
    overview(page, document)
    names = []
    for option in page.get_by_label("Format").get_by_role("option").all():
        page.get_by_label("Format").select_option(option.get_attribute("value"))
        with page.expect_download() as download:
            button(page, "Export").click()
        names.append(download.value.suggested_filename.removeprefix("Diary."))
        assert zipfile.is_zipfile(download.value.path()) == names[-1].endswith(("zip", "docx", "xlsx"))
    zips = ["page.zip", "transkribus.zip", "alto.zip"]
    assert names == ["txt", "md", "docx", "pdf", "xlsx", "csv", "json", "tei.xml", *zips]


def test_several_documents_export_their_verified_pages(page, api, axe):
    for title in ("One", "Two", "Three"):
        api.add(2, title=title).confirm(2, f"of {title}")
    page.reload()
    button(page, "Export several").click()
    page.get_by_label("All", exact=True).check()
    page.get_by_label("Two", exact=True).uncheck()
    page.get_by_label("Format").select_option("json")
    page.get_by_label("Verified pages only").check()
    axe(page)
    with (
        page.expect_download(lambda it: it.suggested_filename == "One (verified).json") as one,
        page.expect_download(lambda it: it.suggested_filename == "Three (verified).json") as three,
    ):
        button(page, "Export").click()
    expect(page.get_by_role("dialog")).to_contain_text("2 of 2 documents exported")
    texts = [[at["text"] for at in json.loads(it.value.path().read_bytes())["pages"]] for it in (one, three)]
    assert texts == [["of One"], ["of Three"]]
