"""Splits that are undone, scans that are replaced, inserted or retried, and transcriptions that come later."""

import io
import time

import pytest
from click.testing import CliRunner
from PIL import Image
from sqlalchemy import update

from inkloop.cli.main import inkloop
from inkloop.core.errors import BadInput, Conflict, WrongState
from inkloop.core.layout import Line
from inkloop.documents import sweep
from inkloop.store.tables import Page, Revision
from tests import scans
from tests.services.test_arranging import box

LEFT, RIGHT = "Dear sister Anna", "your loving brother"
small_only = pytest.mark.parametrize("deployment", ["small"], indirect=True)


def read(*placed):
    return [Line(text=text, polygon=[(x, y), (x + 40, y), (x + 40, y + 9), (x, y + 9)]) for text, x, y in placed]


def shown(document):
    return [(page.text, page.verified_by) for page in document.pages()]


def sources(document):
    return [page.source for page in document.pages()]


def send(document, files, password="", **choices):
    document.upload(files, password, start_over=True)
    document.call("StartIngest", **choices)
    return document.settle()


def chart(document):
    return [(page.number, page.edits) for page in document.call("GetLearningCurve").pages]


def test_a_split_is_undone_with_what_has_been_done_since(api, script, deployment, workspace):
    script.lines[1] = read(("Dear sister Anne", 5, 10), ("your loving brothel", 70, 10))
    document, ben = api.add({"1.jpg": scans.encoded(1), "2.jpg": scans.encoded(2)}), api.member("ben")
    document.confirm(1, f"{LEFT}\n{RIGHT}")
    document.confirm(2, "page 2")
    whole = document.call("GetPage", 1)
    deployment.execute(update(Revision).filter_by(page_id=whole.id).values(placed=""))  # as the first release left it

    assert sum(document.call("SplitPage", 1, gutter=0.5).counts.values()) == 3
    assert shown(document)[:2] == [(LEFT, "admin"), (RIGHT, "admin")]
    assert sorted(chart(document)[:2]) == [(1, 1), (2, 1)]
    document.settle()
    deployment.run(sweep.sweep(deployment.store, time.time() + 3 * sweep.DAY))
    document.call("UndoSplit", 2)
    back = document.call("GetPage", 1)
    for field in ("id", "image_hash", "text", "lines", "verified_by", "verify_time", "spread_id"):
        assert getattr(back, field) == getattr(whole, field)
    assert api.http("GET", back.image_url).content == scans.encoded(1)
    assert ([number for number, _ in chart(document)], api.call("ListTrash").items) == ([1, 2], [])
    with pytest.raises(WrongState, match="not half"):
        document.call("UndoSplit", 1)

    document.call("SplitPage", 1, gutter=0.5)
    document.call("RotatePage", 2, degrees=90)
    half = document.call("GetPage", 2)
    document.seen_by(ben).confirm(2, "your loving brother.", base_revision=half.revision)
    document.call("SplitPage", 1, gutter=0.9)
    with pytest.raises(WrongState, match="split too"):
        document.call("UndoSplit", 3)
    document.call("UndoSplit", 1)
    document.call("RemovePages", pages=["2"])
    with pytest.raises(WrongState, match="in the trash"):
        document.call("UndoSplit", 1)
    api.call("RestoreFromTrash", item_id=half.id)
    document.call("UndoSplit", 1)
    joined = document.call("GetPage", 1)
    assert (joined.text, joined.verified_by) == (f"{LEFT}\n{RIGHT}.", "ben")
    assert list(map(box, joined.lines)) == list(map(box, whole.lines))
    assert [hit.text for hit in api.call("Search", query="brother").hits] == [f"{RIGHT}."]
    assert document.seen_by(ben).call("UndoPage", 1).text == whole.text
    assert f"{RIGHT}." in [revision.text for revision in document.call("ListRevisions", 1).revisions]
    assert len(deployment.rows(Page.__table__.select().filter_by(document_id=document.id))) == 2


@small_only
def test_a_joined_spread_is_verified_only_if_people_have_seen_all_of_it(api, script):
    script.lines[1] = read((LEFT, 5, 10), (RIGHT, 70, 10))
    document = api.add(1)
    document.call("PauseDocument")
    for approval, confirmed, proposer in ((False, [1], ""), (True, [1, 2], "admin")):
        document.call("UpdateDocument", require_approval=approval)
        document.call("SplitPage", 1, gutter=0.5)
        for number in confirmed:
            document.confirm(number, document.pages()[number - 1].text + "!")
        document.seen_by(api.member("ben")).call("OpenPage", 2)
        document.call("UndoSplit", 1)
        (page,) = document.pages()
        assert (page.verified, page.proposed_by) == (False, proposer)
    assert page.text == f"{LEFT}!!\n{RIGHT}!"
    assert len(api.call("ListTrash").items) == 2  # for what Ben may have typed there


