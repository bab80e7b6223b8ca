"""Write trained networks as int8 ONNX, and keep their float weights for later fine-tuning."""

import tempfile
import zipfile
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import torch
from numpy.typing import NDArray
from onnx import helper, numpy_helper
from onnxruntime import quantization
from torch import nn
from torch.nn.utils import fuse_conv_bn_eval

from marksight.errors import ModelError
from marksight.io.atomic import replacing
from marksight.training.networks import Detector, Layer, Network

OPSET, IR_VERSION = 17, 8


class Graph:
    """The networks are simple, so their ONNX form is written directly."""

    def __init__(self) -> None:
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[onnx.TensorProto] = []

    def add(self, operator: str, *inputs: str | NDArray[Any], **attributes: Any) -> str:
        name = f"{operator}{len(self.nodes)}"
        names = [
            value if isinstance(value, str) else f"{name}_{i}" for i, value in enumerate(inputs)
        ]
        self.constants += [
            numpy_helper.from_array(v, n)
            for v, n in zip(inputs, names, strict=True)
            if not isinstance(v, str)
        ]
        self.nodes.append(helper.make_node(operator, names, [name], name, **attributes))
        return name

    def conv(self, x: str, conv: nn.Conv2d) -> str:
        weights = (parameter.detach().contiguous().numpy() for parameter in conv.parameters())
        return self.add(
            "Conv",
            x,
            *weights,
            strides=conv.stride,
            pads=[*conv.padding] * 2,
            dilations=conv.dilation,
        )

    def layer(self, x: str, layer: Layer) -> str:
        y = self.conv(x, fuse_conv_bn_eval(layer.conv, layer.norm))
        return self.add("Relu", self.add("Add", x, y) if layer.residual else y)

    def model(self, channels: int, source: int, planes: int, output: str) -> onnx.ModelProto:
        """For an input of so many `planes`, of the ONNX type `source`."""
        shape: list[str | int] = ["n", channels, "rows", "columns"]
        inputs = [helper.make_tensor_value_info("input", source, ["n", planes, "height", "width"])]
        outputs = [helper.make_tensor_value_info(output, onnx.TensorProto.FLOAT, shape)]
        opset = helper.make_opsetid("", OPSET)
        whole = helper.make_graph(self.nodes, "marksight", inputs, outputs, self.constants)
        return helper.make_model(whole, opset_imports=[opset], ir_version=IR_VERSION)


def to_onnx(network: Network) -> tuple[onnx.ModelProto, list[str]]:
    """The float network, and the names of its body's nodes."""
    network.cpu().eval()
    graph, x, source = Graph(), "input", onnx.TensorProto.FLOAT
    if isinstance(network, Detector):
        x = graph.add("Sub", graph.add("Cast", x, to=source), np.array(128, np.float32))
        source = onnx.TensorProto.UINT8
    x = graph.layer(x, network.stem)
    first = len(graph.nodes)
    for layer in network.body:
        assert isinstance(layer, Layer)
        x = graph.layer(x, layer)
    body = [node.name for node in graph.nodes[first:]]
    x = graph.conv(x, network.head)
    return graph.model(network.head.out_channels, source, 1, x), body


class _Feed(quantization.CalibrationDataReader):  # type: ignore[misc]
    def __init__(self, batches: Iterable[NDArray[Any]]) -> None:
        self._feeds = ({"input": batch} for batch in batches)

    def get_next(self) -> dict[str, NDArray[Any]] | None:
        return next(self._feeds, None)


def export(network: Network, samples: Iterable[NDArray[Any]], file: Path) -> None:
    """Write `file` (.onnx) and its float copy (.npz). `samples` set the int8 ranges."""
    model, body = to_onnx(network)
    with tempfile.TemporaryDirectory() as folder, replacing(file) as temporary:
        source = Path(folder) / "float.onnx"
        onnx.save(model, source)
        quantization.quantize_static(
            source,
            temporary,
            _Feed(samples),
            quant_format=quantization.QuantFormat.QOperator,
            nodes_to_quantize=body,
            activation_type=quantization.QuantType.QUInt8,
            per_channel=True,
            reduce_range=True,  # 7-bit weights cannot overflow on CPUs without VNNI
            extra_options={
                "CalibMovingAverage": True
            },  # a batch's usual range, not the rarest spike
        )
    save_weights(network, file.with_suffix(".npz"))


def save_weights(network: Network, file: Path) -> None:
    weights: dict[str, Any] = {  # half precision is plenty for kernels, and halves the file
        name: (value.half() if value.ndim == 4 else value).numpy()
        for name, value in network.state_dict().items()
    }
    with replacing(file) as temporary:
        np.savez(temporary, **weights)


def _resized(stored: torch.Tensor, own: torch.Tensor) -> torch.Tensor:
    """A layer of another width, fitted to `own`. Its channels at first ignore any new ones."""
    if stored.shape == own.shape:
        return stored
    shared = tuple(slice(min(sides)) for sides in zip(stored.shape, own.shape, strict=True))
    fitted = own.clone()
    fitted[shared[0]] = 0
    fitted[shared] = stored[shared]
    return fitted


def load_weights(network: Network, file: Path, head: bool = True, alphabet: str = "") -> None:
    """Without its `head`, a network of another kind can lend what it has learnt. `alphabet` is the
    one that the head was trained for, if that may be an older one."""
    try:
        with np.load(file) as stored:
            weights = {name: torch.from_numpy(value) for name, value in stored.items()}
        for name, own in network.head.state_dict(prefix="head.").items():
            if not head:
                weights[name] = own
            elif alphabet:
                weights[name] = network.adopted(weights[name], alphabet)
        state = network.state_dict()
        network.load_state_dict({name: _resized(weights[name], state[name]) for name in state})
    except (OSError, ValueError, LookupError, RuntimeError, EOFError, zipfile.BadZipFile) as error:
        raise ModelError(f"{file}: the float weights are missing or damaged") from error
