"""What the engine learns from, and what it must not be misled by."""

import textwrap
from functools import cache

import pytest
from hypothesis import given
from hypothesis import strategies as st

from inkloop.engines.local import api
from inkloop.engines.local.language import direction
from tests.local_engine.typeset import column, draw, error_rate, jpeg, prose


@cache
def page(language, seed, count=16):
    lines = prose(language, count, seed)
    seen = [line[::-1] for line in lines] if language == "he" else lines
    return api.extract_closely(jpeg(draw(column(seen), (700, 80 + 42 * count)))), lines


def taught(*pages):
    return api.fit(pages, [text for _, text in pages])


@pytest.mark.parametrize(("language", "joint"), [("ru", "\n"), ("ru", " "), ("el", "\n"), ("he", "\n")])
def test_a_new_script_is_learned_from_one_page(language, joint):
    (first, lines), (second, truth) = page(language, 1), page(language, 2, 6)
    assert "cannot read" in api.decode(second, None).warning
    read = api.decode(second, taught((first, joint.join(lines))))
    assert (error_rate(read.text, truth) < 0.1, read.warning) == (True, "")
    assert [[word.text for word in line.words] for line in read.lines] == [line.text.split() for line in read.lines]


@pytest.mark.parametrize("width", [25, 90, 10_000])
def test_text_whose_line_breaks_were_changed_or_lost_still_teaches(width):
    (first, lines), (second, truth) = page("en", 1), page("en", 2, 6)
    hand = taught((first, textwrap.fill(" ".join(lines).replace("s", "ſ"), width)))
    assert error_rate(api.decode(second, hand).text, [line.replace("s", "ſ") for line in truth]) < 0.02


@pytest.mark.parametrize("careless", [lambda text: text.replace("e", "c"), lambda text: "\n".join(prose("de", 16, 9))])
def test_one_careless_page_does_little_harm(careless):
    pages = [(features, "\n".join(lines)) for features, lines in (page("en", 1), page("en", 3), page("en", 4))]
    pages[2] = pages[2][0], careless(pages[2][1])
    features, truth = page("en", 2, 6)
    assert error_rate(api.decode(features, taught(*pages)).text, truth) < 0.015


@given(st.lists(st.sampled_from(["שָׁלוֹם", "עַל", "1742", "3.50", "سلام", "Anna", "(א)"])))
def test_mirroring_twice_changes_nothing_and_keeps_numbers_whole(words):
    line = " ".join(words)
    assert direction.mirrored(direction.mirrored(line)) == line
    assert direction.mirrored(line).count("1742") == line.count("1742")
