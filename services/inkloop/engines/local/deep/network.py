"""A recogniser's upper stages in JAX, which can differentiate them. A test holds them to the graph.

Channels come last, and convolutions are written as products and sums: XLA's own have slow gradients on a CPU.
"""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import islice, product

import jax
import jax.numpy as jnp
from jax import Array
from jax.typing import ArrayLike

HEADS = 8
# For each block: its stride down and across, and whether it has a squeeze-and-excitation gate.
STAGE_2 = [((2, 1), False), *[((1, 1), True), ((1, 1), False)] * 3]
STAGE_3 = [((1, 1), True), ((1, 1), False)]  # after its first block

LocalFile = Iterator[Array]  # each layer takes its own weights, in the order of `graph.upper_weights`


def logits(weights: Sequence[Array], stage_1: ArrayLike, *, halves_early: bool) -> Array:
    """The last two of `weights` are the last layer's. `graph.recogniser` explains `halves_early`.

    Each layer is compiled by itself. Compiled as one, XLA works out the early layers again inside the later ones.
    """
    taken, image = iter(weights), jnp.transpose(stage_1, (0, 2, 3, 1))
    for stride, gated in (*STAGE_2, ((2, 2 if halves_early else 1), False), *STAGE_3):
        image = _mix_places(image, *islice(taken, 2), stride)
        if gated:
            image = _gate(image, *islice(taken, 4))
        image = _mix_channels(image, *islice(taken, 4), stride == (1, 1))
    if not halves_early:
        image = (image[:, :, ::2] + image[:, :, 1::2]) / 2
    scores: Array = _neck(image, list(taken))
    return scores


@partial(jax.jit, static_argnums=3)
@partial(jax.checkpoint, static_argnums=3)  # or else all nine shifted copies are kept for the gradient
def _mix_places(image: Array, kernel: Array, bias: Array, stride: tuple[int, int]) -> Array:
    return _depthwise(image, kernel)[:, :: stride[0], :: stride[1]] + bias.ravel()


@jax.jit
def _gate(image: Array, narrow: Array, narrow_bias: Array, widen: Array, widen_bias: Array) -> Array:
    squeezed = jax.nn.relu(_pointwise(image.mean(axis=(1, 2), keepdims=True), narrow) + narrow_bias.ravel())
    return image * jax.nn.hard_sigmoid(_pointwise(squeezed, widen) + widen_bias.ravel())


@partial(jax.jit, static_argnums=5)
def _mix_channels(
    image: Array, widen: Array, widen_bias: Array, narrow: Array, narrow_bias: Array, is_residual: bool
) -> Array:
    mixed = _pointwise(_gelu(_pointwise(image, widen) + widen_bias.ravel()), narrow) + narrow_bias.ravel()
    return image + mixed if is_residual else mixed


@jax.checkpoint
def _gelu(values: Array) -> Array:
    return values * (1 + jax.lax.erf(values * 0.5**0.5)) / 2


@jax.jit
def _neck(image: Array, weights: list[Array]) -> Array:
    taken, row = iter(weights), image.mean(axis=1, keepdims=True)
    shortcut = _activated(_pointwise(row, next(taken)), taken)
    row = _activated(_pointwise(row, next(taken)), taken)
    frames = (row + _activated(_depthwise(row, next(taken)), taken))[:, 0]
    for _ in range(2):
        frames += _attention(_layer_norm(frames, taken), taken)
        frames += _linear(jax.nn.silu(_linear(_layer_norm(frames, taken), taken)), taken)
    return _linear(_layer_norm(frames, taken, epsilon=1e-6) + shortcut[:, 0], taken)


def _attention(frames: Array, taken: LocalFile) -> Array:
    parts = _linear(frames, taken).reshape(*frames.shape[:2], 3, HEADS, -1)
    queries, keys, values = parts.transpose(2, 0, 3, 1, 4)
    shares = jax.nn.softmax(queries * queries.shape[-1] ** -0.5 @ keys.swapaxes(2, 3))
    return _linear((shares @ values).swapaxes(1, 2).reshape(frames.shape), taken)


def _depthwise(image: Array, kernel: Array) -> Array:
    kernel = kernel[:, 0].transpose(1, 2, 0)
    (_, height, width, _), (rows, columns, _) = image.shape, kernel.shape
    padded = jnp.pad(image, [(0, 0), (rows // 2,) * 2, (columns // 2,) * 2, (0, 0)])
    taps = product(range(rows), range(columns))
    shifted = (padded[:, y : y + height, x : x + width] * kernel[y, x] for y, x in taps)
    return sum(shifted, jnp.zeros(()))


def _pointwise(values: Array, kernel: Array) -> Array:
    return _times(values, kernel[:, :, 0, 0].T)


def _linear(values: Array, taken: LocalFile) -> Array:
    return _times(values, next(taken)) + next(taken)


def _times(values: Array, matrix: Array) -> Array:
    return (values.reshape(-1, len(matrix)) @ matrix).reshape(*values.shape[:-1], -1)


def _activated(values: Array, taken: LocalFile) -> Array:
    """Batch normalisation, with the statistics that it was published with, and then SiLU."""
    scale, bias = next(taken), next(taken)
    mean, variance = jax.lax.stop_gradient((next(taken), next(taken)))
    activated: Array = jax.nn.silu((values - mean) * scale / jnp.sqrt(variance + 1e-5) + bias)
    return activated


def _layer_norm(values: Array, taken: LocalFile, epsilon: float = 1e-5) -> Array:
    centred = values - values.mean(axis=-1, keepdims=True)
    return centred * jax.lax.rsqrt((centred**2).mean(axis=-1, keepdims=True) + epsilon) * next(taken) + next(taken)
