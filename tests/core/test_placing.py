"""Plain text becomes lines in places: verbatim, one to one, and only where there is evidence."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from inkloop.core import layout_checks
from inkloop.core.layout import Layout, Region, Tag
from inkloop.core.text import marks, search
from inkloop.core.text.placing import NOTHING, place_text
from tests.layouts import line_at, prose, register

LETTER = (
    "RECEIVED JUN 4 1906",
    "I have the honour to report that the",
    "harbour was closed on Monday last,",
    "and no vessel has sailed since then.",
    "Coal is scarce, and prices are rising",
    "Your obedient servant",
)
ENTRIES = ("3\tSale\tJean Roux to/the widow Marin", "4\t\tPierre Blanc", "9\tLease\tAnne Petit")
COLUMNS = ("day", "deed", "parties")


def rows_of(layout):
    return [line.polygon[0][1] // 20 if line.polygon else None for line in layout.lines]


@pytest.mark.parametrize(
    ("typed", "rows"),
    [
        (["Sir:", *LETTER[1:]], [None, 1, 2, 3, 4, 5]),
        ([LETTER[1], "harbour was closed on Monday", "last,", LETTER[3]], [1, None, None, 3]),
        ([LETTER[1], f"{LETTER[2]} {LETTER[3]}", LETTER[4]], [1, None, 4]),
        (["Coal is scarse, and prices are riſing", *LETTER[1:4]], [4, 1, 2, 3]),
        ([LETTER[1], "гавань была закрыта в понедельник,", LETTER[3]], [1, 2, 3]),
        ([LETTER[1], "гавань закрыта", LETTER[3]], [1, None, 3]),
        ([LETTER[1], "[del: harbour] was [closed?] on Monday [lost]"], [1, 2]),
    ],
    ids=["in a stamp's stead", "cut", "joined", "moved", "misread altogether", "too short for the ink", "marked"],
)
def test_a_line_gets_its_own_place_or_none(typed, rows):
    assert rows_of(place_text("\n".join(typed), prose(*LETTER))) == rows


def test_a_chance_likeness_to_a_line_that_holds_another_is_no_evidence():
    read = prose("The Honorable DEPARTMENT OF STATE", LETTER[1])
    assert rows_of(place_text(f"The Honorable\nThe Secretary of State,\n{LETTER[1]}", read)) == [None, None, 1]


def test_alike_rows_keep_their_own_places():
    truth = [f"N°{number} Quittance de la veuve" for number in (57, 74, 92, 95)]
    read = [
        "N°5? Quitance de la veuve",
        "N 74 Quittance de la veuue",
        "92 Quittance de la veuve",
        "N°9S Quittance de la",
    ]
    assert rows_of(place_text("\n".join(truth), prose(*read))) == [0, 1, 2, 3]


def test_tab_separated_text_fills_the_cells():
    typed = "Deeds of May\n3\tSale\tJean Rous to the widow Martin\n4\tWill\tPierre Blanc\n\t\t\n7\n9\tLease\tAnne Petit"
    layout = place_text(typed, register("Deeds of May", COLUMNS, *ENTRIES))
    assert layout.table_records == [
        {"day": "3", "deed": "Sale", "parties": "Jean Rous to the widow Martin"},
        {"day": "4", "deed": "Will", "parties": "Pierre Blanc"},
        {"day": "7"},
        {"day": "9", "deed": "Lease", "parties": "Anne Petit"},
    ]
    places = dict(zip((line.text for line in layout.lines), rows_of(layout), strict=True))
    assert [places[text] for text in ("Jean Rous to", "the widow Martin", "Will", "Anne Petit")] == [1, 2, None, 4]


@pytest.mark.parametrize("above", ["", "Deeds of May\n", "Day\tDeed\tParties\n", "Deeds\n\nday\tdeed\tparties\n"])
def test_a_title_or_a_header_is_no_row(above):
    assert place_text(f"{above}3\t\tRoux\tmore", NOTHING, COLUMNS).table_records == [
        {"day": "3", "parties": "Roux", "column 4": "more"}
    ]


def test_tags_and_ignored_regions_outlast_a_change_of_plain_text():
    tag = Tag(kind="person", start=4, end=13)
    lines = [line_at(0, "STAMP", region="stamp"), line_at(1, "Mr. John Smyth called here today", tags=[tag])]
    known = Layout(lines=lines, regions=[Region(id="stamp", kind="ignored")])
    for typed, words in (
        ("Then Mr. Jon Smyth called here today", "Jon Smyt"),
        ("Mr. John Smyth\ncalled here today", "John Smyt"),
    ):
        layout = place_text(typed, known)
        assert [line.text[tag.start : tag.end] for line in layout.lines for tag in line.tags] == [words]
        assert (layout.text, layout.lines[-1].text) == (typed, "STAMP")


@st.composite
def edited(draw, texts):
    """Each line with its row, or None where it is new."""
    lines = [(text, row) for row, text in enumerate(texts)]
    for _ in range(draw(st.integers(0, 4))):
        at, action = draw(st.integers(0, len(lines) - 1)), draw(st.sampled_from("tmdacj"))
        text, row = lines[at]
        place = draw(st.integers(0, len(text)))
        if action == "t":
            lines[at] = (text[:place] + draw(st.sampled_from(["e", "", "ſ", " "])) + text[place + 1 :], row)
        elif action == "m":
            lines.insert(draw(st.integers(0, len(lines) - 1)), lines.pop(at))
        elif action == "d" and len(lines) > 1:
            del lines[at]
        elif action == "a":
            lines.insert(at, (draw(st.sampled_from(["Sir:", "", "P.S."])), None))
        elif action == "c":
            lines[at : at + 1] = [(text[:place], row), (text[place:], row)]
        elif action == "j" and at:
            lines[at - 1 : at + 1] = [(f"{lines[at - 1][0]} {text}", (lines[at - 1][1], row))]
    return lines


def flat(rows):
    return {row for part in rows for row in flat(part)} if isinstance(rows, tuple) else {rows}


@given(edited(LETTER))
def test_random_edits_share_lose_and_move_no_place(lines):
    known, typed = prose(*LETTER), "\n".join(text for text, _ in lines)
    layout = place_text(typed, known)
    assert layout.text == typed
    layout_checks.check(layout)
    placed = [row for row in rows_of(layout) if row is not None]
    assert len(set(placed)) == len(placed)
    for (text, own), line, row in zip(lines, layout.lines, rows_of(layout), strict=True):
        assert row is None or row in flat(own)
        if text in LETTER:
            assert (row, line.id) == (LETTER.index(text), known.lines[LETTER.index(text)].id)


@given(st.text("ab 3\t\n", max_size=30) | edited([entry.replace("/", " ") for entry in ENTRIES]), st.booleans())
def test_a_table_keeps_any_text_verbatim(typed, is_read):
    typed = typed if isinstance(typed, str) else "\n".join(text for text, _ in typed)
    layout = place_text(typed, register("Deeds", COLUMNS, *ENTRIES) if is_read else NOTHING, COLUMNS)
    assert (layout.text, layout.bare().tidied().text) == (typed, typed.rstrip("\n"))
    assert layout.tidied() == layout
    layout_checks.check(layout)


def test_an_outline_that_two_lines_share_is_neithers():
    shared = Layout(lines=[line_at(0, "ab"), line_at(0, "cd"), line_at(1, "ef")])
    assert rows_of(shared.tidied()) == [None, None, 1]


def test_marks_are_not_on_the_page_and_not_in_the_search():
    text = "Sm[ins: i]th [del: paid [ten?]\npounds] [illegible]"
    assert marks.as_written(text).split() == ["Smith", "paid", "ten", "pounds"]
    assert [(term, text[start:end]) for term, start, end in search.terms(text)] == [
        ("smith", "Sm[ins: i]th"),
        ("paid", "paid"),
        ("ten", "ten"),
        ("pounds", "pounds"),
    ]
