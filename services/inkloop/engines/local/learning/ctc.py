"""The gradient of the CTC loss, for a batch of lines at once. Class 0 is the blank."""

from collections.abc import Sequence

import numpy as np

from inkloop.engines.local.arrays import Floats, Integers

FLOOR = 1e-20  # keeps a path open through a symbol that the model rules out, so that it can still be learned


def frames_needed(labels: Integers) -> int:
    """A doubled symbol needs a blank in between."""
    return len(labels) + int((labels[1:] == labels[:-1]).sum())


def gradients(probabilities: Sequence[Floats], labels: Sequence[Integers]) -> list[Floats]:
    """For each line, the gradient of -log P(labels) by the logits whose softmax is `probabilities`."""
    result = []
    for chances, line, occupancy in zip(probabilities, labels, occupancies(probabilities, labels), strict=True):
        classes = (_with_blanks(line)[:, None] == np.arange(chances.shape[1])).astype(chances.dtype)
        result.append(
            np.zeros_like(chances) if occupancy is None else chances - occupancy.astype(chances.dtype) @ classes
        )
    return result


def occupancies(probabilities: Sequence[Floats], labels: Sequence[Integers]) -> list[Floats | None]:
    """For each line, how likely each frame is to show each of its labels or the blanks around them.

    None if the text cannot be what the line says.
    """
    states = [_with_blanks(line) for line in labels]
    emissions = [np.maximum(line[:, path], FLOOR) for line, path in zip(probabilities, states, strict=True)]
    # The backward pass is the forward pass of the mirrored line, so one sweep makes both.
    arrivals = _sweep(
        emissions + [emission[::-1, ::-1] for emission in emissions], states + [state[::-1] for state in states]
    )

    result = []
    for line in range(len(states)):
        occupancy = arrivals[line] * emissions[line] * arrivals[len(states) + line][::-1, ::-1]
        totals = occupancy.sum(axis=1, keepdims=True)
        result.append(occupancy / totals if totals.min() > 0 else None)
    return result


def _with_blanks(labels: Integers) -> Integers:
    states = np.zeros(2 * len(labels) + 1, np.intp)
    states[1::2] = labels
    return states


def _sweep(emissions: list[Floats], states: list[Integers]) -> list[Floats]:
    """The weight of the paths that arrive in each state at each frame, up to a factor for the frame."""
    frame_count, state_count = max(map(len, emissions)), max(map(len, states))
    emitted = np.zeros((frame_count, len(states), state_count))
    may_skip = np.zeros((len(states), state_count))
    for line, path in enumerate(states):
        emitted[: len(emissions[line]), line, : len(path)] = emissions[line]
        may_skip[line, 2 : len(path)] = path[2:] != path[:-2]

    arrivals = np.zeros_like(emitted)
    arrivals[0, :, :2] = 1
    shifted = np.zeros((len(states), 2 + state_count))
    same, previous, before_previous = shifted[:, 2:], shifted[:, 1:-1], shifted[:, :-2]
    for frame in range(1, frame_count):
        np.multiply(arrivals[frame - 1], emitted[frame - 1], out=same)
        same /= same.sum(axis=1, keepdims=True) + 1e-300
        arrivals[frame] = same + previous + before_previous * may_skip
    return [arrivals[: len(emitted), line, : emitted.shape[1]] for line, emitted in enumerate(emissions)]
