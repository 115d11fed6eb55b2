"""ZIPs, passwords, later batches and transcriptions."""

import io
import subprocess
import zipfile

import pytest
from sqlalchemy import select, update

from inkloop.core import limits
from inkloop.core.errors import WrongState
from inkloop.store.tables import Source, Task
from tests import scans
from tests.api import Api, eventually


def test_a_zip_gives_its_scans_in_its_place_and_names_the_rest(api):
    inside = {
        "box/10.jpg": scans.encoded(10),
        "box\\2v": scans.encoded(2, "TIFF"),
        "box/2r.webp": scans.encoded(2, "WEBP"),
        "box/3.pdf": scans.pdf(2),
        "box/4.jpg": b"torn",
        "box/Thumbs.db": b"x",
        "__MACOSX/box/._10.jpg": b"x",
        "box/notes.docx": scans.zipped({"[Content_Types].xml": b"", "word/media/1.jpg": scans.encoded(1)}),
        "box/more.zip": scans.zipped({"1.jpg": scans.encoded(1)}),
        "../../up.png": scans.encoded(1, "PNG"),
    }
    document = api.add({"a.jpg": scans.encoded(1), "b": scans.zipped(inside), "c.jpg": scans.encoded(3), "d.ini": b"x"})
    names = ["../../up.png", "box/2r.webp", "box/2v", "box/3.pdf", "box/3.pdf", "box/4.jpg", "box/10.jpg"]
    assert [page.source for page in document.pages()] == ["a.jpg", *(f"b/{name}" for name in names), "c.jpg"]
    assert [page.source for page in document.pages() if page.state == "failed"] == ["b/box/4.jpg"]
    assert set(document.left_out()) == {"b/box/more.zip", "b/box/notes.docx", "d.ini"}
    assert (document.get().left_out, document.get().expected_pages) == (3, 9)


def test_an_interrupted_zip_goes_on_with_no_page_twice(api, deployment, rest_of_split):
    document = api.start({"a.zip": scans.zipped({f"{number}.jpg": scans.encoded(number) for number in range(60)})})
    eventually(lambda: document.get().pages)
    deployment.execute(update(Task).filter_by(document_id=document.id, kind="split").values(claim=None, due_at=0))
    rest_of_split.set()
    document.settle()
    assert [page.source for page in document.pages()] == [f"a.zip/{number}.jpg" for number in range(60)]


def test_a_zip_that_unpacks_to_too_much_or_is_cut_short_is_refused(api):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        archive.writestr("1.jpg", scans.encoded(1))
        archive.filelist[0].file_size = limits.UNPACKED_BYTES + 1
    for content, reason in ((buffer.getvalue(), "at most 64 GB"), (buffer.getvalue()[:200], "cut short")):
        document = api.add({"a.zip": content}).get()
        assert (document.state, reason in document.reason) == ("failed", True)


def test_a_password_opens_a_pdf_on_a_second_try_and_is_not_kept(small):
    document = Api(small.server).add({"a.pdf": scans.locked_pdf("sesame seeds")})
    assert "protected by a password" in document.get().reason
    assert "does not open" in document.add({"a.pdf": scans.locked_pdf("sesame seeds")}, "barley").reason
    opened = document.add({"a.pdf": scans.locked_pdf("sesame seeds")}, "sesame seeds")
    assert (opened.state, opened.reason, document.states()) == ("done", "", ["blank"])
    assert small.rows(select(Source.password).filter_by(document_id=document.id)) == [""]
    assert subprocess.run(["grep", "-rq", "sesame seeds", small.store.blobs.root.parent]).returncode == 1
    document.call("DeleteDocument")


def test_added_pages_reopen_a_document_and_a_refused_batch_costs_it_nothing(api, monkeypatch):
    document = api.add({"1.jpg": scans.encoded(1)})
    document.confirm(1, "kept")
    document.call("AddFiles", files=[{"name": "abandoned.jpg", "size": 9}])
    assert document.settle().state == "done"
    assert document.add({"1.jpg": scans.encoded(2)}).state == "processing"
    monkeypatch.setattr(limits, "DOCUMENT_PAGES", 4)
    refused = document.add({"long.pdf": scans.pdf(3)})
    assert (refused.state, refused.expected_pages) == ("processing", 2)
    assert "at most 4 pages" in document.left_out()["long.pdf"]
    assert [page.text for page in document.pages()] == ["kept", "page 2\nkept"]


def test_no_files_are_added_during_a_split(api, rest_of_split):
    document = api.start(2)
    with pytest.raises(WrongState, match="still being split"):
        document.upload({"1.jpg": b""})


TRANSCRIBED = {
    "1.jpg": scans.encoded(1),
    "1.TXT": "\ufeff{one}\r\n".encode(),
    "2.jpg": scans.encoded(2),
    "2.txt": b"passed over",
    "alto/2.xml": scans.alto({"two": (20, 20, 100, 40)}, size=(240, 320)),
    "3.pdf": scans.pdf(2),
    "3.txt": b"three\ffour",
    "5.jpg": scans.encoded(5),
    "5.xml": b"<notes/>",
    "6.txt": b"no scan",
}


def test_transcriptions_are_shown_but_teach_nothing_until_a_person_confirms_them(api, script):
    document = api.add(TRANSCRIBED)
    assert [(page.text, page.verified, page.imported) for page in document.pages()] == [
        *((text, False, True) for text in ("{one}", "two", "three", "four")),
        ("page 5", False, False),
    ]
    assert (set(document.left_out()), script.refits) == ({"2.txt", "5.xml", "6.txt"}, 0)
    assert document.seen_by(api.member("second")).confirm(2, "two!").verified
    (line,) = document.call("GetPage", 2).lines
    assert {(point.x, point.y) for point in line.polygon} == {(10, 10), (60, 10), (60, 30), (10, 30)}
    assert document.text(5) == "page 5\ntwo!"


def test_transcriptions_are_verified_or_ignored_when_the_user_says_so(api):
    verified = api.add(TRANSCRIBED, transcriptions="verified")
    assert [page.verified_by for page in verified.pages()] == ["admin"] * 4 + [""]
    assert verified.text(5) == "page 5\nfour\nthree\ntwo\n{one}"
    assert verified.call("GetPage", 1).HasField("reading")  # which places its lines
    assert api.add(TRANSCRIBED, transcriptions="ignore").text(1) == "page 1"


def test_a_transcription_with_another_number_of_pages_is_not_guessed_at(api):
    document = api.add({"a.pdf": scans.pdf(2), "a.txt": b"all of it", "b.jpg": b"torn", "b.txt": b"lost"})
    assert document.text(1) == "page 1"
    assert [reason[:14] for reason in document.left_out().values()] == ["it has 1 pages", "its scan canno"]
