"""A photo, with the aircraft that the object detector sees in it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from marksight.detection.locating import Scene
from marksight.detection.objects import ObjectDetector, Objects, input_size
from marksight.geometry import boxes, quads
from marksight.geometry.boxes import Box
from marksight.geometry.quads import Points

PIXELS = 224 * 160  # at which the detector sees the photo
MIN_WIDTH = 70  # pixels; nothing narrower can carry a legible mark
MAX_AIRCRAFT = 4
FAINT = 0.25  # the probability from which a place may lie on an aircraft


@dataclass(frozen=True, eq=False)
class Photo(Scene):
    detector: ObjectDetector = field(kw_only=True)
    enlarged: list[Box] = field(default_factory=list, kw_only=True)  # aircraft, once searched so

    @cached_property
    def objects(self) -> Objects:
        whole = quads.rectangle(0, 0, *self.picture.size)
        size = input_size(*self.picture.size, PIXELS)
        return self.detector.detect(self.picture.strip(whole, *size), size, boxes.bounds(whole))

    @cached_property
    def aircraft(self) -> list[Box]:
        """The surest that could carry a legible mark."""
        return [
            roomy(seen.box)
            for seen in self.objects.detections
            if seen.aircraft > seen.vehicle and boxes.sides(seen.box)[0] >= MIN_WIDTH
        ][:MAX_AIRCRAFT]

    def likely_part(self) -> Box | None:
        """The box round all that may be aircraft, if there is any."""
        surface = self.objects.surface
        cells = np.argwhere(surface > FAINT)[:, ::-1]
        corners = np.r_[cells, cells + 1] * self.picture.size / surface.shape[::-1]
        corners = np.r_[corners, np.reshape(self.aircraft, (-1, 2))]
        return boxes.bounds(corners) if len(corners) else None

    def without(self, lines: Sequence[Points]) -> list[Box]:
        """The aircraft that carry none of these lines. Of several that hold one, the smallest
        carries it."""
        left = sorted(self.aircraft, key=lambda box: float(boxes.area(box)))
        for line in map(boxes.bounds, lines):
            holders = [i for i, box in enumerate(left) if boxes.share_inside(line, box) > 0.5]
            if holders:
                del left[holders[0]]
        return left


def roomy(box: Box) -> Box:
    """An aircraft's box may miss the tip of a fin, where marks are painted too."""
    return boxes.padded(box, boxes.sides(box) * (0.04, 0.12))
