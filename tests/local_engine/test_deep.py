"""Training the recogniser itself."""

from itertools import islice

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from inkloop.engines.local.decoding.decode import best_path
from inkloop.engines.local.deep import network
from inkloop.engines.local.deep.batches import TrainingLine, batches, endless
from inkloop.engines.local.deep.descent import Descent
from inkloop.engines.local.layout.strips import levelled
from inkloop.engines.local.learning import ctc
from inkloop.engines.local.models import Session
from inkloop.engines.local.recognition import graph
from inkloop.engines.local.recognition.recogniser import HANDWRITING, PRINT, Recogniser, built_in
from tests.local_engine.typeset import draw, error_rate, prose


def strip_of(text):
    return np.asarray(draw([(4, 6, text)], (192, 40)))


@pytest.mark.parametrize("kind", [PRINT, HANDWRITING])
def test_the_network_that_is_trained_is_the_one_that_reads(kind):
    recogniser, strip = built_in(kind), strip_of("Anno 1742")[4:-4]
    layer = recogniser.layer.for_symbols("An 1742o")
    weights = [*(graph.upper_weights() | recogniser.weights).values(), layer.weights, layer.bias]
    (stage_1,) = Session(graph.lower_stages()).run(levelled(strip)[None])
    trained = network.logits([it.astype(np.float32) for it in weights], stage_1, halves_early=kind == HANDWRITING)
    assert np.abs(trained[0] - layer.logits(recogniser.frames(strip, quick=False))).max() < 0.01


def test_training_teaches_what_the_letters_stand_for_and_survives_storing():
    swap, random = str.maketrans("ea", "ae"), np.random.default_rng(0)
    *seen, unseen = (prose("en", 20, seed, width=12) for seed in range(4))
    lines = [TrainingLine(strip_of(line), 192, line.translate(swap)) for page in seen for line in page]
    descent = Descent(built_in(HANDWRITING))
    for batch in islice(batches(endless(lines, random), descent.symbols, [192], random), 30):
        descent.step(batch, 6e-3)

    def errors_of(recogniser):
        logits = (recogniser.layer.logits(recogniser.frames(strip_of(line)[4:-4])) for line in unseen)
        read = "\n".join(best_path(row, recogniser.layer.symbols) for row in logits)
        return error_rate(read, [line.translate(swap) for line in unseen])

    assert errors_of(Recogniser.from_bytes(descent.recogniser.to_bytes())) < errors_of(built_in(HANDWRITING)) / 2


@settings(max_examples=25)
@given(st.text("ab ", min_size=1, max_size=60), st.integers(16, 900))
def test_every_line_in_a_batch_has_the_frames_that_its_text_needs(text, width):
    line, random = TrainingLine(strip_of("ab"), width, text), np.random.default_rng(0)
    (batch,) = islice(batches(endless([line], random), "ab ", (256, 512, 1024, 1536), random), 1)
    assert ctc.frames_needed(batch.labels[0, : len(text)]) <= batch.strips.shape[2] // graph.FRAME_WIDTH
    assert "".join(" ab "[label] for label in batch.labels[0] if label) == text
