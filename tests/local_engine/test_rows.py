import numpy as np

from inkloop.engines.local.layout.columns import gutter
from inkloop.engines.local.layout.detect import Fragment
from inkloop.engines.local.layout.reading_order import chain
from inkloop.engines.local.learning.align import by_text


def test_fragments_of_a_skewed_page_join_their_own_rows():
    def fragment(left, top):
        xs = np.array([left, left + 200.0])
        return Fragment(xs, top - 0.1 * xs, 30)

    fragments = [fragment(left, top) for left in (600, 0, 300) for top in (140, 100)]
    rows = [[(it.left, it.ys[0]) for it in row] for row in chain(fragments)]
    assert rows == [[(0, 100), (300, 70), (600, 40)], [(0, 140), (300, 110), (600, 80)]]


def test_lines_find_their_rows_in_any_order():
    readings = ["tbe first hne", "", "STAMP", "anothcr onc bclow"]
    lines = ["another one below", "a note that was missed", "the first line"]
    assert by_text(readings, lines) == [(0, "the first line"), (3, "another one below")]


def test_a_line_is_divided_among_its_rows_even_inside_a_word():
    assert by_text(["the first half and the sec", "ond hall"], ["the first half and the second half"]) == [
        (0, "the first half and the sec"),
        (1, "ond half"),
    ]


def test_a_spread_of_tables_has_a_gutter_though_its_lines_are_found_in_pieces():
    def pieces(lefts):
        return [
            Fragment(np.array([left, left + 130.0]), np.full(2, 50.0 * row), 30) for row in range(8) for left in lefts
        ]

    assert 450 < gutter(pieces([50, 175, 300, 600, 725, 850]), 1000) < 600
    assert gutter(pieces([50, 300, 600, 850]), 1000) is None
