"""Fits a correction to the recogniser's logits, with the CTC loss and Adam."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy.special import softmax

from inkloop.engines.local.arrays import Floats, Integers
from inkloop.engines.local.head import WINDOW, Head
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
    hidden_units: int = 0
    base_share: float = 1  # of the recogniser's logits; with less, its own habits are easier to overrule


ADJUSTING = Recipe(20, 60, 250, 6e-3, dropout=0.35, l2=0.05)
ADJUSTING_BOTH = Recipe(20, 60, 350, 2e-3, dropout=0.45, l2=0.03, hidden_units=256, base_share=0.65)
FROM_NOTHING = Recipe(60, 200, 350, 1.5e-2, dropout=0.15, l2=0.003)  # for a script that the recogniser lacks


@dataclass(frozen=True)
class Example:
    frames: Floats
    base_logits: Floats
    labels: Integers


def train(examples: list[Example], recipe: Recipe) -> Head:
    """Its logits are added to the recipe's share of the recogniser's own."""
    random = np.random.default_rng(0)
    mean, deviation = _moments(examples)
    head = _untrained(len(mean), examples[0].base_logits.shape[1], recipe.hidden_units, random)
    velocities, energies = ([np.zeros_like(tensor) for tensor in head] for _ in range(2))
    gain = 1 / deviation / np.float32(1 - recipe.dropout)  # makes up for the values that are dropped

    updates = min(max(recipe.epochs * len(examples) // BATCH_LINES, recipe.least_updates), recipe.most_updates)
    for update, batch in zip(range(1, updates + 1), _batches(examples, random), strict=False):
        frames = np.vstack([example.frames for example in batch], dtype=np.float32)
        frames -= mean
        frames *= gain
        frames *= np.frombuffer(random.bytes(frames.size), np.uint8).reshape(frames.shape) >= round(
            256 * recipe.dropout
        )
        gradients = _gradient(head, frames, batch, recipe.base_share)
        fading = min(1, 2 * (1 - (update - 1) / updates))  # so that the last batches do not dominate
        rate = recipe.learning_rate * fading / (1 - MOMENTUM**update)
        for tensor, gradient, velocity, energy in zip(head, gradients, velocities, energies, strict=True):
            gradient += recipe.l2 * tensor
            velocity += (1 - MOMENTUM) * (gradient - velocity)
            energy += (1 - SMOOTHING) * (gradient**2 - energy)
            tensor -= rate * velocity / (np.sqrt(energy / (1 - SMOOTHING**update)) + 1e-6)

    unstandardised = head.weights / deviation[:, None]
    return Head(unstandardised, head.bias - mean @ unstandardised, head.window_weights)


def _untrained(values: int, classes: int, hidden_units: int, random: np.random.Generator) -> Head:
    """It adds nothing to the logits."""
    weights = np.zeros((values, classes + hidden_units), np.float32)
    weights[:, classes:] = random.standard_normal((values, hidden_units)) / values**0.5
    return Head(weights, np.zeros_like(weights[0]), np.zeros((WINDOW * hidden_units, classes), np.float32))


def _moments(examples: list[Example]) -> tuple[Floats, Floats]:
    count = sum(len(example.frames) for example in examples)
    mean = np.sum([example.frames.sum(axis=0, dtype=np.float32) for example in examples], axis=0) / count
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


def _gradient(head: Head, frames: Floats, batch: list[Example], base_share: float) -> Head:
    """`frames` are those of the batch's lines, end to end."""
    logits, windows = head.forward(frames)
    probabilities = softmax(logits + base_share * np.vstack([example.base_logits for example in batch]), axis=1)
    lines = np.split(probabilities, np.cumsum([len(example.frames) for example in batch[:-1]], dtype=int))
    errors = np.vstack(ctc.gradients(lines, [example.labels for example in batch])) / len(batch)
    errors[np.abs(errors) < 1e-12] = 0  # subnormal numbers would slow the products many times over
    return head.gradient(frames, windows, errors)