@small_only
def test_text_without_places_is_read_before_it_is_split(api, script):
    script.lines = {1: read((LEFT, 5, 10), (RIGHT, 70, 10)), 3: [Line(text="no outline")]}
    files = {"1.jpg": scans.encoded(1), "1.txt": f"{LEFT}\n{RIGHT}".encode(), "2.jpg": scans.encoded(2)}
    document = api.draft(files)
    document.call("PauseDocument")
    document.call("StartIngest", transcriptions="verified")
    document.settle()
    with pytest.raises(WrongState, match="read first"):
        document.call("SplitPage", 1, gutter=0.5)
    document.confirm(2, "typed with no reading")
    document.call("ResumeDocument")
    document.call("SplitPage", 1, gutter=0.5)
    assert shown(document)[:2] == [(LEFT, "admin"), (RIGHT, "admin")]
    with pytest.raises(WrongState, match="Most lines of page 3"):
        document.call("SplitPage", 3, gutter=0.5)


@small_only
def test_a_replaced_scan_keeps_its_text_and_no_old_outline(api, script, deployment, workspace):
    script.lines[1] = read((LEFT, 5, 10), (RIGHT, 5, 30))
    document = api.add({"1.jpg": scans.encoded(1), "2.jpg": scans.encoded(2)})
    document.confirm(1, LEFT)
    old = document.call("GetPage", 1)
    lines, regions = list(old.reading.lines), old.reading.regions
    lines[0].tags.add(kind="person", start=12, end=16)
    document.call("ConfirmPage", 1, layout={"lines": lines, "regions": regions}, image_hash=old.image_hash)
    tagged = document.call("GetPage", 1)

    document.call("PauseDocument")
    script.lines[1] = read(("Dear sistor Anna", 20, 50), ("your lovinq brother", 20, 80))
    assert send(document, {"better.png": scans.encoded(9, "PNG")}, replace="1").last_ingest.replaced == 1
    page = document.call("GetPage", 1)
    assert (page.id, page.text, page.verified, page.source) == (old.id, tagged.text, True, "better.png")
    history = document.call("ListRevisions", 1, with_lines=True)
    everywhere = [page, *history.readings, *(revision.layout for revision in history.revisions)]
    assert not any(line.polygon for layout in everywhere for line in layout.lines)
    late = document.call(
        "ConfirmPage", 1, layout={"lines": tagged.lines, "regions": regions}, image_hash=old.image_hash
    )
    assert not any(line.polygon for line in document.call("GetPage", late.id).lines)

    document.call("ResumeDocument")
    assert document.settle().pages == sum(document.get().counts.values()) == 2
    placed = document.call("GetPage", 1).lines
    assert list(map(box, placed)) == [(20, 50, 60, 59), (20, 80, 60, 89)]
    assert [(line.id, line.tags) for line in placed] == [(line.id, line.tags) for line in tagged.lines]
    document.call("UndoPage", 1)
    assert document.call("GetPage", 1).lines == placed

    refused = {"torn.jpg": b"torn", "two.pdf": scans.pdf(2), "same.png": scans.encoded(9, "PNG")}
    for name, content in refused.items():
        assert send(document, {name: content}, replace=old.id).pages == 2
    assert (set(document.left_out()), sources(document)) == (set(refused), ["better.png", "2.jpg"])

    deployment.run(sweep.sweep(deployment.store, time.time() + 3 * sweep.DAY))
    (item,) = api.call("ListTrash").items
    api.call("RestoreFromTrash", item_id=item.id)
    back = document.call("GetPage", 1)
    assert (item.is_scan, back.lines, back.reading.id) == (True, tagged.lines, tagged.reading.id)
    assert api.http("GET", back.image_url).content == scans.encoded(1)
    assert api.call("EmptyTrash").pages == 1
    assert len(deployment.blob_keys(f"{workspace}/{document.id}/images/")) == 2


