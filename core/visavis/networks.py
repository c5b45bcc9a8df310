"""Loading ONNX files so that they run, on one thread, without telemetry."""

import os
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from onnx import helper, numpy_helper

from visavis.arrays import Floats
from visavis.errors import BadInputError

os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # read once, when the library loads

import onnxruntime

_KEPT_VALUES = 3 << 20  # a larger picture's working memory is given back, or one photo would hold it for good


class Network:
    """A network with one picture as input."""

    def __init__(self, path: Path, *, any_size: bool = False) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        options.log_severity_level = 3
        try:
            model = with_float_weights(path)
            _rewrite_prelu(model.graph)
            if any_size:
                _free_sizes(model.graph)
            with tempfile.TemporaryDirectory() as folder:  # a session made from bytes keeps them for good
                onnx.save(model, ready := Path(folder) / "ready.onnx")
                self._session = onnxruntime.InferenceSession(ready, options, ["CPUExecutionProvider"])
        except Exception as error:  # protobuf and ONNX Runtime share no base class
            cause = " ".join(str(error).split())
            raise BadInputError(f"{path} cannot be loaded as an ONNX model ({cause}); get the file again") from error
        self._giving_back = onnxruntime.RunOptions()
        self._giving_back.add_run_config_entry("memory.enable_memory_arena_shrinkage", "cpu:0")
        self._input = self._session.get_inputs()[0].name
        self.outputs = [output.name for output in self._session.get_outputs()]
        self.scales_input = any(node.op_type in ("Sub", "Mul", "Div") for node in model.graph.node[:2])

    def __call__(self, picture: Any) -> list[Floats]:
        """The outputs for one (height, width, 3) picture."""
        planes = np.ascontiguousarray(picture.transpose(2, 0, 1)[None], np.float32)
        options = self._giving_back if picture.size > _KEPT_VALUES else None
        outputs: list[Floats] = self._session.run(self.outputs, {self._input: planes}, options)
        return outputs


def with_float_weights(path: Path) -> onnx.ModelProto:
    """The model with block-quantised weights expanded, and its picture as the only input.

    As published, the SFace file loads in neither OpenCV nor ONNX Runtime.
    """
    model = onnx.load(path, format="protobuf", load_external_data=False)
    graph = model.graph
    weights = {tensor.name: numpy_helper.to_array(tensor) for tensor in graph.initializer}
    nodes = []
    for node in graph.node:
        settings = {attribute.name: attribute.i for attribute in node.attribute}
        constant = all(name in weights for name in node.input)
        if constant and node.op_type == "DequantizeLinear" and settings.get("block_size"):
            values = weights[node.input[0]].astype(np.float32)
            scales, zeros = (weights[name].repeat(settings["block_size"], settings["axis"]) for name in node.input[1:])
            weights[node.output[0]] = (values - zeros) * scales
        elif constant and node.op_type == "Reshape":
            weights[node.output[0]] = weights[node.input[0]].reshape(weights[node.input[1]])
        else:
            nodes.append(node)
    used = {name for node in nodes for name in node.input}
    model.graph.CopyFrom(
        helper.make_graph(
            nodes,
            graph.name,
            [value for value in graph.input if value.name in used and value.name not in weights],
            graph.output,
            [numpy_helper.from_array(array, name) for name, array in weights.items() if name in used],
        )
    )
    return model


def _rewrite_prelu(graph: onnx.GraphProto) -> None:
    """Writes PRelu(x) as a * x + (1 - a) * Relu(x), with each product a 1x1 convolution.

    ONNX Runtime has no PRelu for its blocked memory layout, and would convert each layer's output there and back.
    """
    slopes = {tensor.name: tensor for tensor in graph.initializer if list(tensor.dims)[1:] == [1, 1]}
    nodes = []
    for node in graph.node:
        if node.op_type != "PRelu" or node.input[1] not in slopes or slopes[node.input[1]].dims[0] == 1:
            nodes.append(node)
            continue
        slope = numpy_helper.to_array(slopes[node.input[1]]).reshape(-1, 1, 1, 1)
        x, y = node.input[0], node.output[0]
        graph.initializer.extend(
            [numpy_helper.from_array(slope, f"{y}/a"), numpy_helper.from_array(1 - slope, f"{y}/b")]
        )
        nodes += [
            helper.make_node("Relu", [x], [f"{y}/relu"]),
            helper.make_node("Conv", [x, f"{y}/a"], [f"{y}/linear"], group=len(slope)),
            helper.make_node("Conv", [f"{y}/relu", f"{y}/b"], [f"{y}/rest"], group=len(slope)),
            helper.make_node("Add", [f"{y}/linear", f"{y}/rest"], [y]),
        ]
    graph.ClearField("node")
    graph.node.extend(nodes)


def _free_sizes(graph: onnx.GraphProto) -> None:
    for value in (*graph.input, *graph.output):
        for axis, size in enumerate(value.type.tensor_type.shape.dim):
            size.dim_param = f"{value.name}_{axis}"
