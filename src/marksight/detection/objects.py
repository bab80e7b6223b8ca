"""Find aircraft and ground vehicles.

The network takes (1, 3, height, width) RGB bytes. For each cell of 16 by 16 pixels it gives seven
numbers: logits that the middle of an aircraft is there, that the middle of a vehicle is, and that
the cell lies on an aircraft; then the logarithms of the distances to the box's four sides.
"""

from dataclasses import dataclass
from functools import cache

import numpy as np
from PIL import Image

from marksight.geometry import boxes
from marksight.geometry.boxes import Box, Numbers
from marksight.geometry.pyramid import Pixels
from marksight.models.folder import Model
from marksight.models.network import Forward, Network

CLASSES = ("aircraft", "vehicle")
SCORES, OUTPUTS = 3, 7
STRIDE = 16  # pixels for each cell
BOX_UNIT = 32.0  # pixels to a side, for an output of 0
ALIGNMENT = 32  # pixels; the input's sides are multiples of it
MAX_ASPECT = 5.0  # a longer picture is squeezed
MIN_SCORE = 0.38
SAME_OBJECT = 0.45  # the IoU from which two cells vote for one box
PART = 0.7  # the share of a box within a surer one from which it is a part of that
SMALL_PART = 0.2  # unless it has less than this share of its area: it may stand behind
MAX_OBJECTS = 30


@dataclass(frozen=True, eq=False)
class Detection:
    """`aircraft` and `vehicle` are scores from 0 to 1."""

    box: Box
    aircraft: float
    vehicle: float


@dataclass(frozen=True)
class Objects:
    """What is in a picture, surest first. `surface` is (rows, columns): the probability that each
    cell lies on an aircraft. The cells span the box `within`."""

    detections: tuple[Detection, ...]
    surface: Numbers
    within: Box

    def on_aircraft(self, box: Box) -> float:
        """The highest probability among the cells that `box` touches."""
        grid = np.array(self.surface.shape[::-1])
        cells = (box.reshape(2, 2) - self.within[:2]) / boxes.sides(self.within) * grid
        (left, top), (right, bottom) = cells.clip(0, grid - 1).astype(int).tolist()
        return float(self.surface[top : bottom + 1, left : right + 1].max())


def input_size(width: float, height: float, pixels: int) -> tuple[int, int]:
    """The size with about so many `pixels` at which the network sees a picture of this shape."""
    aspect = min(max(width / height, 1 / MAX_ASPECT), MAX_ASPECT)
    across, down = ((pixels * aspect**power) ** 0.5 for power in (1, -1))
    return round(across / ALIGNMENT) * ALIGNMENT, round(down / ALIGNMENT) * ALIGNMENT


@cache
def cell_centres(rows: int, columns: int) -> Numbers:
    """(rows, columns, 2): x and y in the input's pixels."""
    return (np.stack(np.meshgrid(np.arange(columns), np.arange(rows)), axis=2) + 0.5) * STRIDE


class ObjectDetector:
    def __init__(self, network: Forward) -> None:
        self._network = network

    @classmethod
    def of(cls, model: Model) -> ObjectDetector:
        return cls(Network.checked(model.objects, OUTPUTS, "object detector"))

    def detect(self, pixels: Pixels, size: tuple[int, int], within: Box) -> Objects:
        """`pixels` is (height, width, 3) or grey (height, width), and is scaled to a `size` from
        `input_size`. It shows the box `within` of a picture, in whose pixels the results are."""
        width, height = size
        pixels = np.asarray(Image.fromarray(pixels).resize(size, Image.Resampling.BILINEAR))
        planes = np.broadcast_to(np.atleast_3d(pixels), (height, width, 3)).transpose(2, 0, 1)
        outputs = self._network(np.ascontiguousarray(planes[None]))[0].transpose(1, 2, 0)
        scores = (1 + np.tanh(outputs[..., :SCORES] / 2)) / 2
        strong = scores[..., :-1].max(axis=2) > MIN_SCORE
        centres = np.tile(cell_centres(*strong.shape)[strong], 2)
        found = centres + BOX_UNIT * np.exp(outputs[strong][:, SCORES:]) * (-1, -1, 1, 1)
        shares = (found / (width, height, width, height)).clip(0, 1)
        placed = boxes.shifted(shares * np.tile(boxes.sides(within), 2), within[:2])
        return Objects(_voted(placed, scores[strong][:, :-1]), scores[..., -1], within)


def _voted(found: Box, scores: Numbers) -> tuple[Detection, ...]:
    """Non-maximum suppression of (n, 4) boxes with (n, 2) scores, in which the suppressed boxes
    help to place the one that stays."""
    kept: list[Detection] = []
    best, names = scores.max(axis=1), scores.argmax(axis=1)
    waiting = boxes.area(found) > 0
    while waiting.any() and len(kept) < MAX_OBJECTS:
        first = (best * waiting).argmax()
        voters = waiting & (boxes.iou(found, found[first]) > SAME_OBJECT)
        box = np.average(found[voters], axis=0, weights=best[voters] ** 4)
        kept.append(Detection(box, *scores[voters].max(axis=0).tolist()))
        large = boxes.area(found) > SMALL_PART * boxes.area(box)
        parts = (boxes.share_inside(found, box) > PART) & large & (names == names[first])
        waiting &= ~voters & ~parts
    return tuple(kept)
