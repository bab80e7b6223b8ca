"""The locator that all engines share: where in a picture to read, sweep by sweep."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from PIL import Image, ImageOps

from marksight import quads
from marksight.engines.neural.detection import Detector
from marksight.engines.neural.recognition import NeuralEngine
from marksight.pyramid import Pyramid
from marksight.quads import Points

# Points of a box, in its own frame, that must lie in the picture. A clipped corner does no harm,
# but past the end, the gap to a next character must be seen to be empty.
IN_VIEW = ((0.02, 0.5), (0.1, 0.15), (0.95, 0.15), (1.03, 0.5), (0.95, 0.85), (0.1, 0.85))
CROP_FILLS = (0.95, 0.6)  # shares of a crop's height that its mark is tried at
MAX_CROP_MARGIN = 400  # pixels


@dataclass(frozen=True)
class Scene:
    """A picture as it is searched. A crop gets a `margin` of its own background, as the
    networks expect to see something round a mark."""

    picture: Pyramid
    margin: int = 0

    @classmethod
    def of(cls, grey: Image.Image, crop: bool) -> "Scene":
        if not crop:
            return cls(Pyramid(grey))
        pixels, margin = np.asarray(grey), min(*grey.size, MAX_CROP_MARGIN)
        rim = np.concatenate([pixels[0], pixels[-1], pixels[:, 0], pixels[:, -1]])
        return cls(Pyramid(ImageOps.expand(grey, margin, int(np.median(rim)))), margin)

    def guesses(self) -> list[Points]:
        """Where a crop's mark would be, should the detector miss it."""
        width, height = (side - 2 * self.margin for side in self.picture.size)
        insets = [
            (min(height * (1 - fill) / 2, width / 4), height * (1 - fill) / 2)
            for fill in CROP_FILLS
        ]
        boxes = [quads.rectangle(x, y, width - x, height - y) + self.margin for x, y in insets]
        return boxes if self.margin else []

    def at_edge(self, quad: Points) -> bool:
        corners = quads.place(quad, IN_VIEW)
        return bool((corners < 0).any() or (corners > self.picture.size).any())

    def displayed(self, quad: Points) -> tuple[tuple[float, float], ...]:
        """A quad in the pixels of the picture as it was given."""
        return tuple((round(x, 1), round(y, 1)) for x, y in (quad - self.margin).tolist())


class Locator:
    """With a `corrector`, boxes are moved onto their lines, for engines that cannot do that."""

    def __init__(self, detector: Detector, corrector: NeuralEngine | None = None) -> None:
        self._detector, self._corrector = detector, corrector

    def sweeps(self, scene: Scene) -> Iterator[list[Points]]:
        """Boxes that may hold a mark, best first. Each further sweep costs more than the last."""
        guesses = scene.guesses()
        for found in self._detector.sweeps(scene.picture):
            boxes, guesses = found + guesses, []
            if self._corrector:
                boxes = [
                    look.line
                    for look in self._corrector.settle(scene.picture, boxes)
                    if look.line is not None
                ]
            yield boxes
