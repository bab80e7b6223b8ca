"""Follow large moving things, whether or not a mark is read on them."""

from collections.abc import Sequence

import numpy as np

from marksight.watch.sources.frames import Frame
from marksight.watch.tracking.motion import Area, Box, bounds, middle, overlap

REACH = 0.04  # of the region's longer side, by which a body may miss its next blob
TRAVEL = 0.2  # of the region, that something must cross to have passed
HEADWAY = 0.05  # and for its direction to be known
STRAIGHT = 0.6  # of its path that must be headway; flicker and shaking go to and fro
MIN_STEPS = 3
MAX_LIFE = 180.0  # seconds; longer than that, it is not passing
SMOOTHING = 0.4  # the weight of the latest step in the velocity


class Body:
    """`frame` is the one in which it was largest. Velocity is in pixels a second, as x + yj."""

    def __init__(self, box: Box, frame: Frame, size: float) -> None:
        self.box = self.first_box = self.largest = box
        self.frame, self.first_seen, self.last_seen = frame, frame.time, frame.time
        self.origin = frame.origin
        self.velocity = self.travel = 0j
        self.under_way = self.passed = self.reported = False
        self.size = size  # the greatest that two frames running have shown
        self.joined: Body | None = None
        self._own, self._placed = box, frame.time
        self._path, self._steps = 0.0, 0

    @property
    def whole(self) -> "Body":
        """The body that this one turned out to be a part of, or itself."""
        return self.joined.whole if self.joined else self

    def expected(self, time: float) -> complex:
        return middle(self._own) + self.velocity * (time - self._placed)

    def move(self, box: Box, frame: Frame, area: Area, shared: bool) -> None:
        """A `shared` box holds another body too, and says nothing of where this one is."""
        sides = np.minimum(box[2:] - box[:2], self.box[2:] - self.box[:2])
        self.box, self.last_seen = box, frame.time
        if shared or frame.time == self.first_seen:
            return
        self.size = max(self.size, _size(sides))
        step, seconds = middle(box) - middle(self._own), max(frame.time - self._placed, 1e-3)
        # The faster edge gives the speed, as the other may be the frame's.
        strides = complex(*(max(edges, key=abs) for edges in (box - self._own).reshape(2, 2).T))
        self.velocity += SMOOTHING * (strides / seconds - self.velocity)
        self._own, self._placed = box, frame.time
        self._path, self._steps = self._path + abs(step), self._steps + 1
        travel = middle(box) - middle(self.first_box)
        self.travel = max(self.travel, travel, key=abs)
        if self._steps >= MIN_STEPS and abs(travel) >= STRAIGHT * self._path:
            share = max(abs(np.array([travel.real, travel.imag])) / area.extent)
            self.under_way |= bool(share >= HEADWAY)
            self.passed |= bool(share >= TRAVEL)
        if np.prod(box[2:] - box[:2]) > np.prod(self.largest[2:] - self.largest[:2]):
            self.largest, self.frame = box, frame

    def absorb(self, part: "Body") -> None:
        """`part` has turned out to be a piece of this body, or this body before a halt."""
        part.joined = self
        self.size, self.travel = max(self.size, part.size), max(self.travel, part.travel, key=abs)
        self.passed, self.reported = self.passed or part.passed, self.reported or part.reported

    def opposes(self, other: "Body") -> bool:
        return self.under_way and other.under_way and opposed(self.travel, other.travel)


def _size(sides: Box) -> float:
    """A person is tall, but no aircraft."""
    return max(sides[0], sides[1] / 2)


def opposed(first: complex, second: complex) -> bool:
    return (first * second.conjugate()).real < 0


class Bodies:
    def __init__(self, area: Area, stills: bool) -> None:
        self._area, self._stills = area, stills
        self._reach = max(area.extent) * (1 if stills else REACH)
        self.present: list[Body] = []

    def update(self, blobs: Sequence[Box], frame: Frame) -> None:
        """Each blob goes to the body that should be nearest. One left without shares it."""
        claims = []
        for blob in blobs:
            near = self._unite([body for body in self.present if self._near(body, blob, frame)])
            if not near:
                near = [Body(blob, frame, _size(blob[2:] - blob[:2]) if self._stills else 0.0)]
                self.present += near
            near.sort(key=lambda body: abs(body.expected(frame.time) - middle(blob)))
            claims.append((blob, near))
        owners = {near[0].whole for _, near in claims}
        boxes: dict[Body, list[Box]] = {}
        sharing: set[Body] = set()
        for blob, (owner, *others) in claims:
            holders = {owner.whole} | {body.whole for body in others} - owners
            sharing |= holders if len(holders) > 1 else set()
            for body in holders:
                boxes.setdefault(body, []).append(blob)
        for body, held in boxes.items():
            body.move(bounds(np.array(held)), frame, self._area, body in sharing)

    def ended(self, time: float, patience: float) -> list[Body]:
        gone = [
            body
            for body in self.present
            if time - body.last_seen >= patience or time - body.first_seen > MAX_LIFE
        ]
        self.present = [body for body in self.present if body not in gone]
        return gone

    def carrying(self, box: Box, travel: complex, earlier: Body | None = None) -> Body | None:
        """The body that a mark at `box` is painted on, which was `earlier` until now."""
        over = [body for body in self.present if overlap(body.box, box)]
        body = min(over, key=lambda body: opposed(body.travel, travel), default=None)
        if body and earlier and earlier.whole not in self.present:
            body.absorb(earlier.whole)
        return body or earlier

    def _near(self, body: Body, blob: Box, frame: Frame) -> bool:
        stride = abs(body.velocity) * min(frame.time - body.last_seen, 1)
        return overlap(body.box, blob, self._reach + stride)

    def _unite(self, bodies: list[Body]) -> list[Body]:
        """Bodies in one blob are parts of one thing, unless they came from opposite sides."""
        kept: list[Body] = []
        for body in sorted(bodies, key=lambda body: (not body.passed, not body.under_way)):
            if host := next((other for other in kept if not other.opposes(body)), None):
                host.absorb(body)
                host.box = bounds(np.array([host.box, body.box]))
                self.present.remove(body)
            else:
                kept.append(body)
        return kept
