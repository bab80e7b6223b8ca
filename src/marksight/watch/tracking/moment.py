"""One frame, with what is known of the view in it."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from scipy import ndimage

from marksight.detection.classifier import Classifier
from marksight.geometry import boxes
from marksight.geometry.boxes import Box
from marksight.geometry.pyramid import Pixels
from marksight.watch.sources.frames import Frame
from marksight.watch.tracking.area import Area
from marksight.watch.tracking.ground import (
    STRONG,
    CameraMotion,
    Ground,
    Plane,
    detail,
    likeliest_shift,
)

PATCH = (64, 24)  # pixels at which a box's content is compared
MIN_CHANGED = 0.12  # the share of a box that changes when the thing in it moves
FLOW_FOUND, MIN_FLOW = 0.25, 2  # a correlation; thumbnail pixels
CLOSE_UP = 256  # pixels of width that the classifier needs
MARGIN = (0.04, 0.1)  # of a box's sides, round a close-up
MIN_CLOSE_UP = 0.06  # of the view's width
LEAP = 1.5  # seconds between two frames from which nothing can be followed step by step


@dataclass(frozen=True, eq=False)
class Moment:
    """`step` is the seconds since the frame before, and `camera` the motion since then, in the
    frame's pixels. `stills` says whether the source may leave minutes between frames, and
    `steady` whether the camera has not been turned of late."""

    frame: Frame
    area: Area
    thumbnail: Pixels
    step: float
    camera: CameraMotion
    stills: bool
    steady: bool
    classifier: Classifier

    @property
    def time(self) -> float:
        return self.frame.time

    @property
    def leap(self) -> bool:
        """Whether an aircraft may have come or gone unseen since the frame before."""
        return self.stills and self.step > LEAP

    @property
    def blind(self) -> bool:
        """Whether a box's shift since the frame before may be the camera's doing."""
        ground = self.camera.ground
        return ground is Ground.LOST or (ground is Ground.PLAIN and not self.steady)

    def patch(self, box: Box) -> Plane:
        """The detail within a box of the frame, as (24, 64). What is out of view is blank."""
        within = self.area.in_thumbnail(box).tolist()
        coarse = max(int((within[2] - within[0]) / PATCH[0]), 1)
        size, linear = (PATCH[0] * coarse, PATCH[1] * coarse), Image.Resampling.BILINEAR
        cut = self._image.transform(size, Image.Transform.EXTENT, within, linear, fillcolor=128)
        return detail(np.asarray(cut.reduce(coarse)))

    def close_up(self, box: Box) -> NDArray[np.float32] | None:
        """The classifier's logits for a box, unless too little of it is in view."""
        around = boxes.intersection(boxes.padded(box, boxes.sides(box) * MARGIN), self.area.box)
        width, height = boxes.sides(around)
        if width < MIN_CLOSE_UP * self.area.extent[0] or height < 8:
            return None
        halvings = max(int(math.log2(width / CLOSE_UP)), 0)
        if halvings not in self._colours:
            size = (max(side >> halvings, 1) for side in self.frame.size)
            self._colours[halvings] = self.frame.rgb(*size)
        left, top, right, bottom = (around.astype(int) >> halvings).tolist()
        return self.classifier.logits(self._colours[halvings][top : bottom + 1, left : right + 1])

    def flow(self, before: Moment, box: Box) -> complex | None:
        """How far what has changed within a box has shifted since `before`, if that is clear."""
        back = self.camera.rescaled(
            -complex(*self.area.box[:2]) / self.area.step, 1 / self.area.step
        )
        earlier = before._detail if self.camera.still else back.picture(before._detail)
        left, top, right, bottom = self.area.in_thumbnail(box).clip(0).astype(int).tolist()
        old, new = earlier[top:bottom, left:right], self._detail[top:bottom, left:right]
        changed = ndimage.maximum_filter(abs(new - old) > STRONG, 3)
        if changed.sum() <= MIN_CHANGED * changed.size:
            return None
        shift, match = likeliest_shift(old * changed, new * changed)
        return shift * self.area.step if match > FLOW_FOUND and abs(shift) >= MIN_FLOW else None

    @cached_property
    def _colours(self) -> dict[int, Pixels]:
        return {}

    @cached_property
    def _detail(self) -> Plane:
        return detail(self.thumbnail)

    @cached_property
    def _image(self) -> Image.Image:
        return Image.fromarray(self.thumbnail)