@small_only
def test_pages_are_inserted_where_they_were_meant_to_go_while_people_work(api, request):
    document = api.add({f"{number}.jpg": scans.encoded(number) for number in (1, 2, 3)})
    theirs = document.seen_by(api.member("ben"))
    held, rest_of_split = theirs.call("OpenPage", 2), request.getfixturevalue("rest_of_split")
    document.upload({"new.pdf": scans.pdf(2), "z.zip": scans.zipped({"copy.jpg": scans.encoded(3)})})
    with pytest.raises(BadInput, match="from 1 to 4"):
        document.call("StartIngest", at=5)
    document.call("StartIngest", at=2)
    api.watch(document.id, lambda state: state.pages == 4)
    document.call("MovePages", 4, to=1)
    rest_of_split.set()
    assert document.settle().expected_pages == 6
    assert sources(document) == ["3.jpg", "1.jpg", "new.pdf", "new.pdf", "z.zip/copy.jpg", "2.jpg"]
    assert theirs.confirm(held.id, "mine", reading_id=held.reading.id, base_revision=0).number == 6

    document.call("RotatePage", 1, degrees=90)
    document.call("SplitPage", 2, gutter=0.5)
    twice = {page.source: page.other_source for page in document.call("ListDuplicates").duplicates}
    assert (twice["z.zip/copy.jpg"], "1.jpg" in twice) == ("3.jpg", False)
    (elsewhere,) = api.add({"other name.jpg": scans.encoded(3)}).call("ListDuplicates").duplicates
    assert (elsewhere.other_document_id, elsewhere.other_number) == (document.id, 1)


@small_only
def test_failed_files_come_in_at_their_places_through_the_command(api, tmp_path):
    def run(*words):
        server = api.server
        variables = {"INKLOOP_SERVER": server.url, "INKLOOP_TOKEN": server.token, "INKLOOP_WORKSPACE": server.workspace}
        return CliRunner().invoke(inkloop, list(map(str, words)), env=variables, catch_exceptions=False).output

    def written(name, content):
        (tmp_path / name).write_bytes(content)
        return tmp_path / name

    locked, cut_off = scans.locked_pdf("sesame"), scans.encoded(2)[:700]
    files = {"a.jpg": scans.encoded(1), "b.pdf": locked, "b.txt": b"the will", "box/c.jpg": cut_off, "d.jpg": cut_off}
    document = api.add(files | {"e.zip": scans.zipped({"1.jpg": scans.encoded(5), "2.pdf": locked})})
    with pytest.raises(WrongState, match="inkloop retry"):
        run("reread", document.id, "--failed")
    with pytest.raises(BadInput, match="No page was added"):
        run("retry", document.id, "--password", "barley")
    assert "came in: 2" in run("retry", document.id, "--password", "sesame")
    assert (document.text(2), document.left_out()) == ("the will", {})
    with pytest.raises(WrongState, match="waits for a password"):
        run("retry", document.id, "--password", "sesame")

    run("add", written("c.jpg", scans.encoded(3)), "--to", document.id)
    run("replace", document.id, 4, written("both.pdf", scans.pdf(2)))
    told = run("add", written("again.jpg", scans.encoded(5)), "--to", document.id, "--at", 1)
    assert "page 1 (again.jpg) is the same scan as page 7 (e.zip/1.jpg)" in told
    names = ["again.jpg", "a.jpg", "b.pdf", "c.jpg", "both.pdf", "both.pdf", "e.zip/1.jpg", "e.zip/2.pdf"]
    assert (sources(document), document.settle().counts["failed"], api.call("ListTrash").items) == (names, 0, [])

    told = run("add", written("a.txt", b"typed"), written("x.txt", b"lost"), "--to", document.id)
    assert ("took a transcription: 1" in told, "x.txt: no scan has its name" in told) == (True, True)
    assert "of 9 pages" in run("split", document.id, 4)
    assert "of 8 pages" in run("split", document.id, 5, "--undo")


def sideways(number):
    """As a camera stores an upright page."""
    exif, buffer = Image.Exif(), io.BytesIO()
    exif[0x112] = 6
    scans.picture(number).transpose(Image.Transpose.ROTATE_90).save(buffer, "JPEG", exif=exif)
    return buffer.getvalue()


def naming(image, alto):
    named = f"<Description><sourceImageInformation><fileName>{image}</fileName></sourceImageInformation></Description>"
    return alto.replace(b"<Layout>", f"{named}<Layout>".encode())


