"""MobileNetV3-Large (Howard et al., 2019), without its own classifier.

Batch norm is folded into the convolutions: fine-tuning keeps its statistics fixed anyway, and on a
CPU it would take a third of the time.
"""

from collections.abc import Mapping
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

MEAN, DEVIATION = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)  # of ImageNet's colours, 0 to 1
NORM_EPSILON = 1e-5


class Spec(NamedTuple):
    name: str  # in timm's weights
    kernel: int
    stride: int
    expanded: int
    outputs: int
    squeezed: int = 0  # the channels of its squeeze-and-excitation, if it has one


# The blocks that end at strides of 8, 16 and 32 pixels.
STAGES = (
    (
        Spec("0.0", 3, 1, 16, 16),
        Spec("1.0", 3, 2, 64, 24),
        Spec("1.1", 3, 1, 72, 24),
        Spec("2.0", 5, 2, 72, 40, 24),
        Spec("2.1", 5, 1, 120, 40, 32),
        Spec("2.2", 5, 1, 120, 40, 32),
    ),
    (
        Spec("3.0", 3, 2, 240, 80),
        Spec("3.1", 3, 1, 200, 80),
        Spec("3.2", 3, 1, 184, 80),
        Spec("3.3", 3, 1, 184, 80),
        Spec("4.0", 3, 1, 480, 112, 120),
        Spec("4.1", 3, 1, 672, 112, 168),
    ),
    (Spec("5.0", 5, 2, 672, 160, 168), Spec("5.1", 5, 1, 960, 160, 240)),
)
LAST = Spec("5.2", 5, 1, 960, 160, 240)


class ScaledConv(nn.Module):
    """A convolution whose kernels are learnt at unit size and times a fixed `scale` each, so that
    one learning rate suits them all."""

    scale: Tensor

    def __init__(
        self, inputs: int, outputs: int, kernel: int = 1, stride: int = 1, groups: int = 1
    ) -> None:
        super().__init__()
        self.stride, self.padding, self.groups = stride, kernel // 2, groups
        self.unit = nn.Parameter(torch.randn(outputs, inputs // groups, kernel, kernel))
        self.bias = nn.Parameter(torch.zeros(outputs))
        self.register_buffer("scale", torch.full((outputs,), self.unit[0].numel() ** -0.5))

    @property
    def weight(self) -> Tensor:
        return self.unit * self.scale[:, None, None, None]

    def forward(self, x: Tensor) -> Tensor:
        return functional.conv2d(
            x, self.weight, self.bias, self.stride, self.padding, groups=self.groups
        )

    @torch.no_grad()
    def adopt(self, weights: Mapping[str, Tensor], conv: str, norm: str | None = None) -> None:
        """Take the kernels named `conv`, with the batch norm that follows them."""
        kernels = weights[f"{conv}.weight"]
        size = kernels.square().mean().sqrt()
        self.unit.copy_(kernels / size)
        if norm is None:
            self.scale.fill_(size)
            self.bias.copy_(weights[f"{conv}.bias"])
        else:
            gain = (
                weights[f"{norm}.weight"] / (weights[f"{norm}.running_var"] + NORM_EPSILON) ** 0.5
            )
            self.scale.copy_(size * gain)
            self.bias.copy_(weights[f"{norm}.bias"] - gain * weights[f"{norm}.running_mean"])


class Block(nn.Module):
    """An inverted residual: expand, filter each channel, weigh the channels, project."""

    def __init__(self, inputs: int, spec: Spec, hard_swish: bool) -> None:
        super().__init__()
        self.spec, self.hard_swish, wide = spec, hard_swish, spec.expanded
        self.residual = spec.stride == 1 and inputs == spec.outputs
        self.expand = ScaledConv(inputs, wide) if wide != inputs else None
        self.depthwise = ScaledConv(wide, wide, spec.kernel, spec.stride, groups=wide)
        self.squeeze = ScaledConv(wide, spec.squeezed) if spec.squeezed else None
        self.excite = ScaledConv(spec.squeezed, wide) if spec.squeezed else None
        self.project = ScaledConv(wide, spec.outputs)

    def forward(self, x: Tensor) -> Tensor:
        activate = functional.hardswish if self.hard_swish else torch.relu_
        y = activate(self.depthwise(activate(self.expand(x)) if self.expand else x))
        if self.squeeze and self.excite:
            summary = functional.relu(self.squeeze(y.mean((2, 3), keepdim=True)))
            y = y * functional.hardsigmoid(self.excite(summary))
        return x + self.project(y) if self.residual else self.project(y)

    def adopt(self, weights: Mapping[str, Tensor]) -> None:
        name = f"blocks.{self.spec.name}"
        parts = [("conv_dw", self.depthwise), ("conv_pw", self.project)]
        if self.expand:
            parts = [("conv_pw", self.expand), parts[0], ("conv_pwl", self.project)]
        for number, (part, conv) in enumerate(parts, 1):
            conv.adopt(weights, f"{name}.{part}", f"{name}.bn{number}")
        if self.squeeze and self.excite:
            self.squeeze.adopt(weights, f"{name}.se.conv_reduce")
            self.excite.adopt(weights, f"{name}.se.conv_expand")


class MobileNet(nn.Module):
    """(n, 3, height, width) bytes to features at strides of 8, 16 and 32 pixels.

    The first stage sees only edges and textures, and is the slowest to train, so it stays fixed.
    """

    def __init__(self) -> None:
        super().__init__()
        self.stem, inputs = ScaledConv(3, 16, 3, 2), 16
        self.stages = nn.ModuleList()
        for index, specs in enumerate(STAGES):
            self.stages.append(stage := nn.Sequential())
            for spec in specs:
                stage.append(Block(inputs, spec, hard_swish=index > 0))
                inputs = spec.outputs
        for fixed in (self.stem, self.stages[0]):
            fixed.requires_grad_(False)

    def forward(self, pixels: Tensor) -> list[Tensor]:
        mean, deviation = (
            255 * torch.tensor(values, device=pixels.device)[:, None, None]
            for values in (MEAN, DEVIATION)
        )
        # A few pictures at a time stay in the CPU's cache.
        few = pixels.split(2 if pixels.is_cpu else len(pixels))
        parts = (self.stem((part - mean) / deviation) for part in few)
        features = [torch.cat([self.stages[0](functional.hardswish(x, True)) for x in parts])]
        for stage in self.stages[1:]:
            features.append(stage(features[-1]))
        return features

    def adopt(self, weights: Mapping[str, Tensor]) -> None:
        """Start from the weights of timm's `mobilenetv3_large_100`."""
        self.stem.adopt(weights, "conv_stem", "bn1")
        for block in self.modules():
            if isinstance(block, Block):
                block.adopt(weights)


class Summary(nn.Module):
    """The layers after `MobileNet`'s, whose mean describes a whole picture."""

    def __init__(self) -> None:
        super().__init__()
        self.block = Block(LAST.outputs, LAST, hard_swish=True)
        self.widen = ScaledConv(LAST.outputs, LAST.expanded)

    def adopt(self, weights: Mapping[str, Tensor]) -> None:
        self.block.adopt(weights)
        self.widen.adopt(weights, "blocks.6.0.conv", "blocks.6.0.bn1")
