import numpy as np
import pytest
from PIL import Image, ImageFilter, ImageOps

from inkloop.core.layout import Line, Word
from inkloop.core.text import placing
from inkloop.engines.local import api
from inkloop.engines.local.decoding import evidence
from inkloop.engines.local.features import Features
from tests.local_engine.typeset import column, draw, error_rate, jpeg, prose

LINES = prose("en", 6, seed=1)


def read(image, **options):
    return api.decode(api.extract(jpeg(image), **options), None)


@pytest.mark.parametrize("degrees", [90, 180, 270])
def test_a_turned_page_is_read_and_its_outlines_lie_on_the_master(degrees):
    upright, first_line = draw(column(LINES), (700, 340)), draw(column(LINES[:1]), (700, 340))
    transcript = read(upright.rotate(degrees, expand=True))
    assert error_rate(transcript.text, LINES) < 0.02
    left, top, right, bottom = first_line.rotate(degrees, expand=True).point(lambda it: it < 128).getbbox()
    outline = np.array(transcript.lines[0].polygon)
    assert np.abs([*outline.min(axis=0), *outline.max(axis=0)] - np.array([left, top, right, bottom])).max() < 15


def test_columns_are_read_in_turn_under_their_heading():
    heading, left, right = (
        "A heading that runs across both of the columns",
        prose("en", 6, 2, 24),
        prose("en", 6, 3, 24),
    )
    page = draw([(150, 30, heading), *column(left, 30, 100), *column(right, 470, 100)], (900, 950))
    assert error_rate(read(page.rotate(2, fillcolor=235, resample=Image.BICUBIC)).text, [heading, *left, *right]) < 0.02


def test_a_marginal_note_follows_the_text():
    body, note = prose("en", 9, 4), ["see the", "other book"]
    assert error_rate(read(draw([*column(body, 230), *column(note, 20, 124)], (860, 900))).text, body + note) < 0.02


def test_a_table_has_a_row_on_each_line_and_tabs_that_keep_its_columns():
    rows = [
        ("12", "wheat flour", "Ivanenko"),
        ("14", "", "the miller"),
        ("", "rye", "widow"),
        ("20", "salt", "the priest"),
    ]
    rows += [("21", "lamp oil", "the smith"), ("23", "nails", "carter")]
    cells = [
        (x, 40 + 50 * at, cell) for at, row in enumerate(rows) for x, cell in zip((40, 170, 460), row, strict=True)
    ]
    transcript = read(draw(cells, (720, 380)))
    assert transcript.text.split("\n") == list(map("\t".join, rows))
    table = placing.place(transcript.lines, transcript, ["day", "goods", "buyer"])
    assert (table.text, len(table.table_records)) == (transcript.text, len(rows))


def test_long_cells_stay_in_their_rows_when_the_page_is_known_to_be_a_table():
    left, right = prose("en", 6, 2, 24), prose("en", 6, 3, 24)
    transcript = read(draw([*column(left, 30), *column(right, 470)], (900, 330)), is_table=True)
    assert error_rate(transcript.text, list(map("\t".join, zip(left, right, strict=True)))) < 0.02


def test_pale_ink_in_uneven_light_is_read():
    shaded = np.asarray(draw(column(LINES), (700, 340), ink=190)) * np.linspace(0.5, 1, 700)
    assert error_rate(read(Image.fromarray(shaded.astype(np.uint8))).text, LINES) < 0.02


def test_what_shows_through_is_no_writing_and_one_word_is():
    verso = ImageOps.mirror(draw(column(LINES), (700, 340), ink=180)).filter(ImageFilter.GaussianBlur(0.7))
    assert not read(verso).sees_writing
    assert not read(draw([], (400, 400))).sees_writing
    assert read(draw([(100, 100, "End")], (400, 400), ink=180)).sees_writing


def test_a_negative_is_read():
    assert error_rate(read(ImageOps.invert(draw(column(LINES), (700, 340)))).text, LINES) < 0.02


@pytest.mark.parametrize(("confidence", "is_writing"), [(0.3, False), (0.9, True)])
def test_unsure_letters_in_a_small_blot_are_no_writing(confidence, is_writing):
    blot = Features.from_bytes(api.extract(jpeg(draw([(100, 100, "End")], (400, 400)))))
    line = Line(text="oes", words=[Word(text="oes", confidence=confidence)])
    assert evidence.weigh(blot, [line], readable=False).sees_writing == is_writing
