"""Say what a close-up of one thing shows. The object detector sees it too small to be sure.

The network takes (1, 3, height, width) RGB bytes, and gives a logit for each of `SORTS`.
"""

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from marksight.detection.objects import input_size
from marksight.geometry.pyramid import Pixels
from marksight.models.folder import Model
from marksight.models.network import Forward, Network

SORTS = ("aircraft", "vehicle", "other")
PIXELS = 224 * 128
ASPECTS = (0.6, 3.0)  # width over height; other close-ups are stretched


def network_input(pixels: Pixels) -> Pixels:
    """From a (height, width, 3) close-up."""
    height, width = pixels.shape[:2]
    size = input_size(float(np.clip(width / height, *ASPECTS)), 1, PIXELS)
    scaled = np.asarray(Image.fromarray(pixels).resize(size, Image.Resampling.BILINEAR))
    return np.ascontiguousarray(scaled.transpose(2, 0, 1)[None])


class Classifier:
    def __init__(self, network: Forward) -> None:
        self._network = network

    @classmethod
    def of(cls, model: Model) -> Classifier:
        return cls(Network.checked(model.classifier, len(SORTS), "classifier"))

    def logits(self, pixels: Pixels) -> NDArray[np.float32]:
        """Of a (height, width, 3) close-up."""
        return self._network(network_input(pixels)).ravel()
