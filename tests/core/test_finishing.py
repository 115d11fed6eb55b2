import pytest
from hypothesis import given
from hypothesis import strategies as st

from inkloop.core.finishing import clean_up, doubt, fields, spelling
from inkloop.core.layout import Line, Word
from inkloop.core.presets.preset_steps import CleanUp, Normalise
from inkloop.core.reading import Transcript
from inkloop.core.text import marks, scoring
from inkloop.engines.ocr.mistral import written_lines

TEXTS = st.text("ab A-¬.\n\t", max_size=40)


def transcript(text):
    return Transcript(lines=marks.lines_of(text))


def marked(found):
    return {word.text: word.alternatives for line in found.lines for word in line.words if word.doubtful}


def test_comparing_marks_words_that_differ_or_follow_a_missing_one():
    first = transcript("the wind stood\nnorth all day")
    assert doubt.compare(first, [transcript("the wind\nstood forth all the day")]) == 2
    assert marked(first) == {"north": ["forth"], "day": []}


@given(TEXTS, TEXTS)
def test_comparing_never_changes_the_text(text, other):
    first = transcript(text)
    assert (doubt.compare(first, [transcript(text)]), marked(first)) == (0, {})
    doubt.compare(first, [transcript(other)])
    assert first.text == text


def test_unknown_confidence_is_not_high():
    sure = Line(text="a", words=[Word(text="a", confidence=0.99)])
    found = [doubt.outputs_of(Transcript(lines=lines)) for lines in ([sure], [sure, Line(text="b")], [])]
    assert [it.in_doubt for it in found] == [False, True, True]


def test_cleaning_joins_words_and_paragraphs_and_keeps_rows():
    text = "We came to Saint-\nMalo with a well-known and very well-\n"
    text += "known mer¬\nchant of the town, who sold us rope.\nIt held.\nThen a list:\nrope\t3"
    assert clean_up.cleaned(text, CleanUp()) == (
        "We came to Saint-Malo with a well-known and very well-known merchant of the town, who sold us rope. It held.\n"
        "Then a list:\nrope\t3"
    )
    assert clean_up.cleaned("a mer-\nchant, who\nsold", CleanUp(reflow=False)) == "a merchant,\nwho\nsold"


@given(TEXTS)
def test_cleaning_loses_no_letter(text):
    assert list(filter(str.isalpha, clean_up.cleaned(text, CleanUp()))) == list(filter(str.isalpha, text))


@pytest.mark.parametrize(
    ("written", "repaired"),
    [("1O5", "105"), ("l2.5O", "12.50"), ("I742", "1742"), ("10l 5s", "10l 5s"), ("3 Oct. II", "3 Oct. II")],
)
def test_letters_among_digits_are_repaired_in_typed_fields_only(written, repaired):
    assert fields.repaired([{"sum": written, "name": written}], {"sum": "number"}) == [
        {"sum": repaired, "name": written}
    ]


@pytest.mark.parametrize(
    ("kind", "written", "options", "value"),
    [
        ("number", "1,234.50", {}, 1234.5),
        ("number", "1 234,5", {}, 1234.5),
        ("number", "-12", {}, -12),
        ("number", "1.234", {}, "1.234"),
        ("number", "1.234", {"decimal_mark": ","}, 1234),
        ("number", "3 l. 5 s.", {}, "3 l. 5 s."),
        ("date", "22 janvier 1742", {}, "1742-01-22"),
        ("date", "3. März 1860", {}, "1860-03-03"),
        ("date", "March 1st, 1905", {}, "1905-03-01"),
        ("date", "25/02/1905", {}, "1905-02-25"),
        ("date", "1905-02-01", {}, "1905-02-01"),
        ("date", "01/02/1905", {}, "01/02/1905"),
        ("date", "01/02/1905", {"date_order": "DMY"}, "1905-02-01"),
        ("date", "March 1905", {}, "March 1905"),
        ("date", "1/2/05", {"date_order": "DMY"}, "1/2/05"),
        ("date", "5 8bre 1742", {}, "5 8bre 1742"),
    ],
)
def test_only_what_has_one_meaning_is_normalised(kind, written, options, value):
    assert fields.normalised([{"x": written}], {"x": kind}, Normalise(**options)) == [{"x": value}]


def test_spelling_suggests_the_documents_words_and_the_languages():
    text = "Yesterdag, Ivanenko met Ivanenka in the gar-\ndden [illegible]"
    found, count = spelling.checked(transcript(text), ["en"], ["Ivanenko"])
    assert (found.text, count) == (text, 2)
    assert {word: others[0] for word, others in marked(found).items()} == {
        "Yesterdag,": "Yesterday,",
        "Ivanenka": "Ivanenko",
    }


def test_markdown_gives_only_what_is_on_the_page():
    markdown = (
        "# Anno **1742**\n\n![img-0.jpeg](img-0.jpeg)\n\n1. salt \\& rope * 2\n\n| a | b |\n| --- | :-: |\n| 1 | 2 |"
    )
    assert written_lines(markdown) == ["Anno 1742", "1. salt & rope * 2", "a\tb", "1\t2"]


def test_a_field_counts_only_in_its_own_record():
    truth = [{"name": "A", "age": 3}, {"name": "B", "age": 4}]
    read = [{"name": "X"}, {"name": "A", "age": 3.0}, {"name": "B", "age": "3"}]
    counts = scoring.tally("one too three", "one two three", read, truth)
    assert (scoring.wer(counts), scoring.f1(counts)) == (1 / 3, 2 * 3 / 9)
    assert scoring.f1(scoring.tally("", "", read, None)) is None
