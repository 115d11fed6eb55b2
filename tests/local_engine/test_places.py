"""Where a reading's lines and words lie, reading what a person draws, and learning from places."""

from itertools import islice

import numpy as np
import pytest
from PIL import Image

from inkloop.core.layout import Layout, Line, Region, RegionKind
from inkloop.engines.local import api
from inkloop.engines.local.deep import trainer
from inkloop.engines.local.features import Features
from inkloop.engines.local.learning import places
from inkloop.engines.local.learning.learn import VerifiedPage
from inkloop.engines.local.learning.match import match
from tests.local_engine.typeset import FONT, column, draw, jpeg, prose

LINES, NOTE = prose("en", 6, 4), ["see the", "other book"]
ASCENT = FONT.getmetrics()[0]


def at(line, share):
    points = np.array(line.baseline)
    lengths = np.concatenate([[0], np.linalg.norm(np.diff(points, axis=0), axis=1).cumsum()])
    return [np.interp(share * lengths[-1], lengths, values) for values in points.T]


def box(left, top, right, bottom):
    return [(left, top), (right, top), (right, bottom), (left, bottom)]


@pytest.fixture(scope="module")
def page():
    image = jpeg(draw([*column(LINES, 230), *column(NOTE, 20, 124)], (760, 340)))
    return image, (features := api.extract(image)), api.decode(features, None)


def test_a_reading_has_its_regions_in_order(page):
    found = [(region.kind, [line.text for line in lines]) for region, lines in page[2].by_region()]
    assert found == [(RegionKind.TEXT, LINES), (RegionKind.MARGIN, NOTE)]


@pytest.mark.parametrize("is_turned", [False, True])
def test_words_lie_along_the_baseline_across_a_wide_gap(is_turned):
    pieces = [(40, 60, "the first words"), (480, 60, "and the last")]
    image = draw(pieces, (700, 160))
    (line,) = api.decode(api.extract(jpeg(image.rotate(90 * is_turned, expand=True))), None).lines
    letters = (
        [(x + FONT.getlength(text[:offset]), y + ASCENT) for offset in (index, index + 1)]
        for x, y, text in pieces
        for index, letter in enumerate(text)
        if letter != " "
    )
    words = [list(islice(letters, len(word.text))) for word in line.words]
    ends = [end for word in words for end in (word[0][0], word[-1][1])]
    expected = np.array([(y, 700 - x) for x, y in ends] if is_turned else ends)
    errors = np.abs([at(line, share) for word in line.words for share in (word.start, word.end)] - expected)
    assert errors.max() < 11 and errors[:, int(not is_turned)].max() < 4


@pytest.mark.parametrize("degrees", [0, 35, -90, 180])
def test_a_sloppy_stroke_in_either_direction_reads_its_line(degrees):
    image = draw(column(["the line above it", "answered in March", "a line below that"], 80, 140), (400, 400))
    angle = np.radians(degrees)

    def turned(points):
        turn = np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])
        return ((np.array(points) - 200) @ turn + 200).round().astype(int).tolist()

    through, under = turned([(70, 192), (200, 199), (315, 201)]), turned([(300, 209), (86, 203)])
    drawn = [Line(id="a", text="", baseline=through), Line(id="b", text="", baseline=under)]
    drawn.append(Line(id="c", text="", polygon=turned(box(70, 178, 315, 216))))
    read = api.read_lines(jpeg(image.rotate(degrees, Image.BICUBIC, fillcolor=235)), drawn, None, None, None)
    assert [(line.id, line.text) for line in read] == [(name, "answered in March") for name in "abc"]
    true_ends = turned([(80, 182 + ASCENT), (80 + FONT.getlength("answered in March"), 182 + ASCENT)])
    for line in read:
        assert np.abs(np.subtract([at(line, line.words[0].start), at(line, line.words[-1].end)], true_ends)).max() < 12
    assert read[2].polygon == drawn[2].polygon


def test_odd_shapes_and_bare_paper_come_back_with_a_place(page):
    shapes = [{"baseline": [(20, 320), (200, 322)]}, {"baseline": [(0, 0), (0, 5), (0, 0)]}]
    shapes += [{"polygon": [(0, 0), (5, 5), (9, 9)]}, {"polygon": box(0, 0, 760, 340)}]
    read = api.read_lines(page[0], [Line(text="", **shape) for shape in shapes], page[1], None, None)
    assert read[0].text == "" and all(line.polygon and line.baseline for line in read)


def test_lines_teach_their_own_places_and_ignored_or_deleted_rows_teach_nothing(page):
    image, features, reading = page
    first, second, third, fourth, _deleted, last, *notes = reading.bare().lines
    left, right = second.text.split(" ", 1)
    x, (xs, ys) = 234 + round(FONT.getlength(left)), zip(*third.polygon, strict=True)
    lines = [
        first.model_copy(update={"text": f"[del: [{first.text}?]"}),
        Line(text=f"{left}]", polygon=box(224, 80, x, 114), region="table"),
        Line(text=right, polygon=box(x, 80, second.baseline[-1][0], 114), region="table", column=1),
        Line(text=third.text, polygon=box(min(xs) + 3, min(ys) - 4, max(xs) - 2, max(ys))),  # as if imported
        Line(text=fourth.text),
        last,
        *notes,
    ]
    regions = [Region(id="table", kind="table"), Region(id="stamp", kind="ignored", polygon=box(0, 100, 200, 220))]
    layout = Layout(lines=lines, regions=regions)
    missed = api.missed_lines(features, layout)
    assert [line.polygon for line in missed] == [line.polygon for line in lines[1:3]]

    verified = VerifiedPage.of(features, layout, api.extract_lines(image, missed, features))
    expected = [*((row, LINES[row]) for row in (0, 2, 3, 5)), (8, left), (9, right)]
    assert [(row, text) for (row, _, _), text in match(verified.features(), verified.layout, None)] == expected

    trainer.add_page(image, False, layout, api.fit([], []))
    assert [line.text for line in trainer._trainer.lines.pop("print")] == [text for _, text in expected]


def test_places_that_were_guessed_for_other_line_breaks_give_way_to_the_text(page):
    words = " ".join(LINES).split()
    cuts = [0, *(np.cumsum([len(line.split()) for line in LINES[:-1]]) + 2), len(words)]
    lines = [
        line.model_copy(update={"text": " ".join(words[start:end])})
        for line, start, end in zip(page[2].lines, cuts, cuts[1:], strict=False)
    ]
    matches = match(Features.from_bytes(page[1]), places.as_written(Layout(lines=lines)), None)
    assert [(row, text) for (row, _, _), text in matches] == list(enumerate(LINES))
