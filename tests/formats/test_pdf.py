import pypdfium2
import pytest
from hypothesis import given
from hypothesis import strategies as st

from inkloop.core.exchange.outlines import around
from inkloop.core.layout import Layout, Line
from tests.formats.editions import JPEG, QUICK, awkward_pages, box, page, page_of, rich_layout, run, written

SCRIPTS = ["Größe ſ (1848)", "Ελληνικά и русский", "漢字 かな", "हिन्दी", "𐌰𐌱𐌲 𠀀", "שלום עולם", "مرحبا بالعالم"]
POINTS_PER_PIXEL = 842 / 160


def opened(pages):
    return pypdfium2.PdfDocument(written("pdf", pages))


@pytest.mark.parametrize(
    "polygons", [[], [box(10 + 20 * row) for row in range(7)], [box(10), [], [], box(70), *[[]] * 3]]
)
def test_the_text_comes_back_in_any_script(polygons):
    text = opened([page("\n".join(SCRIPTS), polygons)])[0].get_textpage().get_text_range()
    assert text.splitlines() == SCRIPTS


def test_pdftotext_keeps_the_lines_of_a_large_hand_whole(tmp_path):
    lines = ["a b c", "d e f", "g h i", *SCRIPTS[:5], *SCRIPTS[5:6]]
    (tmp_path / "out.pdf").write_bytes(written("pdf", [page("\n".join(lines), [box(5 + 16 * n) for n in range(9)])]))
    text = run("pdftotext", tmp_path / "out.pdf", "-").translate(dict.fromkeys([0x202A, 0x202B, 0x202C]))
    assert [line for line in text.splitlines() if line] == lines


def test_the_text_lies_on_its_line_and_cannot_be_seen():
    pdf = opened([page("first line\nsecond", [box(20), box(100, 40, 90)]), page("")])
    text = pdf[0].get_textpage()
    left, bottom, right, top = (it / POINTS_PER_PIXEL for it in text.get_rect(text.count_rects() - 1))
    assert (left, right) == pytest.approx((40, 90), abs=1)
    assert 100 <= 160 - top < 160 - bottom <= 112
    assert pdf[0].render(0.2).to_pil().tobytes() == pdf[1].render(0.2).to_pil().tobytes()


@pytest.mark.parametrize(
    ("baseline", "last_letter"),
    [([(10, 20), (60, 20), (60, 70)], (62, 66)), ([(110, 50), (10, 50)], (15, 52)), ([(50, 140), (50, 40)], (48, 45))],
    ids=["bent", "upside down", "upwards"],
)
def test_the_text_follows_its_baseline(baseline, last_letter):
    line = Line(text="abcd efghz", baseline=baseline, polygon=around(baseline, 10))
    text = opened([page_of(Layout(lines=[line]))])[0].get_textpage()
    left, bottom, right, top = (it / POINTS_PER_PIXEL for it in text.get_charbox(text.get_text_range().index("z")))
    assert ((left + right) / 2, 160 - (top + bottom) / 2) == pytest.approx(last_letter, abs=3)


def test_cells_are_in_the_text_and_ignored_lines_are_not():
    text = opened([page_of(rich_layout())])[0].get_textpage().get_text_range()
    assert "1790" in text and "Peter" in text and "ARCHIVES" not in text


def test_masters_labels_and_what_is_unverified_are_kept():
    content = written("pdf", awkward_pages())
    pdf = pypdfium2.PdfDocument(content)
    assert content.count(JPEG) == 3
    assert [pdf.get_page_label(index) for index in range(4)] == ["1", '2 "r"', "3", "4"]
    assert [pypdfium2.raw.FPDFPage_GetAnnotCount(it) for it in pdf] == [0, 1, 1, 0]
    assert list(pdf.get_toc())[1].get_title() == 'Page 2 (2 "r"): Not verified. Source: scan.jpg'
    assert "Shelfmark: MS <1>" in pdf.get_metadata_value("Subject")


@QUICK
@given(st.lists(st.tuples(st.integers(0, 120), st.integers(0, 160)), max_size=6))
def test_no_outline_loses_its_text(polygon):
    assert opened([page("word", [polygon])])[0].get_textpage().get_text_range() == "word"
