"""Write the object detector and the classifier as ONNX.

They run in float: their depthwise layers lose accuracy in int8, and gain little speed. Only their
kernels are stored as int8, which ONNX Runtime turns back into floats when it loads them.
"""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
import onnx
import torch

from marksight.detection.classifier import SORTS
from marksight.io.atomic import replacing
from marksight.training.export import Graph, save_weights
from marksight.training.networks import Layer
from marksight.training.objects.mobilenet import (
    DEVIATION,
    LAST,
    MEAN,
    Block,
    MobileNet,
    ScaledConv,
    Summary,
)
from marksight.training.objects.network import ObjectNetwork

MIN_PACKED = 10_000  # weights; smaller kernels stay in float


class _Graph(Graph):
    def scaled_conv(self, x: str, conv: ScaledConv) -> str:
        weight, bias = conv.weight.contiguous().numpy(), conv.bias.numpy()
        kernels: str | np.ndarray = weight
        if conv.groups == 1 and weight.size >= MIN_PACKED:
            unit = abs(weight).max(axis=(1, 2, 3), keepdims=True) / 127 + np.float32(1e-12)
            packed = (weight / unit).round().astype(np.int8)
            kernels = self.add("Mul", self.add("Cast", packed, to=onnx.TensorProto.FLOAT), unit)
        strides, pads = [conv.stride] * 2, [conv.padding] * 4
        return self.add("Conv", x, kernels, bias, strides=strides, pads=pads, group=conv.groups)

    def block(self, x: str, block: Block) -> str:
        activation = "HardSwish" if block.hard_swish else "Relu"
        y = self.add(activation, self.scaled_conv(x, block.expand)) if block.expand else x
        y = self.add(activation, self.scaled_conv(y, block.depthwise))
        if block.squeeze and block.excite:
            summary = self.scaled_conv(self.add("GlobalAveragePool", y), block.squeeze)
            excited = self.scaled_conv(self.add("Relu", summary), block.excite)
            y = self.add("Mul", y, self.add("HardSigmoid", excited, alpha=1 / 6))
        y = self.scaled_conv(y, block.project)
        return self.add("Add", x, y) if block.residual else y

    def layers(self, x: str, layers: torch.nn.Module) -> str:
        for layer in layers.modules():
            x = self.layer(x, layer) if isinstance(layer, Layer) else x
        return x

    def backbone(self, backbone: MobileNet) -> list[str]:
        """Each stage's features."""
        mean, deviation = (255 * np.array(v, np.float32)[:, None, None] for v in (MEAN, DEVIATION))
        x = self.add("Cast", "input", to=onnx.TensorProto.FLOAT)
        x = self.add("Mul", self.add("Sub", x, mean), 1 / deviation)
        x, features = self.add("HardSwish", self.scaled_conv(x, backbone.stem)), []
        for stage in backbone.stages:
            for block in stage.children():
                assert isinstance(block, Block)
                x = self.block(x, block)
            features.append(x)
        return features

    def write(self, x: str, head: torch.nn.Conv2d, file: Path) -> None:
        model = self.model(head.out_channels, onnx.TensorProto.UINT8, 3, self.conv(x, head))
        with replacing(file) as temporary:
            temporary.write_bytes(model.SerializeToString())


@torch.no_grad()
def export(network: ObjectNetwork, file: Path) -> None:
    """Write `file` (.onnx) and its float copy (.npz)."""
    network.cpu().eval()
    graph, body = _Graph(), network.body
    features = graph.backbone(network.backbone)
    fine, middle, coarse = map(graph.layers, features, (body[0], body[1], body[2:4]), strict=True)
    wide = graph.add("Resize", coarse, "", np.array([1, 1, 2, 2], np.float32))
    x = graph.layers(graph.add("Add", graph.add("Add", fine, middle), wide), body[4:])
    graph.write(x, network.head, file)
    save_weights(network, file.with_suffix(".npz"))


@torch.no_grad()
def export_blank_classifier(weights: Mapping[str, torch.Tensor], file: Path) -> None:
    """One that is yet to be fitted, from the weights of timm's `mobilenetv3_large_100`."""
    graph, backbone, summary = _Graph(), MobileNet(), Summary()
    backbone.adopt(weights)
    summary.adopt(weights)
    x = graph.block(graph.backbone(backbone)[-1], summary.block)
    x = graph.add("HardSwish", graph.scaled_conv(x, summary.widen))
    head = torch.nn.Conv2d(LAST.expanded, len(SORTS), 1)
    for parameter in head.parameters():
        parameter.zero_()
    graph.write(graph.add("GlobalAveragePool", x), head, file)
