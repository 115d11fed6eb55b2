"""Registers, through the engine's own functions."""

import io
from functools import cache

import numpy as np
import pytest
from PIL import Image, ImageDraw

from benchmarks import register_pages
from benchmarks.register_pages import COLUMNS, Style
from benchmarks.registers import rows_of, score
from inkloop.core.layout import Column, Layout, Line, Region
from inkloop.core.layout_checks import check
from inkloop.core.text import placing
from inkloop.engines.local import api
from inkloop.engines.local.deep import trainer
from inkloop.engines.local.language.language_model import Language
from tests.local_engine.typeset import draw, jpeg

NAMES = list(COLUMNS)
PEOPLE = ["Mary Holt", "John Barker", "Ann Dyson", "George Lumb", "Ellen Firth", "Robert Haigh", "Jane Ogden"]
PLACES = ["Midgley", "Sowerby", "Warley", "Elland"]


def tabbed(rows):
    return "\n".join("\t".join(row) for row in rows)


def is_filled(layout, rows, errors=0.04):
    found = score(layout, rows)
    return found["miscounted"] == 0 and found["errors"] <= errors * found["characters"]


def test_a_ruled_page_on_its_side_gives_entries_cells_and_headings():
    image, rows = register_pages.page(1, Style(entries=7))
    features = api.extract(jpeg(Image.open(io.BytesIO(image)).rotate(90, expand=True)), True)
    named, found = api.decode(features, None, NAMES), api.decode(features, None)
    check(named)
    assert is_filled(named, rows) and found.text == named.text
    assert [[column.name for column in layout.tables[0].columns][-1] for layout in (named, found)] == [
        "Remarks",
        "column 9",
    ]
    headings = " ".join(line.text for line in named.lines if line.region != named.tables[0].id)
    assert "BURIALS in the Parish" in headings and "Abode" in headings
    two_lines = [line for line in named.lines if line.text.startswith("child of")]
    assert two_lines and all(line.column == 3 for line in two_lines)
    assert all(line.polygon and line.baseline and line.words[0].start < line.words[-1].end for line in named.lines)
    borders = [column.border[0][1] for column in named.tables[0].columns]  # the page's left is the image's bottom
    assert np.allclose(-np.diff(borders), list(COLUMNS.values())[:-1], rtol=0.06, atol=3)


def people(seed, count=5):
    return [[str(10 * seed + at), PEOPLE[(seed + at) % 7], PLACES[(seed * at) % 4]] for at in range(count)]


def cells(rows, xs, top=90, pitch=44):
    return [(x, top + pitch * at, cell) for at, row in enumerate(rows) for x, cell in zip(xs, row, strict=True)]


def test_two_tables_on_a_framed_spread_are_read_one_after_the_other():
    image = draw([*cells(people(1), (50, 130, 340)), *cells(people(2), (570, 650, 860))], (1060, 420))
    ImageDraw.Draw(image).rectangle((10, 10, 1050, 410), outline=20, width=3)
    features = api.extract(jpeg(image), True)
    for names in ((), ["number", "name", "place"]):
        layout = api.decode(features, None, names)
        assert (len(layout.tables), rows_of(layout)) == (2, people(1) + people(2))


@cache
def pairs(seed, shift=0, degrees=0):
    """Each entry is two full lines, under a line that looks like one, and the first two columns all but touch."""
    lines = [["1 Folio", "Copied by the clerk"], *([f"{day} {name}", place] for day, name, place in people(seed, 6))]
    image = draw(cells(lines, (40 + shift, 340 + shift), top=40), (760, 400))
    image = jpeg(image.rotate(degrees, Image.Resampling.BICUBIC, fillcolor=235))
    single = people(seed, 6)
    return (
        image,
        api.extract(image, True),
        [list(map(" ".join, zip(*single[at : at + 2], strict=True))) for at in (0, 2, 4)],
    )


def test_plain_text_teaches_borders_entries_and_headings_that_the_first_reading_had_wrong():
    names, verified = ["number", "name", "place"], []
    for seed in (1, 2):
        image, features, rows = pairs(seed)
        first = api.decode(features, None, names)
        assert len(rows_of(first)) >= 6
        verified.append((features, placing.place_text(tabbed(rows), first, names)))
    hand = api.fit(verified, [layout.text for _, layout in verified])
    _, later, rows = pairs(3, shift=70, degrees=2)
    read = api.decode(later, hand, names)
    assert rows_of(read) == rows and "Copied by the clerk" in read.text
    assert len(api.decode(later, hand, [*names, "remarks"]).tables[0].columns) == 4

    trainer.add_page(image, True, verified[-1][1], hand)
    assert {line.text for line in trainer._trainer.lines.pop("print")} == {cell for row in people(2, 6) for cell in row}


def test_a_dragged_border_is_read_within_and_followed():
    _, features, _ = pairs(1)
    columns = [Column(name="number"), Column(name="entry", border=[(76, 75), (76, 350)])]
    drawn = Region(id="mine", polygon=[(20, 75), (700, 75), (700, 350), (20, 350)], columns=columns)
    read = api.decode(features, None, ["number", "entry"], [drawn])
    assert rows_of(read) == [[day, f"{name} {place}"] for day, name, place in people(1, 6)]
    assert (read.tables[0].id, read.tables[0].columns, "Folio" in read.text) == ("mine", columns, True)

    read.tables[0].columns[0].border = [(20, 75), (20, 350)]
    hand = api.fit([(features, read.bare())], [read.text])
    later = api.decode(pairs(3, shift=70, degrees=2)[1], hand, ["number", "entry"])
    assert rows_of(later) == [[day, f"{name} {place}"] for day, name, place in people(3, 6)]


@pytest.mark.parametrize("written", [[], [(60, 60, "Finis")]])
def test_a_page_with_next_to_nothing_is_read_and_learned_from(written):
    features = api.extract(jpeg(draw(written, (300, 200))), True)
    wrong = Layout(lines=[Line(text="a\tb\tc"), Line(text="no tab")])
    hand = api.fit([(features, wrong), (pairs(1)[1], "\t\t"), (pairs(1)[1], "x\t" * 30)], [wrong.text])
    for names in ((), ["one"], list("abc"), list(map(str, range(31)))):
        for own in (None, hand):
            read = api.decode(features, own, names)
            check(read)
            assert len(read.lines) == len(written)
    assert api.decode(features, None).sees_writing == bool(written)


def test_a_column_expects_its_own_values():
    page = Language(["Sale\tSalomon", "Sale\tSalomon"] * 5, "", 1)
    deeds, names = page.in_column(["Sale"] * 10), page.in_column(["Salomon"] * 10)
    assert deeds.after("Sal")["e"] > page.after("Sal")["e"] > names.after("Sal")["e"]
