from inkloop.core.text.scoring import errors


def test_spacing_apostrophes_and_composition_are_not_errors():
    assert errors(" l’e\u0301te\u0301\n\tvient ", "l'été  vient\n") == (0, 11)


def test_case_punctuation_and_missed_text_are_errors():
    assert errors("anno 1742", "Anno 1742.") == (2, 10)
    assert errors("", "Anno") == (4, 4)
    assert errors("Anno", "") == (4, 0)
