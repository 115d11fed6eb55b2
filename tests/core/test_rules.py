import pytest
from hypothesis import given
from hypothesis import strategies as st

from inkloop.core import files, money
from inkloop.core.errors import BadInput
from inkloop.core.presets import preset_file
from inkloop.core.text.typed import page_text


def test_natural_order():
    names = [
        "1.jpg",
        "1a.jpg",
        "1r.jpg",
        "1v.jpg",
        "2r.jpg",
        "10r.jpg",
        "a/2.png",
        "a/10.png",
        "B/1.png",
        "v2/9",
        "v10/1",
    ]
    assert sorted(set(names), key=files.natural_key) == names


@given(st.lists(st.integers(0, 10**6), unique=True), st.sampled_from(["{}.jpg", "scan_{:04}.png", "v1.{}.pdf"]))
def test_numbered_names_sort_by_their_number(numbers, pattern):
    assert sorted(map(pattern.format, numbers), key=files.natural_key) == list(map(pattern.format, sorted(numbers)))


@given(st.lists(st.text(st.characters(exclude_characters="\r\n"))), st.sampled_from(["\n", "\r\n", "\r"]))
def test_only_line_endings_change_in_a_pages_text(lines, ending):
    assert page_text(ending.join([*lines, "last", ""])) == "\n".join([*lines, "last"])


@given(st.integers(0, 10**12))
def test_money_survives_the_trip_through_dollars(micros):
    assert money.budget_micros(money.to_usd(micros)) == micros


def test_a_presets_hash_ignores_spelling_and_follows_meaning():
    plain = preset_file.parse("name: a").canonical()
    assert preset_file.parse("settings:\r\n  blank_threshold: 6\r\nname: a\r\n").canonical() == plain
    assert preset_file.parse("name: a\nsettings: {blank_threshold: 5}").canonical() != plain


@pytest.mark.parametrize(
    ("text", "cause"),
    [("", "the file"), ("name: a\n  b: [", "line 2"), ("name: a\nsetings: {}", "setings"), ("name: A b", "name")],
)
def test_a_bad_preset_names_its_fault(text, cause):
    with pytest.raises(BadInput, match=cause):
        preset_file.parse(text)