@small_only
def test_transcriptions_are_laid_over_pages_as_they_have_become(api):
    files = {"1.jpg": sideways(1), "2.jpg": scans.encoded(2), "3.jpg": scans.encoded(3), "book.pdf": scans.pdf(2)}
    document = api.add(files)
    document.call("PauseDocument")
    document.call("SplitPage", 2, gutter=0.5)
    document.call("RotatePage", 3, degrees=180)
    document.seen_by(api.member("ben")).confirm(4, "Ben's")
    texts = {
        "alto/1.xml": scans.alto({"one": (10, 70, 10, 40)}, size=(160, 120)),
        "1.txt": b"passed over",
        "alto/spread.xml": naming("C:\\scans\\2.tif", scans.alto({"l": (5, 10, 40, 10), "r": (70, 10, 40, 10)})),
        "alto/3.xml": scans.alto({"three": (5, 10, 40, 10)}),
        "alto/book.pdf_page_2.xml": scans.alto({"five": (5, 10, 40, 10)}, size=(120, 120)),
        "alto/7.xml": scans.alto({"nowhere": (5, 10, 40, 10)}),
        "3.jpg": scans.encoded(3),
    }
    batch = {"export.zip": scans.zipped(texts)}
    assert send(document, batch, transcriptions="verified", only_transcriptions=True).last_ingest.transcribed == 4
    verified = [("one", "admin"), ("l", "admin"), ("r", "admin"), ("Ben's", "ben"), ("page 4", ""), ("five", "admin")]
    assert shown(document) == verified
    lines = [document.call("GetPage", number).lines[0] for number in (1, 2, 3, 6)]
    assert (list(map(box, lines[:3])), lines[3].polygon) == (
        [(10, 10, 50, 20), (5, 10, 45, 20), (10, 140, 50, 150)],
        [],
    )
    reasons = {name.removeprefix("export.zip/"): reason[:22] for name, reason in document.left_out().items()}
    assert reasons == {
        "1.txt": "another transcription ",
        "alto/3.xml": "page 4 has text by ben",
        "alto/7.xml": "no scan has its name, ",
    }
    assert [(revision.action, revision.text) for revision in document.call("ListRevisions", 4).revisions][1:] == [
        ("set_aside", "three")
    ]

    seen = document.call("GetPage", 4).revision
    send(document, {"3.txt": b"over it", "2.txt": b"both halves"}, overwrite=True)
    assert (shown(document)[1:4], "half of a split" in document.left_out()["2.txt"]) == (
        [*verified[1:3], ("over it", "")],
        True,
    )
    with pytest.raises(Conflict):
        document.confirm(4, "Ben's again", base_revision=seen)
    assert document.call("UndoPage", 4).verified_by == "ben"

    before = [document.call("GetPage", number).lines for number in (1, 2, 3)]
    export = {"export.zip": document.export("page")}  # whose files are named by the pages' numbers
    document.call("MovePages", 6, to=4)
    send(document, export, only_transcriptions=True, overwrite=True)
    assert [page.text for page in document.pages()] == ["one", "l", "r", "five", "Ben's", "page 4"]
    after = [document.call("GetPage", number).lines for number in (1, 2, 3)]
    assert [box(lines[0]) for lines in after] == [box(lines[0]) for lines in before]


@small_only
def test_a_file_that_was_drawn_on_another_shape_keeps_its_table_and_tags(api, script):
    cells = "".join(
        f'<TableCell id="c{column}" row="0" col="{column}"><TextLine id="l{column}" custom="{tag}">'
        f'<Coords points="{column},1 9,1 9,9"/><TextEquiv><Unicode>{text}</Unicode></TextEquiv></TextLine></TableCell>'
        for column, (text, tag) in enumerate([(LEFT, "person {offset:12; length:4;}"), (RIGHT, "")])
    )
    table = f'<Page imageWidth="500" imageHeight="100"><TableRegion id="t">{cells}</TableRegion></Page>'
    xml = f'<PcGts xmlns="http://schema.primaresearch.org/PAGE/gts/pagecontent/2013-07-15">{table}</PcGts>'
    script.lines[1] = read((LEFT, 5, 10))
    page = api.add({"1.jpg": scans.encoded(1), "1.xml": xml.encode()}, transcriptions="verified").call("GetPage", 1)
    assert [(line.id, line.column, len(line.tags)) for line in page.lines] == [("l0", 0, 1), ("l1", 1, 0)]
    assert (box(page.lines[0]), page.lines[1].polygon, len(page.records)) == ((5, 10, 45, 19), [], 1)
