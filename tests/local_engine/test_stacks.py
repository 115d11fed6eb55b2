"""Cores that the detector joined down the page."""

import numpy as np
from scipy import ndimage

from inkloop.engines.local.layout import stacks
from tests.local_engine.typeset import column, draw, prose

ROWS = 8


def page_with_a_tall_core():
    """Lines of text with their cores, and one core that runs down the margin beside them all."""
    page, cores = draw(column(prose("en", ROWS, 1), x=140), (700, 420)), np.zeros((420, 700), bool)
    for _, y, _ in column([""] * ROWS):
        cores[y + 8 : y + 22, 140:500] = True
    cores[48:356, 40:85] = True
    return page, cores


def in_the_margin(page, cores):
    parted = stacks.parted(cores, np.asarray(page.convert("RGB")))
    assert (parted[:, 100:] == cores[:, 100:]).all()
    return [(down.start + down.stop) / 2 for down, _ in ndimage.find_objects(ndimage.label(parted[:, :100])[0])]


def test_a_column_of_short_cells_is_parted_into_its_rows():
    page, cores = page_with_a_tall_core()
    page.paste(draw(column(["do."] * ROWS, x=42), (100, 420)))
    assert np.allclose(in_the_margin(page, cores), 56 + 42 * np.arange(ROWS), atol=5)


def test_a_note_that_runs_up_the_margin_stays_whole():
    page, cores = page_with_a_tall_core()
    page.paste(draw([(0, 6, "answered on the first day")], (308, 45)).rotate(90, expand=True), (40, 48))
    assert len(in_the_margin(page, cores)) == 1


def test_marks_with_no_lines_beside_them_are_not_made_into_rows():
    page, cores = page_with_a_tall_core()
    page.paste(draw(column(["do."] * ROWS, x=42), (100, 420)))
    cores[:, 160:400] = False
    assert len(in_the_margin(page, cores)) == 1
