"""The networks that turn a strip into frames: the published one for print, and inkloop's own for handwriting."""

from dataclasses import dataclass, field
from functools import cache, lru_cache
from importlib.resources import files
from typing import Self

import numpy as np

from inkloop.engines.local import arrays
from inkloop.engines.local.arrays import Floats, Pixels
from inkloop.engines.local.layout.strips import levelled
from inkloop.engines.local.models import Session
from inkloop.engines.local.quantise import quantise
from inkloop.engines.local.recognition import graph
from inkloop.engines.local.recognition.last_layer import LastLayer

PRINT, HANDWRITING = "print", "handwriting"
SHIPPED = "handwriting.npz.zst"  # training/ makes it


@dataclass(frozen=True, eq=False)
class Recogniser:
    kind: str
    layer: LastLayer
    weights: graph.Weights  # those that were trained, and replace the published ones
    _sessions: dict[tuple[int, bool], Session] = field(default_factory=dict, init=False)

    def frames(self, strip: Pixels, *, quick: bool = True) -> Floats:
        """One for every 8 pixels of a grey strip. `quick` saves a third of the time, and blurs a little."""
        if (len(strip), quick) not in self._sessions:
            model = graph.recogniser(self.weights, len(strip), halves_early=self.kind == HANDWRITING)
            self._sessions[len(strip), quick] = Session(quantise(model) if quick else model)
        neck, backbone = self._sessions[len(strip), quick].run(levelled(strip)[None])
        return np.hstack([neck[0], backbone[0, :, 0].T])

    def to_bytes(self) -> bytes:
        weights = {name: tensor.astype(np.float16) for name, tensor in self.weights.items()}
        return arrays.pack(kind=arrays.from_text(self.kind), **self.layer.to_arrays(), **weights)

    @classmethod
    def from_bytes(cls, blob: bytes) -> Self:
        stored = arrays.unpack(blob)
        layer = LastLayer.from_arrays(stored)
        weights = {name: tensor for name, tensor in stored.items() if name not in ("kind", *layer.to_arrays())}
        return cls(arrays.to_text(stored["kind"]), layer, weights)


@cache
def built_in(kind: str) -> Recogniser:
    if kind == PRINT:
        return Recogniser(PRINT, graph.last_layer(), {})
    return Recogniser.from_bytes(files(__package__).joinpath(SHIPPED).read_bytes())


@lru_cache(maxsize=2)
def load_trained(blob: bytes | None) -> Recogniser | None:
    return None if blob is None else Recogniser.from_bytes(blob)
