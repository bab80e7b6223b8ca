"""Follow large moving things, whether or not a mark is read on them."""

from collections.abc import Sequence

import numpy as np

from marksight.watch.sources.frames import Frame
from marksight.watch.tracking.motion import Area, Box, bounds, middle, overlap

REACH = 0.04  # of the region's longer side, by which a body may miss its next blob
TRAVEL = 0.2  # of the region, that something must cross to have passed
STRAIGHT = 0.6  # of its path that must be headway; flicker and shaking go to and fro
MIN_STEPS = 4
MAX_LIFE = 180.0  # seconds; longer than that, it is not passing
SMOOTHING = 0.4  # the weight of the latest step in the velocity


class Body:
    """`frame` is the one in which it was largest. Velocity is in pixels a second, as x + yj."""

    def __init__(self, box: Box, frame: Frame) -> None:
        self.box = self.first_box = self.largest = box
        self.frame, self.first_seen, self.last_seen = frame, frame.time, frame.time
        self.velocity = self.travel = 0j
        self.passed = self.reported = False
        self.joined: Body | None = None
        self._centre, self._placed = middle(box), frame.time
        self._path, self._steps = 0.0, 0

    @property
    def whole(self) -> "Body":
        """The body that this one turned out to be a part of, or itself."""
        return self.joined.whole if self.joined else self

    def expected(self, time: float) -> complex:
        return self._centre + self.velocity * (time - self._placed)

    def move(self, box: Box, frame: Frame, area: Area, shared: bool) -> None:
        """A `shared` box holds another body too, and says nothing of where this one is."""
        self.box, self.last_seen = box, frame.time
        if shared:
            return
        step, seconds = middle(box) - self._centre, max(frame.time - self._placed, 1e-3)
        self.velocity += SMOOTHING * (step / seconds - self.velocity)
        self._centre, self._placed = middle(box), frame.time
        self._path, self._steps = self._path + abs(step), self._steps + 1
        travel = self._centre - middle(self.first_box)
        self.travel = max(self.travel, travel, key=abs)
        far = max(abs(np.array([travel.real, travel.imag])) / area.extent) >= TRAVEL
        self.passed |= bool(
            far and self._steps >= MIN_STEPS and abs(travel) >= STRAIGHT * self._path
        )
        if np.prod(box[2:] - box[:2]) > np.prod(self.largest[2:] - self.largest[:2]):
            self.largest, self.frame = box, frame

    def opposes(self, other: "Body") -> bool:
        return self.passed and other.passed and opposed(self.travel, other.travel)


def opposed(first: complex, second: complex) -> bool:
    return (first * second.conjugate()).real < 0


class Bodies:
    def __init__(self, area: Area, stills: bool) -> None:
        self._area = area
        self._reach = max(area.extent) * (1 if stills else REACH)
        self.present: list[Body] = []

    def update(self, blobs: Sequence[Box], frame: Frame) -> None:
        claims: dict[Body, list[Box]] = {}
        for blob in blobs:
            near = self._unite([body for body in self.present if self._near(body, blob, frame)])
            if not near:
                near = [Body(blob, frame)]
                self.present += near
            owner = min(near, key=lambda body: abs(body.expected(frame.time) - middle(blob)))
            claims.setdefault(owner, []).append(blob)
        boxes: dict[Body, list[Box]] = {}
        for body, owned in claims.items():
            boxes.setdefault(body.whole, []).extend(owned)
        crossing = {
            body: other
            for body in self.present
            for other in boxes
            if body not in boxes
            and body.opposes(other)
            and overlap(body.box, other.box, self._reach)
        }
        for body, owned in boxes.items():
            body.move(bounds(np.array(owned)), frame, self._area, body in crossing.values())
        for body, other in crossing.items():
            body.move(other.box, frame, self._area, shared=True)

    def ended(self, time: float, patience: float) -> list[Body]:
        gone = [
            body
            for body in self.present
            if time - body.last_seen > patience or time - body.first_seen > MAX_LIFE
        ]
        self.present = [body for body in self.present if body not in gone]
        return gone

    def carrying(self, box: Box, travel: complex) -> Body | None:
        """The body that a mark at `box` is painted on."""
        over = [body for body in self.present if overlap(body.box, box)]
        return min(over, key=lambda body: opposed(body.travel, travel), default=None)

    def _near(self, body: Body, blob: Box, frame: Frame) -> bool:
        stride = abs(body.velocity) * min(frame.time - body.last_seen, 1)
        return overlap(body.box, blob, self._reach + stride)

    def _unite(self, bodies: list[Body]) -> list[Body]:
        """Bodies in one blob are parts of one thing, unless they came from opposite sides."""
        kept: list[Body] = []
        for body in sorted(bodies, key=lambda body: not body.passed):
            if host := next((other for other in kept if not other.opposes(body)), None):
                body.joined, host.reported = host, host.reported or body.reported
                host.box = bounds(np.array([host.box, body.box]))
                self.present.remove(body)
            else:
                kept.append(body)
        return kept
