"""A kraken recognition model of either architecture, VGSL or PP-OCRv6, divided before its last layer."""

from pathlib import Path
from typing import Any

import numpy as np
import torch
from kraken.lib.dataset import ImageInputTransforms
from kraken.models import load_models
from PIL import Image

from inkloop.core.errors import BadInput
from inkloop.engines.local.arrays import Floats
from inkloop.engines.local.recognition.last_layer import LastLayer

PADDING = 16  # pixels at each end of a line, as kraken trains and reads by default


class Model:
    def __init__(self, file: str) -> None:
        try:
            self.network: Any = load_models(file, tasks=["recognition"])[0].eval()
        except Exception:  # each of its loaders fails in its own way
            raise BadInput(f"{Path(file).name} is not a recognition model that kraken can load.") from None
        self.takes_boxes = self.network.seg_type != "baselines"  # a model that does not say is older than baselines
        self.is_bitonal = self.network.one_channel_mode == "1"
        self.has_legacy_polygons = bool(self.network.use_legacy_polygons)
        batch, channels, height, width = self.network.input
        self.transform = ImageInputTransforms(batch, height, width, channels, (PADDING, 0), self.takes_boxes)

        *_, last = (module for module in self.network.modules() if isinstance(module, torch.nn.Linear))
        last.register_forward_pre_hook(self._keep)
        self.layer = _last_layer(last, self.network.codec.c2l, Path(file).name)
        self._frames = np.empty((0, last.in_features), np.float32)

    def frames(self, line: Image.Image) -> Floats:
        """What the last layer is given."""
        with torch.inference_mode():
            self.network(self.transform(line)[None])
        return self._frames

    def _keep(self, _module: Any, given: tuple[Any]) -> None:
        self._frames = given[0].reshape(-1, given[0].shape[-1]).numpy()


def _last_layer(linear: Any, codec: dict[str, list[int]], name: str) -> LastLayer:
    if any(len(symbol) > 1 or len(labels) > 1 for symbol, labels in codec.items()):
        raise BadInput(
            f"{name} has a codec of its own that is not one label for each character, which is not supported."
        )
    columns = [0, *(labels[0] for labels in codec.values())]
    return LastLayer(
        "".join(codec), linear.weight.detach().numpy().T[:, columns], linear.bias.detach().numpy()[columns]
    )
