"""ReadLines and what drawn lines teach, on a server with the real engine."""

import pytest
from PIL import ImageOps

from inkloop.config import Config
from inkloop.core.errors import BadInput, Conflict, TooLarge
from inkloop.core.layout import Layout
from inkloop.launch import local
from inkloop.launch.background import in_background
from inkloop.rpc.layouts import layout_message, line_of
from tests import deployments
from tests.api import Api, eventually
from tests.local_engine.typeset import FONT, column, draw, jpeg, prose

LINES, UPSIDE_DOWN = prose("en", 6, 1), ["six sisters", "his horses", "she sees us"]
NEXT = "she sees six ships"


def stroke(*points):
    return {"baseline": [{"x": round(x), "y": round(y)} for x, y in points]}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("drawn")


@pytest.fixture(scope="module")
def document(folder):
    first = draw(column(LINES), (700, 480))
    first.paste(ImageOps.flip(ImageOps.mirror(draw(column(UPSIDE_DOWN), (700, 170)))), (0, 310))
    with in_background(local.running(folder, Config(**deployments.settings(local_slots=1)), 0)) as running:
        document = Api(running).start(
            {"1.jpg": jpeg(first), "2.jpg": jpeg(draw(column([NEXT, *prose("en", 5, 2)]), (700, 480)))}
        )
        eventually(lambda: not document.get().busy, 120)
        yield document


def test_lines_that_the_engine_could_not_find_are_drawn_read_and_trained_on(document, folder):
    strokes = [
        stroke((660 - FONT.getlength(text), 478 - y - 16), (660, 480 - y - 12)) for _, y, text in column(UPSIDE_DOWN)
    ]
    drawn = list(map(line_of, document.call("ReadLines", 1, lines=strokes).lines))
    assert [line.text for line in drawn] == UPSIDE_DOWN
    assert all(word.confidence > 0.5 and word.start < word.end for line in drawn for word in line.words)

    def verify(long_s):
        lines = [line.model_copy(update={"text": line.text.replace("s", long_s)}) for line in drawn]
        document.call("ConfirmPage", 1, layout=layout_message(Layout(lines=lines)))
        assert eventually(lambda: not (found := document.get()).busy and found, 120).spent_usd == 0
        return {file: file.stat().st_mtime_ns for file in folder.glob("**/features/*.*")}

    cut_out = verify("ſ")
    assert document.text(2).count("ſ") >= 4
    (line,) = document.call("ReadLines", 2, lines=[stroke((36, 55), (260, 58))]).lines
    assert line.text.count("ſ") >= 4
    assert len(cut_out) == 1 and verify("s") == cut_out


def test_a_page_that_the_engine_has_not_seen_is_read_too_and_over_http(document, folder):
    for file in folder.glob("**/features/*"):
        file.unlink()
    reply = document.api.http(
        "POST",
        f"/api/v1/documents/{document.id}/pages/2/read-lines",
        headers={"Authorization": f"Bearer {document.api.server.token}"},
        json={"lines": [stroke((260, 64), (36, 62))]},
    )
    assert [line["text"] for line in reply.json()["lines"]] == [NEXT]


@pytest.mark.parametrize(
    ("fields", "error", "cause"),
    [
        ({"lines": []}, BadInput, "no line"),
        ({"lines": [{"text": "nowhere"}]}, BadInput, "no place"),
        ({"lines": [stroke((5, 5))]}, BadInput, "only a dot"),
        ({"lines": [stroke((9000, 9000), (9900, 9000))]}, BadInput, "outside"),
        ({"lines": [{"polygon": stroke((5, 5), (90, 5))["baseline"]}]}, BadInput, "three points"),
        ({"lines": [stroke((5, 5), (90, 5))] * 21}, TooLarge, "At most 20"),
        ({"lines": [stroke(*[(5, 5), (90, 5)] * 1001)]}, TooLarge, "points"),
        ({"lines": [stroke((5, 5), (90, 5))], "image_hash": "0" * 64}, Conflict, "another image"),
    ],
)
def test_bad_lines_are_refused_with_the_cause(document, fields, error, cause):
    with pytest.raises(error, match=cause):
        document.call("ReadLines", 1, **fields)
