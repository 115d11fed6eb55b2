import numpy as np
import pytest

from inkloop.engines.local.decoding.beam import Beam
from inkloop.engines.local.decoding.decode import read_row
from inkloop.engines.local.language.language_model import Language
from inkloop.engines.local.language.ngrams import CharacterModel
from inkloop.engines.local.language.vocabulary import language_of

NO_STROKES = np.empty(0, int)
LINES = ["the cat sat on the mat", "that is the cat's hat"]


@pytest.mark.parametrize("before", ["", "t", "the ca", "on the ma", "never seen", "s hat "])
def test_probabilities_sum_to_one(before):
    model = CharacterModel(LINES)
    symbols = {*"".join(LINES), "?"}  # the question mark stands for all that were never seen
    assert sum(model.probability(before, symbol) for symbol in symbols) == pytest.approx(1)


def test_confirmed_text_settles_a_doubtful_letter():
    frames = np.array([[0, 1, 0, 0, 0], [0, 0, 0.4, 0.6, 0], [0, 0, 0, 0, 1]])
    (word,) = read_row(frames, Beam("caot", Language([], "", 1).after), {}, NO_STROKES).words
    assert (word.text, round(word.confidence, 1), word.doubtful, word.alternatives) == ("cot", 0.6, True, ["cat"])
    assert read_row(frames, Beam("caot", Language(LINES, "", 1).after), {}, NO_STROKES).words[0].text == "cat"


def test_only_a_blank_doubles_a_letter():
    letter, blank = [0.0, 1.0], [1.0, 0.0]
    assert (
        read_row(np.array([letter, letter, blank, letter]), Beam("a", Language([], "", 1).after), {}, NO_STROKES)
        .words[0]
        .text
        == "aa"
    )


def test_a_languages_common_words_settle_one_too_and_are_chosen_by_the_text():
    frames = np.array([[0, 1, 0, 0, 0, 0], [0, 0, 1, 0, 0, 0], [0, 0, 0, 0.8, 0.2, 0], [0, 0, 0, 0, 0, 1]])
    assert read_row(frames, Beam("lihke", Language([], "en", 0).after), {}, NO_STROKES).text == "like"
    lines = "and that is what we have", "und das ist was wir haben", "xq zzk vvb"
    assert [language_of([line]) for line in lines] == ["en", "de", ""]


def test_a_sure_letter_stays_however_unlikely_the_language_finds_it():
    frames = np.eye(6)[[1, 2, 3, 4, 5]] * 0.9999 + 0.0001 / 6
    assert read_row(frames, Beam("thqzx", Language([], "en", 0).after), {}, NO_STROKES).text == "thqzx"


def test_a_word_may_break_off_anywhere_at_a_hyphen():
    factors = Language([], "en", 0).after("the governm")
    assert factors["-"] > 10 * factors[","]
