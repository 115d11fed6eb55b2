"""The two PP-OCRv6 networks in the rapidocr wheel, each loaded once a process and run on one thread."""

import hashlib
import os
import unicodedata
from dataclasses import dataclass
from functools import cache, cached_property
from importlib.metadata import distribution
from pathlib import Path
from typing import Any

import numpy as np
import onnx

from inkloop.transcribe.engines.local.arrays import Floats, Integers, Pixels
from inkloop.transcribe.engines.local.quantise import quantise

DETECTOR = "PP-OCRv6_det_small.onnx"
RECOGNISER = "PP-OCRv6_rec_small.onnx"
SHA256 = {
    DETECTOR: "090f04abcd9d9a7498bc4ebf677e4cb9bdce1fe4197ddb7e529f1ef44e1ff94f",
    RECOGNISER: "6f327246b50388f3c176ae304bd95767ea6dc0c9ae92153ef8cbe210b3c14884",
}

# Names inside the recogniser's graph, which only its hash guarantees.
NECK, BACKBONE = "p2o.pd_op.transpose.8.0", "p2o.pd_op.pool2d.1.0"
LAST_WEIGHTS, LAST_BIAS = "linear_8.w_0", "linear_8.b_0"

NECK_SIZE = 120  # a frame begins with the values that the last layer reads
BACKBONE_SIZE = 384
FRAME_SIZE = NECK_SIZE + BACKBONE_SIZE
NEW_SCRIPT = 0.4  # the share of letters that the recogniser lacks
FRAME_WIDTH = 8
HIGH_STRIP, LOW_STRIP = 48, 32  # a low strip takes under half the time, and print reads as well in it
PIXELS_PER_ROW = 16  # of the recogniser's last layer of cells


@dataclass(frozen=True)
class LastLayer:
    """Scores a frame for every symbol that the recogniser knows. Column 0 is the CTC blank."""

    symbols: list[str]
    columns: dict[str, int]
    weights: Floats
    bias: Floats

    @cached_property
    def alphabetic(self) -> Integers:
        """The columns of all but the Chinese and Japanese symbols."""
        return np.flatnonzero([symbol < "\u2460" for symbol in self.symbols])

    @cached_property
    def alphabetic_weights(self) -> Floats:
        return np.ascontiguousarray(self.weights[:, self.alphabetic])


def text_probability(image: Pixels) -> Floats:
    """For each pixel, whether it lies in the core of a line. The image's sides must be multiples of 32."""
    probability: Floats = _detector().run(None, {"x": _as_input(image)})[0][0, 0]
    return probability


def strip_frames(strip: Pixels, *, quick: bool) -> Floats:
    """One frame for every 8 pixels of a strip of writing. `quick` saves a fifth of the time, and blurs a little."""
    neck, backbone = _recogniser(len(strip), quick).run([NECK, BACKBONE], {"x": _as_input(strip)})
    return np.hstack([neck[0], backbone[0, :, 0].T])


def is_new_script(text: str) -> bool:
    letters = [unicodedata.normalize("NFKD", it)[0] for it in set(text) if it.isalpha()]
    return sum(letter not in last_layer().columns for letter in letters) > NEW_SCRIPT * len(letters)


@cache
def last_layer() -> LastLayer:
    model = onnx.load_from_string(_read(RECOGNISER))
    tensors = {tensor.name: tensor for tensor in model.graph.initializer}
    listed = next(entry.value for entry in model.metadata_props if entry.key == "character")
    symbols = ["", *listed.removesuffix("\n").split("\n"), " "]
    return LastLayer(
        symbols,
        columns={symbol: column for column, symbol in enumerate(symbols)},
        weights=onnx.numpy_helper.to_array(tensors[LAST_WEIGHTS]),
        bias=onnx.numpy_helper.to_array(tensors[LAST_BIAS]),
    )


@cache
def _detector() -> Any:
    return _session(_read(DETECTOR))


@cache
def _recogniser(height: int, quick: bool) -> Any:
    """Only its pooling depends on the strip's height."""
    model = onnx.utils.Extractor(onnx.load_from_string(_read(RECOGNISER))).extract_model(["x"], [NECK, BACKBONE])
    (pooling,) = (node for node in model.graph.node if node.op_type == "AveragePool")
    for attribute in pooling.attribute:
        if attribute.name in ("kernel_shape", "strides"):
            attribute.ints[0] = height // PIXELS_PER_ROW
    model.graph.input[0].type.tensor_type.shape.dim[2].dim_value = height
    del model.graph.value_info[:]
    if quick:
        quantise(model)
    return _session(model.SerializeToString())


def _read(name: str) -> bytes:
    content = Path(str(distribution("rapidocr").locate_file(f"rapidocr/models/{name}"))).read_bytes()
    if hashlib.sha256(content).hexdigest() != SHA256[name]:
        raise RuntimeError(f"The model {name} is damaged or of another version. Reinstall rapidocr 3.10.0.")
    return content


def _session(model: bytes) -> Any:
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
    return onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])


def _as_input(image: Pixels) -> Floats:
    return np.ascontiguousarray(image.transpose(2, 0, 1)[None], np.float32) / 127.5 - 1
