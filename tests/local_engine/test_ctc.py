from itertools import groupby, product

import numpy as np
import pytest
from scipy.special import softmax

from inkloop.engines.local.learning import ctc


def loss_over_all_paths(logits, labels):
    probabilities = softmax(logits, axis=1)
    frames, classes = logits.shape
    return -np.log(
        sum(
            probabilities[range(frames), path].prod()
            for path in product(range(classes), repeat=frames)
            if [symbol for symbol, _ in groupby(path) if symbol] == list(labels)
        )
    )


def test_gradients_of_a_ragged_batch_match_finite_differences():
    random = np.random.default_rng(1)
    labels = [np.array(it) for it in ([1, 2], [1, 1, 2], [2], [2, 1, 2])]
    logits = [random.normal(size=(frames, 3)) for frames in (4, 6, 1, 3)]

    gradients = ctc.gradients([softmax(it, axis=1) for it in logits], labels)

    for line, text, gradient in zip(logits, labels, gradients, strict=True):
        for index in np.ndindex(line.shape):
            nudge = np.zeros_like(line)
            nudge[index] = 1e-5
            slope = (loss_over_all_paths(line + nudge, text) - loss_over_all_paths(line - nudge, text)) / 2e-5
            assert gradient[index] == pytest.approx(slope, abs=1e-6)


def test_a_long_line_does_not_underflow():
    random = np.random.default_rng(2)
    probabilities = softmax(random.normal(size=(600, 80)), axis=1).astype(np.float32)
    [gradient] = ctc.gradients([probabilities], [random.integers(1, 80, 200)])
    assert gradient.any()
    assert np.allclose(gradient.sum(axis=1), 0, atol=1e-4)


def test_text_too_long_for_its_line_teaches_nothing():
    labels = np.array([1, 1])
    assert ctc.frames_needed(labels) == 3
    assert not ctc.gradients([np.full((2, 2), 0.5)], [labels])[0].any()
