import numpy as np
import pytest

from inkloop.transcribe.engines.local.decode import read_row
from inkloop.transcribe.engines.local.language import CharacterModel

LINES = ["the cat sat on the mat", "that is the cat's hat"]


@pytest.mark.parametrize("before", ["", "t", "the ca", "on the ma", "never seen", "s hat "])
def test_probabilities_sum_to_one(before):
    model = CharacterModel(LINES)
    symbols = {*"".join(LINES), "?"}  # the question mark stands for all that were never seen
    assert sum(model.probability(before, symbol) for symbol in symbols) == pytest.approx(1)


def test_confirmed_text_settles_a_doubtful_letter():
    frames = np.array([[0, 1, 0, 0, 0], [0, 0, 0.4, 0.6, 0], [0, 0, 0, 0, 1]])
    (word,) = read_row(frames, "caot", CharacterModel([]).factor)
    assert (word.text, word.confidence, word.doubtful, word.alternatives) == ("cot", 0.6, True, ["cat"])
    assert read_row(frames, "caot", CharacterModel(LINES).factor)[0].text == "cat"


def test_only_a_blank_doubles_a_letter():
    letter, blank = [0.0, 1.0], [1.0, 0.0]
    assert read_row(np.array([letter, letter, blank, letter]), "a", CharacterModel([]).factor)[0].text == "aa"
