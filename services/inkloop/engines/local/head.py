"""The small network that a refit puts on a recogniser: a linear layer, and beside it one hidden layer."""

from typing import NamedTuple

import numpy as np

from inkloop.engines.local.arrays import Floats

WINDOW = 3  # frames: a symbol is scored by the hidden units of its own frame and of those on either side


class Head(NamedTuple):
    """Without hidden units it is the linear layer alone."""

    weights: Floats  # from a frame's values to the classes, and then to the hidden units
    bias: Floats
    window_weights: Floats  # from a window's hidden units to the classes

    def logits(self, frames: Floats) -> Floats:
        return self.forward(frames)[0]

    def forward(self, frames: Floats) -> tuple[Floats, Floats]:
        """The logits, and each frame's window of hidden units."""
        direct, hidden = np.hsplit(frames @ self.weights + self.bias, [self.window_weights.shape[1]])
        padded = np.pad(np.maximum(hidden, 0), [(WINDOW // 2, WINDOW // 2), (0, 0)])
        windows = np.hstack([padded[place : place + len(frames)] for place in range(WINDOW)])
        return direct + windows @ self.window_weights, windows

    def gradient(self, frames: Floats, windows: Floats, errors: Floats) -> "Head":
        """`errors` is the gradient by the logits that `forward` gave with these windows."""
        by_window = errors @ self.window_weights.T * (windows > 0)
        padded = np.zeros((len(frames) + WINDOW - 1, windows.shape[1] // WINDOW), errors.dtype)
        for place, part in enumerate(np.hsplit(by_window, WINDOW)):
            padded[place : place + len(frames)] += part
        by_output = np.hstack([errors, padded[WINDOW // 2 : WINDOW // 2 + len(frames)]])
        return Head(frames.T @ by_output, by_output.sum(axis=0), windows.T @ errors)
