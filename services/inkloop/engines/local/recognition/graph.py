"""The recogniser's ONNX graph, cut and adjusted for each use. Only the file's hash guarantees the names inside it."""

from collections.abc import Mapping

import numpy as np
import onnx
from onnx import numpy_helper

from inkloop.engines.local import models
from inkloop.engines.local.arrays import Floats
from inkloop.engines.local.recognition.last_layer import LastLayer

STAGE_1 = "Add.43"  # all below it always keeps its published weights
STAGE_3_ENTRY = "conv2d_112.w_0"
BACKBONE, NECK = "p2o.pd_op.pool2d.1.0", "p2o.pd_op.transpose.8.0"
LAST_WEIGHTS, LAST_BIAS = "linear_8.w_0", "linear_8.b_0"

HEIGHT = 32  # of a strip
FRAME_WIDTH = 8
PIXELS_PER_ROW = 16  # of the last stage's cells

Weights = Mapping[str, Floats]


def recogniser(weights: Weights, height: int, *, halves_early: bool) -> onnx.ModelProto:
    """From a strip to its frames, with `weights` in place of the published ones.

    `halves_early` halves the width before the last stage and not after it, which halves that stage's work.
    """
    model = _up_to([NECK, BACKBONE], height)
    for node in model.graph.node:
        if node.op_type == "AveragePool":
            window = [height // PIXELS_PER_ROW, 1 if halves_early else 2]
            _set(node, kernel_shape=window, strides=window)
        elif halves_early and STAGE_3_ENTRY in node.input:
            _set(node, strides=[2, 2])
    for tensor in model.graph.initializer:
        if tensor.name in weights:
            tensor.CopyFrom(numpy_helper.from_array(weights[tensor.name].astype(np.float32), tensor.name))
    return model


def lower_stages() -> onnx.ModelProto:
    return _up_to([STAGE_1], HEIGHT)


def upper_weights() -> dict[str, Floats]:
    """The published weights from stage 2 to the neck, in the order in which the graph uses them."""
    graph = _up_to([NECK], HEIGHT).graph
    tensors = {tensor.name: numpy_helper.to_array(tensor) for tensor in graph.initializer}
    first = 1 + next(index for index, node in enumerate(graph.node) if STAGE_1 in node.output)
    used = [name for node in graph.node[first:] for name in node.input if name in tensors]
    return {name: tensors[name] for name in used if tensors[name].dtype.kind == "f" and tensors[name].size > 1}


def last_layer() -> LastLayer:
    model = models.published(models.RECOGNISER)
    tensors = {tensor.name: tensor for tensor in model.graph.initializer}
    listed = next(entry.value for entry in model.metadata_props if entry.key == "character")
    weights, bias = (numpy_helper.to_array(tensors[name]) for name in (LAST_WEIGHTS, LAST_BIAS))
    return LastLayer(listed.replace("\n", "") + " ", weights, bias)


def _up_to(outputs: list[str], height: int) -> onnx.ModelProto:
    model = onnx.utils.Extractor(models.published(models.RECOGNISER)).extract_model(["x"], outputs)
    model.graph.input[0].type.tensor_type.shape.dim[2].dim_value = height
    del model.graph.value_info[:]
    for output in model.graph.output:
        output.type.tensor_type.ClearField("shape")
    return model


def _set(node: onnx.NodeProto, **attributes: list[int]) -> None:
    for attribute in node.attribute:
        if attribute.name in attributes:
            attribute.ints[:] = attributes[attribute.name]
