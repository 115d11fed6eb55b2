"""Layouts that are cut, joined, and moved to another image."""

import pytest

from inkloop.core import geometry
from inkloop.core.imported import ImportedPage
from inkloop.core.layout import Cell, Column, Layout, Line, Region, Tag
from inkloop.core.page_image import Shape
from inkloop.core.text.placing import place_text
from inkloop.core.text.placing_again import placed_again
from inkloop.ingest.arranging.dividing import part_on
from inkloop.ingest.arranging.joining import joined
from inkloop.ingest.importing.fitting import fitted


def box(x, y, width=30):
    return [(x, y), (x + width, y), (x + width, y + 8), (x, y + 8)]


def halves(layout):
    return [part_on(layout, geometry.shift(-start), 100, 100) for start in (0, 100)]


def on_spread(left, right):
    return left, geometry.moved(right, geometry.shift(100), 200, 100)


def register():
    rows = [["1", "Anna", "1742", "Paris"], ["2", "Ben", "", ""], ["3", "Clara", "1744", "Lyon"]]
    lines = [
        Line(text=text, polygon=box(5 + 50 * column, 20 + 20 * row), region="t", row=row, column=column)
        for row, texts in enumerate(rows)
        for column, text in enumerate(texts)
        if text
    ]
    lines[-1].polygon = []  # its column tells its side
    lines[1].tags = [Tag(kind="person", start=0, end=4)]
    table = Region(id="t", kind="table", columns=[Column(name=name) for name in ("no", "name", "year", "place")])
    table.cells = [Cell(row=0, column=2, polygon=box(105, 20))]
    heading = Line(text="Baptisms", polygon=box(10, 2), region="h")
    return Layout(lines=[heading, *lines], regions=[Region(id="h", kind="heading"), table]).tidied()


def test_a_table_is_divided_by_its_columns_and_joined_by_its_rows():
    whole = register()
    left, right = halves(whole)
    assert (left.is_plain, left.layout.text) == (True, "Baptisms\n1\tAnna\n2\tBen\n3\tClara")
    assert right.layout.table_records == [{"year": "1742", "place": "Paris"}, {"year": "1744", "place": "Lyon"}]
    assert [(region.id, region.cells) for region in right.layout.regions] == [
        ("t", [Cell(row=0, column=0, polygon=box(5, 20))])
    ]
    again = joined(*on_spread(left.layout, right.layout), whole)
    assert (again.lines, again.regions) == (whole.lines, whole.regions)

    for line in right.layout.lines:  # as an editor numbers them, after a row was put in
        line.row += line.row > 0
    right.layout.lines.insert(2, Line(id="new", text="1743", region="t", row=1))
    assert joined(*on_spread(left.layout, right.layout), whole).text.split("\n")[1:] == [
        "1\tAnna\t1742\tParis",
        "\t\t1743",
        "2\tBen",
        "3\tClara\t1744\tLyon",
    ]


def test_a_table_whose_rows_go_on_overleaf_keeps_its_columns():
    cells = [(0, 0, 5), (0, 1, 55), (1, 0, 105), (1, 1, 155)]
    lines = [Line(text=str(x), polygon=box(x, 9), region="t", row=row, column=column) for row, column, x in cells]
    whole = Layout(lines=lines, regions=[Region(id="t", kind="table", columns=[Column(name="a"), Column(name="b")])])
    left, right = (half.layout for half in halves(whole))
    assert (left.table_records, right.table_records) == ([{"a": "5", "b": "55"}], [{"a": "105", "b": "155"}])
    assert joined(*on_spread(left, right), whole.tidied()).table_records == whole.table_records


@pytest.mark.parametrize(
    ("sides", "left", "is_plain"),
    [("L?LR?R", "012", True), ("L?R", "01", False), ("?LR", "01", False), ("LR?", "0", False), ("LXR", "01", False)],
)
def test_a_line_without_a_place_goes_by_its_neighbours(sides, left, is_plain):
    places = {"L": 10, "R": 110, "X": 80}
    lines = [
        Line(text=str(index), polygon=box(places[side], 10 * index) if side in places else [])
        for index, side in enumerate(sides)
    ]
    first, second = halves(Layout(lines=lines))
    assert (first.layout.text.replace("\n", ""), first.is_plain, second.is_plain) == (left, is_plain, is_plain)
    assert len(first.layout.lines) + len(second.layout.lines) == len(sides)


def test_cells_without_places_go_by_the_rows_that_were_read():
    pieces = {"1 Anna Roux": (5, 30), "Juin": (105, 9), "1742": (150, 9), "2 Ben Petit": (105, 30)}
    read = Layout(lines=[Line(text=text, polygon=box(*place)) for text, place in pieces.items()])
    typed = place_text("1\tAnna Roux\nJuin 1742\n2\tBen Petit", Layout(lines=[]), ["no", "name"])
    right = part_on(typed, geometry.shift(-100), 100, 100, read)
    assert (right.is_plain, right.layout.text) == (True, "Juin 1742\n2\tBen Petit")


def test_a_text_that_is_mostly_without_places_is_not_known_to_lie_anywhere():
    lines = [Line(text="placed", polygon=box(10, 10)), Line(text="or"), Line(text="not")]
    assert [halves(Layout(lines=lines[:count]))[0].is_known for count in (1, 2, 3)] == [True, True, False]


def test_lines_that_are_placed_again_keep_all_but_their_outlines():
    whole = register()
    read = geometry.moved(whole, geometry.shift(3), 200, 100)
    for line in read.lines:
        line.id, line.tags, line.text = "", [], line.text.replace("Clara", "Claro")
    for reading in (read, Layout(lines=[line.model_copy(update={"region": ""}) for line in read.lines])):
        placed = placed_again(geometry.without_places(whole), reading)
        assert geometry.without_places(placed) == geometry.without_places(whole)
        assert [line.polygon for line in placed.lines] == [line.polygon for line in read.lines]


UPRIGHT = Layout(lines=[Line(text=str(y), polygon=box(10, y, 60)) for y in (10, 40, 70)])


@pytest.mark.parametrize("orientation", [1, 3, 4, 5, 6, 7, 8])
@pytest.mark.parametrize("says_its_size", [True, False])
def test_outlines_follow_a_scan_that_is_turned_and_scaled_on_its_way_in(orientation, says_its_size):
    shape, stored = Shape(100, 150, orientation, (200, 300)), (300, 200) if orientation > 4 else (200, 300)
    large = geometry.moved(UPRIGHT, geometry.scale(2, 2), 200, 300)
    as_stored = geometry.moved(large, geometry.inverse(geometry.upright(orientation, *stored)), *stored)
    for drawn, size in ((large, (200, 300)), (as_stored, stored)):
        assert fitted(ImportedPage(lines=drawn.lines, size=size if says_its_size else None), shape) == UPRIGHT


def test_outlines_that_were_drawn_on_another_shape_are_dropped():
    for size, shape in (((100, 120), Shape(100, 150)), ((150, 100), Shape(100, 150)), (None, Shape(50, 75))):
        assert fitted(ImportedPage(lines=UPRIGHT.lines, size=size), shape) == geometry.without_places(UPRIGHT)
