import pytest
from hypothesis import given
from hypothesis import strategies as st

from inkloop.core.errors import BadInput
from inkloop.core.layout import Line, Word
from inkloop.core.presets import preset_file
from inkloop.core.prompts import replies
from inkloop.core.prompts.context import Context, VerifiedPage, fit
from inkloop.core.prompts.replies import Reply
from inkloop.core.reading import Transcript
from inkloop.core.text import lexicon, marks, placing

texts = st.text(min_size=1, max_size=30)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("O'Brien's mill-race, in 1742", ["O'Brien's", "mill-race"]),
        ("uncertain-\nties Cafe\u0301 [illegible]", ["uncertainties", "Café"]),
        ("Іваненко της שלום عَلِيّ हिन्दी 서울", ["Іваненко", "της", "שלום", "عَلِيّ", "हिन्दी", "서울"]),
        ("北京市", ["北京", "京市"]),
    ],
)
def test_words_in_any_script(text, words):
    assert lexicon.words(text) == words


def test_only_mended_words_are_corrections():
    assert lexicon.corrections("Ivanchenko had corn", "Ivanenko had barley") == {("Ivanchenko", "Ivanenko")}


@given(st.lists(texts, unique=True), st.lists(texts, max_size=3), texts, st.integers(0, 120))
def test_the_lexicon_goes_first_then_far_neighbours_and_never_the_glossary(words, pages, draft, budget):
    neighbours = tuple(VerifiedPage(9 - index, text) for index, text in enumerate(pages))
    whole = Context({"term": "note"}, tuple(words), neighbours, draft=draft)
    fitted = fit(whole, budget)
    assert fitted.glossary == whole.glossary
    assert fitted.tokens <= max(budget, Context(whole.glossary).tokens)
    assert fitted.lexicon == tuple(sorted(words[: len(fitted.lexicon)]))
    assert fitted.neighbours == neighbours[: len(fitted.neighbours)][::-1]
    assert len(fitted.neighbours) == len(neighbours) or not fitted.lexicon
    assert (fitted.hash == fit(whole, 10**6).hash) == (whole.tokens <= budget)


@given(st.text(st.characters(exclude_characters="<[")))
def test_text_without_tags_stays_verbatim(text):
    assert Transcript(lines=marks.lines_of(text)).text == text


@given(st.text(), st.sampled_from([None, {"type": "object"}]))
def test_any_reply_is_judged(text, schema):
    judgement = replies.judge(Reply(text, "stop"), schema, Context({}), None)
    assert judgement.outcome in ("read", "blank", *replies.Fault)


@pytest.mark.parametrize(
    "text",
    [
        "\n".join(f"{day}\tdo.\tdo.\t{day * 7 % 13}" for day in range(1, 90)),
        "Contents " + "." * 300 + " 5",
        "I am sorry to hear of your loss, and cannot say more.",
        "<illegible/>\n" * 40 + "the end",
    ],
)
def test_what_real_pages_say_is_no_fault(text):
    assert replies.judge(Reply(text, "stop"), None, Context({}), None).fault is None


def test_a_duplicate_scan_is_no_repeated_page_and_a_written_page_is_not_blank():
    text = "On the first of May the wind stood in the north, and no boat left."
    draft = Transcript(lines=[Line(text=text, words=[Word(text=word) for word in text.split()])])
    context = Context({}, neighbours=(VerifiedPage(1, text),))
    assert replies.judge(Reply(text, "stop"), None, context, draft).fault is None
    assert replies.judge(Reply("<blank/>", "stop"), None, context, draft).fault == "empty"
    assert "far less text" in replies.judge(Reply("On the", "stop"), None, context, draft).transcript.warning


def test_a_glossary_keeps_what_yaml_might_take_for_other_things():
    preset = preset_file.parse("name: a\nglossary: [No, 1742, 1742-01-05, Ivanenko: a surname]")
    assert preset.glossary == {"1742": "", "1742-01-05": "", "Ivanenko": "a surname", "No": ""}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("steps: {a: {needs: [b]}, b: {draft: a}}", "wait for one another"),
        ("steps: {a: {fallback_for: c}}", "a step c"),
        ("record_schema: {type: array}", "one record"),
        ("record_schema: {required: 5}", "record_schema"),
        ("name: b", "duplicate key"),
        ("a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(40)), "too large"),
    ],
)
def test_a_preset_that_cannot_run_is_refused(text, cause):
    with pytest.raises(BadInput, match=cause):
        preset_file.parse(f"name: a\n{text}")


def test_lines_are_placed_by_order_or_by_plain_likeness():
    texts = ["xx yy zz", "the wind stood north", "no boat left today", "a note in the margin"]
    draft = [Line(text=text, polygon=[(0, row)]) for row, text in enumerate(texts)]
    read = marks.lines_of("My dear sir\nthe wind stood forth\n\na note in the margin\nno boat left today")
    lines = placing.place(read, Transcript(lines=draft)).lines
    assert [line.polygon for line in lines] == [[], [(0, 1)], [], [(0, 3)], [(0, 2)]]
    assert lines[1].words[3].alternatives == ["north"]
