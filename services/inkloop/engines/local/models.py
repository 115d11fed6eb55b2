"""The two published PP-OCRv6 networks in the rapidocr wheel, and ONNX Runtime on one thread to run them."""

import hashlib
import os
from importlib.metadata import distribution
from pathlib import Path
from typing import Any

import numpy as np
import onnx

from inkloop.engines.local.arrays import Floats, Pixels

DETECTOR = "PP-OCRv6_det_small.onnx"
RECOGNISER = "PP-OCRv6_rec_small.onnx"
SHA256 = {
    DETECTOR: "090f04abcd9d9a7498bc4ebf677e4cb9bdce1fe4197ddb7e529f1ef44e1ff94f",
    RECOGNISER: "6f327246b50388f3c176ae304bd95767ea6dc0c9ae92153ef8cbe210b3c14884",
}


def published(name: str) -> onnx.ModelProto:
    content = Path(str(distribution("rapidocr").locate_file(f"rapidocr/models/{name}"))).read_bytes()
    if hashlib.sha256(content).hexdigest() != SHA256[name]:
        raise RuntimeError(f"The model {name} is damaged or of another version. Reinstall rapidocr 3.10.0.")
    return onnx.load_from_string(content)


class Session:
    def __init__(self, model: onnx.ModelProto) -> None:
        # ONNX Runtime reports to Microsoft by default, on every system. The variable keeps its uploader from starting,
        # but only if it is set before the import. The call covers Windows builds that use the system's event tracing.
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"
        import onnxruntime

        onnxruntime.disable_telemetry_events()

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        options.enable_mem_pattern = False  # every input has a shape of its own, so a plan would never be used again
        options.enable_cpu_mem_arena = False  # an arena would keep the detector's peak for the life of the process
        options.log_severity_level = 3
        self._session: Any = onnxruntime.InferenceSession(model.SerializeToString(), options, ["CPUExecutionProvider"])

    def run(self, images: Pixels) -> list[Floats]:
        """`images` are a stack of grey or colour images."""
        channels_first = images.reshape(*images.shape[:3], -1).transpose(0, 3, 1, 2)
        given = np.empty((len(images), 3, *images.shape[1:3]), np.float32)
        given[:] = channels_first * np.float32(1 / 127.5) - 1
        outputs: list[Floats] = self._session.run(None, {"x": given})
        return outputs
