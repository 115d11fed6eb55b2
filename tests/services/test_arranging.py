import pytest

from inkloop.core.errors import BadInput, Conflict
from inkloop.core.layout import Line
from tests import scans
from tests.api import eventually

SPREAD = {"left one": (5, 10, 40, 10), "right one": (70, 10, 40, 10), "left two": (5, 30, 40, 10)}


def box(line):
    xs, ys = [point.x for point in line.polygon], [point.y for point in line.polygon]
    return min(xs), min(ys), max(xs), max(ys)


def spread(api, lines):
    files = {"1.jpg": scans.encoded(1), "1.xml": scans.alto(lines), "2.jpg": scans.encoded(2)}
    return api.add(files, transcriptions="verified")


def test_turning_a_page_keeps_its_text_and_turns_its_lines(api):
    document = spread(api, SPREAD)
    before = document.call("GetPage", 1)
    document.call("RotatePage", 1, degrees=90, image_hash=before.image_hash)
    with pytest.raises(Conflict):
        document.call("RotatePage", 1, degrees=90, image_hash=before.image_hash)
    with pytest.raises(BadInput):
        document.call("RotatePage", 1, degrees=45)
    turned = document.call("GetPage", 1)
    assert (turned.text, turned.verified, turned.width, turned.height) == (before.text, True, 160, 120)
    assert box(turned.lines[0]) == (140, 5, 150, 45)
    document.call("RotatePage", 1, degrees=-90)
    assert document.call("GetPage", 1).lines == before.lines


def test_a_reading_of_the_old_image_is_never_recorded(api, script):
    script.held.add(1)
    document = api.start(1)
    eventually(lambda: script.started)
    document.call("RotatePage", 1, degrees=180)
    script.held.clear()
    page = document.call("GetPage", 1, wait=True)
    assert page.reading.image_hash == page.image_hash
    assert script.started.count(1) >= 2


@pytest.mark.parametrize("right_to_left", [False, True])
def test_a_verified_spread_becomes_two_verified_pages(api, right_to_left):
    document = spread(api, SPREAD)
    first_id = document.pages()[0].id
    assert document.call("SplitPage", 1, gutter=0.5, right_to_left=right_to_left).pages == 3
    left, right = (document.call("GetPage", number) for number in ((2, 1) if right_to_left else (1, 2)))
    assert (left.text, left.verified_by, right.text, right.verified) == (
        "left one\nleft two",
        "admin",
        "right one",
        True,
    )
    assert (right.width, box(right.lines[0])) == (60, (10, 10, 50, 20))
    assert (document.pages()[0].id, document.pages()[2].source) == (first_id, "2.jpg")
    assert document.text(3) == "page 3\nleft one\nleft two\nright one"
    assert "one" not in document.call("UndoPage", 1).text
    assert document.call("ListRevisions", 1).revisions[0].text == "\n".join(SPREAD)


def test_text_across_the_gutter_is_kept_but_must_be_verified_again(api):
    document = spread(api, SPREAD | {"a row of both": (30, 50, 80, 10)})
    document.call("SplitPage", 1, gutter=0.5)
    assert [(page.text, page.verified) for page in document.pages()[:2]] == [
        ("left one\nleft two", False),
        ("right one\na row of both", False),
    ]
    assert document.text(3) == "page 3"


def test_an_unverified_reading_is_divided_too(api, script):
    script.lines[1] = [Line(text=text, polygon=[(x, 5), (x + 20, 5), (x + 20, 9)]) for text, x in (("b", 80), ("a", 5))]
    document = api.add(1)
    document.call("PauseDocument")
    document.call("SplitPage", 1, gutter=0.5)
    assert [page.text for page in document.pages()] == ["a", "b"]
    with pytest.raises(Conflict):
        document.confirm(1, "b\na", base_revision=0)


def test_pages_move_with_their_text(api):
    document = api.add(5)
    document.confirm(2, "second")
    ids = [page.id for page in document.pages()]
    for first, count, to in ((2, 2, 4), (5, 1, 1), (3, 3, 3), (2, 4, 1)):
        document.call("MovePages", first, count=count, to=to)
        moving, ids[first - 1 : first - 1 + count] = ids[first - 1 : first - 1 + count], []
        ids[to - 1 : to - 1] = moving
        assert [(page.number, page.id) for page in document.pages()] == list(enumerate(ids, 1))
    assert [page.text for page in document.pages() if page.verified] == ["second"]
    for count, to in ((2, 5), (6, 1), (1, 0)):
        with pytest.raises(BadInput):
            document.call("MovePages", 1, count=count, to=to)


def test_the_rest_is_read_whatever_is_turned_or_split_meanwhile(api):
    document = api.add(9)
    document.call("PauseDocument")
    document.call("TranscribeRest")
    document.call("RotatePage", 7, degrees=90)
    document.call("SplitPage", 8, gutter=0.5)
    document.call("ResumeDocument")
    assert document.settle().counts["transcribed"] == 10
