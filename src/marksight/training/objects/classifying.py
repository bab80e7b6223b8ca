"""Fit the classifier of close-ups: a logistic regression on MobileNet's ImageNet features.

The features stay as they are. They have seen far more vehicles than any table of boxes holds.
"""

import copy
import tempfile
from collections.abc import Iterable
from pathlib import Path

import numpy as np
import onnx
import torch
from onnx import numpy_helper
from torch import Tensor
from torch.nn import functional

from marksight.detection.classifier import SORTS, network_input
from marksight.geometry.pyramid import Pixels
from marksight.io.atomic import replacing
from marksight.models.network import Network

# The pull toward the weights that it starts from, in nats for each unit of their square. It is
# strong, as many close-ups show the same few things.
CAUTION = 4000.0
ITERATIONS = 100


def fit_classifier(start: Path, close_ups: Iterable[tuple[Pixels, int]], file: Path) -> None:
    """Write the classifier `start` to `file`, with its last layer fitted."""
    model = onnx.load(start)
    pooled, *names = model.graph.node[-1].input
    with tempfile.TemporaryDirectory() as folder:
        body = copy.deepcopy(model)
        body.graph.output[0].CopyFrom(onnx.ValueInfoProto(name=pooled))
        onnx.save(body, Path(folder, "body.onnx"))
        features_of = Network(Path(folder, "body.onnx"))
    rows = [(features_of(network_input(pixels)).ravel(), sort) for pixels, sort in close_ups]
    features, sorts = (torch.as_tensor(np.array(part)) for part in zip(*rows, strict=True))
    constants = {constant.name: constant for constant in model.graph.initializer}
    weight, bias = (torch.tensor(numpy_helper.to_array(constants[name])) for name in names)
    changes = _regression(features, sorts, features @ weight.flatten(1).T + bias)
    for name, old, change in zip(names, (weight, bias), changes, strict=True):
        new = (old + change.reshape(old.shape)).numpy()
        constants[name].CopyFrom(numpy_helper.from_array(new, name))
    with replacing(file) as temporary:
        temporary.write_bytes(model.SerializeToString())


def _regression(features: Tensor, sorts: Tensor, logits: Tensor) -> tuple[Tensor, Tensor]:
    """The weights and biases that best correct `logits`. Each sort counts equally."""
    mean = features.mean(dim=0)
    spread = (features - mean).square().mean().sqrt() + 1e-6
    standard = functional.pad((features - mean) / spread, (0, 1), value=1.0)
    shares = len(sorts) / len(SORTS) / torch.bincount(sorts, minlength=len(SORTS)).clamp(min=1)
    change = torch.zeros(len(SORTS), standard.shape[1], requires_grad=True)
    optimiser = torch.optim.LBFGS([change], max_iter=ITERATIONS, line_search_fn="strong_wolfe")

    def loss() -> Tensor:
        optimiser.zero_grad()
        misfit = functional.cross_entropy(logits + standard @ change.T, sorts, shares)
        total = misfit + CAUTION / len(sorts) * change.square().sum()
        total.backward()
        return total

    optimiser.step(loss)
    weight = change.detach()[:, :-1] / spread
    return weight, change.detach()[:, -1] - weight @ mean
