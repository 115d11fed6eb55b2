"""Fits a linear correction to the recogniser's logits, with the CTC loss and Adam."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy.special import softmax

from inkloop.engines.local.arrays import Floats, Integers
from inkloop.engines.local.learning import ctc

BATCH_LINES = 8
MOMENTUM, SMOOTHING = 0.9, 0.99


@dataclass(frozen=True)
class Recipe:
    epochs: int
    least_updates: int
    most_updates: int
    learning_rate: float
    dropout: float
    l2: float


ADJUSTING = Recipe(20, 60, 250, 6e-3, dropout=0.35, l2=0.05)
ADJUSTING_BOTH = Recipe(20, 60, 350, 4e-3, dropout=0.3, l2=0.03)
FROM_NOTHING = Recipe(60, 200, 350, 1.5e-2, dropout=0.15, l2=0.003)  # for a script that the recogniser lacks


@dataclass(frozen=True)
class Example:
    frames: Floats
    base_logits: Floats
    labels: Integers


def train(examples: list[Example], recipe: Recipe) -> tuple[Floats, Floats]:
    """The weights and bias of the correction."""
    mean, deviation = _moments(examples)
    weights = np.zeros((len(mean) + 1, examples[0].base_logits.shape[1]), np.float32)  # the last row is the bias
    velocity, energy = np.zeros_like(weights), np.zeros_like(weights)

    random = np.random.default_rng(0)
    updates = min(max(recipe.epochs * len(examples) // BATCH_LINES, recipe.least_updates), recipe.most_updates)
    for update, batch in zip(range(1, updates + 1), _batches(examples, random), strict=False):
        inputs = [_with_dropout((example.frames - mean) / deviation, recipe.dropout, random) for example in batch]
        gradient = _gradient(weights, inputs, batch) + recipe.l2 * weights
        velocity += (1 - MOMENTUM) * (gradient - velocity)
        energy += (1 - SMOOTHING) * (gradient**2 - energy)
        rate = recipe.learning_rate * min(
            1, 2 * (1 - (update - 1) / updates)
        )  # fades, so the last batches do not dominate
        weights -= rate * velocity / (1 - MOMENTUM**update) / (np.sqrt(energy / (1 - SMOOTHING**update)) + 1e-6)

    unstandardised = weights[:-1] / deviation[:, None]
    return unstandardised, weights[-1] - mean @ unstandardised


def _moments(examples: list[Example]) -> tuple[Floats, Floats]:
    count = sum(len(example.frames) for example in examples)
    mean = np.sum([example.frames.sum(axis=0) for example in examples], axis=0) / count
    variance = np.sum([((example.frames - mean) ** 2).sum(axis=0) for example in examples], axis=0) / count
    return mean, np.sqrt(variance) + 1e-3


def _batches(examples: list[Example], random: np.random.Generator) -> Iterator[list[Example]]:
    """Endless batches, each of lines of about one length, because a batch costs what its longest line does."""
    lengths = np.array([len(example.frames) for example in examples])
    while True:
        by_length = np.argsort(lengths * random.uniform(0.8, 1.2, len(lengths)))
        batches = np.array_split(by_length, -(-len(examples) // BATCH_LINES))
        for turn in random.permutation(len(batches)):
            yield [examples[index] for index in batches[turn]]


def _with_dropout(frames: Floats, dropout: float, random: np.random.Generator) -> Floats:
    """The frames with some values zeroed, and a last column of ones for the bias."""
    kept = random.integers(256, size=frames.shape, dtype=np.uint8) >= round(256 * dropout)
    return np.column_stack([frames * kept / (1 - dropout), np.ones(len(frames), np.float32)])


def _gradient(weights: Floats, inputs: list[Floats], batch: list[Example]) -> Floats:
    probabilities = [
        softmax(example.base_logits + line @ weights, axis=1) for line, example in zip(inputs, batch, strict=True)
    ]
    errors = np.vstack(ctc.gradients(probabilities, [example.labels for example in batch]))
    errors[np.abs(errors) < 1e-12] = 0  # subnormal numbers would slow the product many times over
    return np.vstack(inputs).T @ errors / len(batch)
