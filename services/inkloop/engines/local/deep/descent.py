"""Gradient descent on a recogniser's upper stages, with the CTC loss and Adam."""

import jax
import jax.numpy as jnp
import numpy as np
import optax
from jax import Array

from inkloop.engines.local.deep import network
from inkloop.engines.local.deep.batches import Batch
from inkloop.engines.local.models import Session
from inkloop.engines.local.recognition import graph
from inkloop.engines.local.recognition.last_layer import LastLayer
from inkloop.engines.local.recognition.recogniser import HANDWRITING, Recogniser

WARM_UP = 40  # steps; Adam's moments are not stored, so training warms up again whenever it is resumed
DEVIATIONS = (0.02, 0.5)  # a tensor's rate goes with its deviation, within these bounds
OPTIMISER = optax.chain(optax.clip_by_global_norm(2), optax.scale_by_adam(b1=0.9, b2=0.99))


class Descent:
    def __init__(self, start: Recogniser) -> None:
        weights = graph.upper_weights() | dict(start.weights)
        self.kind, self.symbols, self.names = start.kind, start.layer.symbols, list(weights)
        tensors = [tensor.astype(np.float32) for tensor in (*weights.values(), start.layer.weights, start.layer.bias)]
        self.scales = [tensor.std().clip(*DEVIATIONS) for tensor in tensors]
        self.tensors = list(map(jnp.asarray, tensors))
        self.moments = OPTIMISER.init(self.tensors)
        self.lower_stages = Session(graph.lower_stages())
        self.steps = 0

    @property
    def recogniser(self) -> Recogniser:
        *weights, last_weights, last_bias = map(np.array, self.tensors)
        layer = LastLayer(self.symbols, last_weights, last_bias)
        return Recogniser(self.kind, layer, dict(zip(self.names, weights, strict=True)))

    def step(self, batch: Batch, rate: float) -> float:
        """Gives the batch's loss for each symbol."""
        (stage_1,) = self.lower_stages.run(batch.strips)

        def loss_of(tensors: list[Array]) -> Array:
            loss: Array = _loss(network.logits(tensors, stage_1, halves_early=self.kind == HANDWRITING), batch.labels)
            return loss

        loss, gradients = jax.value_and_grad(loss_of)(self.tensors)
        self.steps += 1
        rates = [rate * min(self.steps / WARM_UP, 1) * scale for scale in self.scales]
        self.tensors, self.moments = _updated(self.tensors, self.moments, gradients, rates)
        return float(loss)


@jax.jit
def _loss(logits: Array, labels: Array) -> Array:
    losses: Array = optax.ctc_loss(logits, jnp.zeros(logits.shape[:2]), labels, (labels == 0).astype(jnp.float32))
    return losses.sum() / (labels > 0).sum()


@jax.jit
def _updated(
    tensors: list[Array], moments: optax.OptState, gradients: list[Array], rates: list[float]
) -> tuple[list[Array], optax.OptState]:
    steps, moments = OPTIMISER.update(gradients, moments)
    return [tensor - rate * step for tensor, rate, step in zip(tensors, rates, steps, strict=True)], moments
