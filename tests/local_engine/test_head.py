import numpy as np
import pytest

from inkloop.engines.local.head import WINDOW, Head
from inkloop.engines.local.learning.train import Example, Recipe, train


@pytest.mark.parametrize("hidden_units", [0, 3])
def test_its_gradient_matches_finite_differences(hidden_units):
    random = np.random.default_rng(1)
    shapes = (4, 2 + hidden_units), 2 + hidden_units, (WINDOW * hidden_units, 2)
    head = Head(*(random.normal(size=shape) for shape in shapes))
    frames, errors = random.normal(size=(5, 4)), random.normal(size=(5, 2))
    logits, windows = head.forward(frames)

    for tensor, gradient in zip(head, head.gradient(frames, windows, errors), strict=True):
        for index in np.ndindex(tensor.shape):
            tensor[index] += 1e-6
            slope = ((head.logits(frames) - logits) * errors).sum() / 1e-6
            tensor[index] -= 1e-6
            assert gradient[index] == pytest.approx(slope, abs=1e-4)


def test_hidden_units_learn_a_symbol_that_only_the_next_frame_tells():
    stroke, dot, paper = np.eye(3, dtype=np.float32)
    lines = {1: np.array([paper, stroke, paper, paper]), 2: np.array([paper, stroke, dot, paper])}
    base = np.array([[20, 0, 0], [0, 20, 20], [20, 0, 0], [20, 0, 0]], np.float32)
    examples = [Example(frames, base, np.array([label])) for label, frames in lines.items()]

    head = train(examples, Recipe(1, 100, 100, 1e-2, dropout=0, l2=0, hidden_units=8))

    assert [(base + head.logits(frames))[1].argmax() for frames in lines.values()] == list(lines)
