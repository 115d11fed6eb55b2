"""Fits a linear correction to the recogniser's logits, with the CTC loss and Adam."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy.special import softmax

from inkloop.transcribe.engines.local import ctc
from inkloop.transcribe.engines.local.arrays import Floats, Integers

BATCH_LINES = 8
EPOCHS = 20
MIN_UPDATES = 60
MAX_UPDATES = 250
LEARNING_RATE = 6e-3
DROPOUT = 0.2
L2 = 0.01
MOMENTUM, SMOOTHING = 0.9, 0.99


@dataclass(frozen=True)
class Example:
    frames: Floats
    base_logits: Floats
    labels: Integers


def train(examples: list[Example]) -> tuple[Floats, Floats]:
    """The weights and bias of the correction."""
    mean, deviation = _moments(examples)
    inputs = [np.pad((it.frames - mean) / deviation, ((0, 0), (0, 1)), constant_values=1) for it in examples]
    weights = np.zeros((len(mean) + 1, examples[0].base_logits.shape[1]), np.float32)  # the last row is the bias
    velocity, energy = np.zeros_like(weights), np.zeros_like(weights)

    random = np.random.default_rng(0)
    updates = min(max(EPOCHS * len(examples) // BATCH_LINES, MIN_UPDATES), MAX_UPDATES)
    for update, batch in zip(range(1, updates + 1), _batches(examples, random), strict=False):
        dropped = [_drop_out(inputs[index], random) for index in batch]
        gradient = _gradient(weights, dropped, [examples[index] for index in batch]) + L2 * weights
        velocity += (1 - MOMENTUM) * (gradient - velocity)
        energy += (1 - SMOOTHING) * (gradient**2 - energy)
        rate = LEARNING_RATE * min(1, 2 * (1 - (update - 1) / updates))  # fades, so the last batches do not dominate
        weights -= rate * velocity / (1 - MOMENTUM**update) / (np.sqrt(energy / (1 - SMOOTHING**update)) + 1e-6)

    unstandardised = weights[:-1] / deviation[:, None]
    return unstandardised, weights[-1] - mean @ unstandardised


def _moments(examples: list[Example]) -> tuple[Floats, Floats]:
    frames = np.vstack([it.frames for it in examples])
    return frames.mean(axis=0), frames.std(axis=0) + 1e-3


def _batches(examples: list[Example], random: np.random.Generator) -> Iterator[Integers]:
    """Endless batches, each of lines of about one length, because a batch costs what its longest line does."""
    lengths = np.array([len(it.frames) for it in examples])
    while True:
        by_length = np.argsort(lengths * random.uniform(0.8, 1.2, len(lengths)))
        batches = np.array_split(by_length, -(-len(examples) // BATCH_LINES))
        yield from (batches[index] for index in random.permutation(len(batches)))


def _drop_out(inputs: Floats, random: np.random.Generator) -> Floats:
    kept = random.integers(256, size=inputs.shape, dtype=np.uint8) >= round(256 * DROPOUT)
    dropped: Floats = inputs * kept / (1 - DROPOUT)
    return dropped


def _gradient(weights: Floats, inputs: list[Floats], batch: list[Example]) -> Floats:
    probabilities = [softmax(it.base_logits + line @ weights, axis=1) for line, it in zip(inputs, batch, strict=True)]
    errors = np.vstack(ctc.gradients(probabilities, [it.labels for it in batch]))
    errors[np.abs(errors) < 1e-12] = 0  # subnormal numbers would slow the product many times over
    return np.vstack(inputs).T @ errors / len(batch)
