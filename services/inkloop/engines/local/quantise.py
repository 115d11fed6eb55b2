"""Rewrites a network's perceptrons, which are most of its work, to multiply small integers."""

from collections.abc import Sequence

import numpy as np
import onnx
from onnx import helper, numpy_helper

PERCEPTRON = ["Conv", "Add", "Div", "Erf", "Add", "Mul", "Mul", "Conv", "Add"]  # two 1 x 1 layers around a GELU
LARGEST_WEIGHT = 63  # with 8 bits, AVX2's sums of two products would overflow
RUNTIME = "com.microsoft"


def quantise(model: onnx.ModelProto) -> onnx.ModelProto:
    graph = model.graph
    nodes, rewritten = _without_identities(graph), []
    while nodes:
        if [node.op_type for node in nodes[: len(PERCEPTRON)]] == PERCEPTRON:
            rewritten += _perceptron(graph, nodes[: len(PERCEPTRON)])
            del nodes[: len(PERCEPTRON)]
        else:
            rewritten.append(nodes.pop(0))
    graph.ClearField("node")
    graph.node.extend(rewritten)
    model.opset_import.append(helper.make_opsetid(RUNTIME, 1))
    return model


def _without_identities(graph: onnx.GraphProto) -> list[onnx.NodeProto]:
    outputs, nodes = {output.name for output in graph.output}, []
    originals: dict[str, str] = {}
    for node in graph.node:
        node.input[:] = [originals.get(name, name) for name in node.input]
        if node.op_type == "Identity" and node.output[0] not in outputs:
            originals[node.output[0]] = node.input[0]
        else:
            nodes.append(node)
    return nodes


def _perceptron(graph: onnx.GraphProto, nodes: Sequence[onnx.NodeProto]) -> list[onnx.NodeProto]:
    channels_last, widened, activated, narrowed = (f"{nodes[0].output[0]}/{step}" for step in range(4))
    return [
        helper.make_node("Transpose", [nodes[0].input[0]], [channels_last], perm=[0, 2, 3, 1]),
        _product(graph, nodes[0], nodes[1], channels_last, widened),
        helper.make_node("Gelu", [widened], [activated], domain=RUNTIME),
        _product(graph, nodes[-2], nodes[-1], activated, narrowed),
        helper.make_node("Transpose", [narrowed], [nodes[-1].output[0]], perm=[0, 3, 1, 2]),
    ]


def _product(
    graph: onnx.GraphProto, layer: onnx.NodeProto, add: onnx.NodeProto, given: str, result: str
) -> onnx.NodeProto:
    tensors = {tensor.name: tensor for tensor in graph.initializer}
    weights, bias = (numpy_helper.to_array(tensors[node.input[1]]) for node in (layer, add))
    weights = weights[:, :, 0, 0].T
    scales = np.abs(weights).max(axis=0) / LARGEST_WEIGHT + np.float32(1e-12)
    parts = {"weights": (weights / scales).round().astype(np.int8), "scales": scales, "bias": bias.ravel()}
    graph.initializer.extend(numpy_helper.from_array(values, f"{result}/{name}") for name, values in parts.items())
    inputs = [given, f"{result}/weights", f"{result}/scales", "", f"{result}/bias"]
    return helper.make_node("DynamicQuantizeMatMul", inputs, [result], domain=RUNTIME)
