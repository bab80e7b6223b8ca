"""Find and read lines of capitals in parts of a frame."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, islice

import numpy as np

from marksight import quads
from marksight.engines.neural.lattice import CtcLattice
from marksight.engines.neural.recognition import MAX_SURPRISE, VIEWS, NeuralEngine
from marksight.errors import MarksightError
from marksight.locating import Scene
from marksight.pyramid import Pyramid
from marksight.quads import Points
from marksight.reader import Reader
from marksight.resolve.pooling import Glimpse
from marksight.watch.sources.frames import Frame
from marksight.watch.tracking.motion import Box, middle

MARGIN = (48, 16)  # pixels (x, y) round a blob, for the detector to see past a mark's ends
PAST_THE_END = 0.5  # character heights that must be in the frame for an end to count as seen


@dataclass(frozen=True, eq=False)
class Spot:
    """One line in one frame. `cut` says whether an edge may hide its start, and its end."""

    quad: Points
    lattice: CtcLattice
    cut: tuple[bool, bool]

    @cached_property
    def text(self) -> str:
        return "".join(filter(str.isalnum, self.lattice.likeliest_path()))

    @cached_property
    def centre(self) -> complex:
        return middle(self.quad)

    @cached_property
    def extent(self) -> tuple[float, float]:
        return quads.extent(self.quad)


class Spotter:
    """Looks at one frame."""

    def __init__(self, reader: Reader, frame: Frame) -> None:
        self._locator, self._engine, self._frame = reader.locator, neural_engine(reader), frame
        self._picture = Pyramid(frame.image)

    def search(self, box: Box, thorough: bool) -> list[Points]:
        """Boxes that may hold a mark. Only a `thorough` search tries tiny and faint ones."""
        low = np.maximum(box[:2] - MARGIN, 0).astype(int)
        high = np.minimum(box[2:] + MARGIN, self._frame.size).astype(int)
        sweeps = self._locator.sweeps(Scene(Pyramid(self._frame.image.crop((*low, *high)))))
        return [quad + low for quad in chain(*islice(sweeps, None if thorough else 1))]

    def read(self, boxes: Sequence[Points]) -> list[Spot]:
        return [
            Spot(look.line, look.lattice, self._cut(look.line))
            for look in self._engine.settle(self._picture, boxes)
            if look.line is not None and look.lattice.surprise < MAX_SURPRISE[1]
        ]

    def glimpse(self, spot: Spot, turn: int, views: int = 1) -> Glimpse:
        """With further looks, which differ by `turn`, so that frames do not all err alike."""
        boxes = [quads.place(spot.quad, VIEWS[(turn + n) % len(VIEWS)]) for n in range(views)]
        further = (look.lattice for look in self._engine.look(self._picture, boxes))
        return Glimpse((spot.lattice, *further), spot.cut)

    def _cut(self, quad: Points) -> tuple[bool, bool]:
        length, height = quads.extent(quad)
        past = PAST_THE_END * height / length
        points = quads.place(quad, [(-past, 0.5), (0, 0.15), (0, 0.85)])
        ends = points, quads.place(quad, [(1 + past, 0.5), (1, 0.15), (1, 0.85)])
        start, end = (bool((p < 0).any() or (p > self._frame.size).any()) for p in ends)
        return start, end


def neural_engine(reader: Reader) -> NeuralEngine:
    if not isinstance(reader.engine, NeuralEngine):
        raise MarksightError("watching needs the neural engine")
    return reader.engine
