"""What belongs to a page's lines, what does not, and in which order."""

import numpy as np
import pytest
from PIL import Image, ImageDraw

from inkloop.core.text.marks import ILLEGIBLE
from inkloop.engines.local import api
from inkloop.engines.local.recognition import scripts
from inkloop.engines.local.recognition.recogniser import PRINT, built_in
from tests.local_engine.typeset import FONT, column, draw, error_rate, jpeg, prose

LINES = prose("en", 8, seed=1)


def read(image, hand=None):
    return api.decode((api.extract_closely if hand else api.extract)(jpeg(image)), hand)


def justified(lines, left, width):
    placed = []
    for row, line in enumerate(lines):
        words, x = line.split(), left
        space = (width - sum(map(FONT.getlength, words))) / max(len(words) - 1, 1)
        for word in words:
            placed.append((x, 40 + 36 * row, word))
            x += FONT.getlength(word) + min(space, 16)
    return placed


def full_lines(seed, count, width):
    lines = (line for line in prose("en", 3000, seed, 30) if width - 22 < FONT.getlength(line) <= width)
    return [next(lines) for _ in range(count)]


@pytest.mark.parametrize("is_ruled", [True, False])
def test_three_columns_with_narrow_gutters_are_read_in_turn(is_ruled):
    columns = [full_lines(seed, count, 350) for seed, count in ((1, 9), (2, 7), (3, 6))]
    page = draw([it for at, lines in enumerate(columns) for it in justified(lines, 30 + 372 * at, 350)], (1170, 420))
    for x in (391, 763) if is_ruled else ():
        ImageDraw.Draw(page).line([(x, 30), (x, 380)], fill=20, width=2)
    assert error_rate(read(page).text, [line for lines in columns for line in lines]) < 0.02


def test_a_note_that_nearly_touches_its_lines_stays_out_of_them():
    body, note = prose("en", 9, 4), ["see the", "other book"]
    placed = [(215 - FONT.getlength(line), 124 + 42 * row, line) for row, line in enumerate(note)]
    assert error_rate(read(draw([*column(body, 232), *placed], (860, 900))).text, body + note) < 0.02


@pytest.mark.parametrize("bed", [(40, 40, 40), (40, 90, 160), (170, 170, 170)])
def test_a_ruler_and_a_label_beside_the_page_are_no_part_of_it(bed):
    frame = Image.new("RGB", (980, 640), bed)
    frame.paste(draw(column(LINES), (680, 440)), (40, 40))
    frame.paste(draw([(20, 10 + 45 * row, f"– {row + 1}") for row in range(11)], (100, 520)), (800, 20))
    ImageDraw.Draw(frame).text((200, 560), "State Archive 12/7", font=FONT, fill="white")
    assert error_rate(read(frame).text, LINES) < 0.01


def test_both_leaves_on_a_dark_bed_are_kept_and_so_is_writing_in_a_shadow():
    frame, other = Image.new("L", (800, 900), 30), prose("en", 2, 5)
    frame.paste(draw(column(LINES), (700, 440)), (40, 40))
    frame.paste(draw(column(other), (700, 200)), (40, 560))
    shaded = np.asarray(frame) * np.linspace(0.45, 1, 800)
    assert error_rate(read(Image.fromarray(shaded.astype(np.uint8))).text, LINES + other) < 0.02


@pytest.mark.parametrize("degrees", [30, -45, 60, 90, -90])
def test_a_slanting_note_is_read_after_the_text_with_its_outline_in_place(degrees):
    note = ["answered on the first", "day of the month"]
    slip = draw(column(note, 10, 10), (290, 100)).rotate(degrees, Image.BICUBIC, expand=True, fillcolor=235)
    page = draw(column(LINES, y=380), (700, 780))
    page.paste(slip, (300, 30))
    transcript = read(page)
    assert error_rate(transcript.text, LINES + note) < 0.02
    outlines = np.vstack([line.polygon for line in transcript.lines[-2:]])
    assert (outlines >= (280, 10)).all() and (outlines <= np.add(slip.size, (320, 50))).all()


@pytest.mark.parametrize("language", ["ru", "he"])
def test_a_line_in_another_script_is_neither_dropped_nor_sure(language):
    lines = [*LINES[:2], prose(language, 1, 3)[0], *LINES[2:5]]
    found = read(draw(column(lines), (700, 340))).lines
    assert len(found) == len(lines)
    assert all(word.doubtful for word in found[2].words)
    assert error_rate("\n".join(line.text for line in found[:2] + found[3:]), LINES[:5]) < 0.01


def test_words_in_another_script_leave_a_marked_gap_in_their_line():
    lines = [*LINES[:3], "he wrote жилище будущий щедрый in the book"]
    text = read(draw(column(lines), (760, 260))).lines[-1].text
    assert text.endswith(f"wrote {ILLEGIBLE} in the book")


def test_columns_of_a_right_to_left_script_are_read_from_the_right():
    def page(seed):
        right, left = prose("he", 10, seed, 28), prose("he", 10, seed + 1, 28)
        placed = [
            (edge - FONT.getlength(line), y, line[::-1])
            for edge, lines in ((880, right), (420, left))
            for _, y, line in column(lines)
        ]
        return draw(placed, (920, 1000)), right + left

    (first, lines), (second, truth) = page(1), page(3)
    hand = api.fit([(api.extract_closely(jpeg(first)), "\n".join(lines))], ["\n".join(lines)])
    assert error_rate(read(second, hand).text, truth) < 0.1


def test_one_ideograph_among_letters_is_a_blot_and_two_together_are_a_word():
    layer = built_in(PRINT).layer

    def row(text):
        directions = layer.weights[:, [layer.columns[symbol] for symbol in text]].T
        return 60 * directions / (directions**2).sum(axis=1, keepdims=True)

    assert "中" not in scripts.plausible_symbols(layer, [row("le 中 roi"), row("国 la")])
    assert {"中", "国"} <= set(scripts.plausible_symbols(layer, [row("le 中国 roi")]))
