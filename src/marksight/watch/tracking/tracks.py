"""One aircraft or vehicle over time: where it is, whether it stands, and its movements.

A track's way is measured from one waypoint to the next. A new waypoint needs both a shifted box
and changed pixels, so neither a jittering detector nor changing light moves a standing aircraft.
"""

import math
from collections import deque
from dataclasses import dataclass
from weakref import WeakSet

import numpy as np

from marksight.detection.objects import Detection
from marksight.geometry import boxes
from marksight.geometry.boxes import Box
from marksight.movements.store import Origin
from marksight.watch.sources.frames import Frame
from marksight.watch.tracking.ground import CameraMotion, Ground, correlation
from marksight.watch.tracking.moment import Moment
from marksight.watch.tracking.sorting import Sorting
from marksight.watch.tracking.vectors import middle, moved, opposed

STEP = 0.07  # of its width, between waypoints
UNCHANGED = 0.8  # the correlation from which a box shows what it showed before
IDENTICAL = 0.92  # and from which not even a slender thing can have come or gone
DIFFERENT = 0.45  # and under which it shows something else
SIMILAR = 0.62  # in between: the same thing, though something has changed
GONE = 0.8  # seconds without a sign of something that has left the view
OCCLUDED = 8.0  # or that is within it, and may be behind something
STAYS = 0.85  # the IoU from which a box has not moved
STOPPED = 2.0  # seconds at one waypoint that are a halt
HOLD = 900.0  # seconds; a shorter halt continues the movement
NUDGE = 60.0  # seconds at rest after which a shift too short to be a movement is forgotten
TRAVEL = (0.35, 0.04)  # a movement goes this share of its own width, and this of the view's
PANNED_TRAVEL = 0.12  # of the view, while the camera turns: its motion is never known exactly
GROWTH = 1.6  # or it comes this much nearer, or goes this much further away
ADRIFT = 2.0  # or it keeps changing for so many seconds while there is no ground to go by
BLOB_TRAVEL = 0.2  # of the view, that something which is not surely an aircraft must cross
STRAIGHT = 0.6  # of its path that must then be headway; flicker goes to and fro
MIN_BLOB_STEPS = 4
SMOOTHING = 0.5  # the weight of the latest step in the velocity
MAX_WIDTHS = 200


@dataclass(eq=False)
class Leg:
    """A way from one halt to the next. `place` and `travel` are in pixels, as x + yj."""

    first_seen: float
    origin: Origin | None
    place: complex
    last_seen: float
    travel: complex = 0j
    furthest: complex = 0j
    path: float = 0.0
    steps: int = 0
    growth: float = 1.0
    adrift: float = 0.0  # seconds
    from_stand: bool = False
    real: bool = False  # whether it is far enough to be a movement
    unsure: bool = False  # whether it may only be the camera that moved

    @classmethod
    def at(cls, frame: Frame, box: Box, from_stand: bool = False) -> Leg:
        return cls(frame.time, frame.origin, middle(box), frame.time, from_stand=from_stand)


@dataclass(eq=False)
class Movement:
    """Legs with short halts between them. `report` is its last mark, and number of legs."""

    legs: list[Leg]
    report: tuple[object, int] | None = None
    reported: bool = False
    repeat: bool = False  # of a movement that another track has reported

    @property
    def last_seen(self) -> float:
        return max(leg.last_seen for leg in self.legs)

    @property
    def travel(self) -> complex:
        """The longest leg's, as a push-back and the taxi after it may go opposite ways."""
        return max((leg.furthest for leg in self.legs), key=abs)

    def is_continued_by(self, leg: Leg) -> bool:
        """An aircraft that came, halted and goes back has arrived, and now departs."""
        turns_back = not self.legs[0].from_stand and opposed(self.legs[-1].travel, leg.travel)
        return leg.first_seen - self.last_seen < HOLD and not turns_back


class Track:
    """`box` and `velocity` (x + yj a second) are in the latest frame's pixels. `frame` is the one
    in which it was largest."""

    def __init__(self, seen: Detection, moment: Moment) -> None:
        frame = moment.frame
        self.box = self.first_box = seen.box
        self.born = self.last_seen = self.placed = self.resting_since = frame.time
        self.frame, self.sightings, self.velocity, self.odometer = frame, 1, 0j, 0j
        self._widths = deque([float(boxes.sides(seen.box)[0])], MAX_WIDTHS)
        self._leapt = 0.0  # its greatest width in stills, of which there may be only one
        self.leg = Leg.at(frame, seen.box)
        self.movements: list[Movement] = []
        self.identity: str | None = None  # its mark, once that has been accepted
        self.named: str | None = None  # and once others have been told of it
        self.searched = -math.inf  # when its box was last searched for text
        self.searches = self.misses = 0
        self.twins = WeakSet[Track]()  # the tracks that it has seemed to be a copy of
        self.judged = (0, -math.inf)  # at so many readings, at this time
        self.has_moved = self.adrift = self.reported_parked = self.presumed = False
        self._largest, self.sort = boxes.area(seen.box), Sorting()
        self._waypoint: Box
        self.rebase(seen.box, moment)
        self.sort.weigh(seen)

    @property
    def standing(self) -> bool:
        return self.last_seen - self.resting_since >= STOPPED

    @property
    def width(self) -> float:
        """In pixels, where it was near. A box that took in a neighbour now and then is ignored."""
        return max(self._leapt, float(np.quantile(self._widths, 0.75)))

    def expected(self, time: float) -> Box:
        return moved(self.box, self.velocity * (time - self.placed))

    def likeness(self, moment: Moment) -> float:
        """How like the pixels at its last waypoint are to those when it was last seen there."""
        return correlation(self._patch, moment.patch(self._waypoint))

    def follow(self, camera: CameraMotion) -> None:
        self.box, self._waypoint = camera.box(self.box), camera.box(self._waypoint)
        self.first_box = camera.box(self.first_box)

    def rebase(self, box: Box, moment: Moment) -> None:
        """Make this its waypoint, with no claim that it has moved."""
        self._waypoint, self._patch = box, moment.patch(box)
        self._cut, self._pending = moment.area.cut_sides(box), 0j

    def relight(self, moment: Moment) -> None:
        """Remember how it looks now, as the light changes."""
        self._patch = moment.patch(self._waypoint)

    def see(self, seen: Detection, moment: Moment, flow: complex | None = None) -> None:
        """`flow` is the shift of its pixels since it was last seen, if that is known."""
        area, box, seconds = moment.area, seen.box, moment.time - self.placed
        changed, ground = self.likeness(moment) < UNCHANGED, moment.camera.ground
        shift, growth = _displacement(self._waypoint, box, self._cut | area.cut_sides(box))
        width = float(max(boxes.sides(self._waypoint)[0], boxes.sides(box)[0]))
        cut = area.cut_sides(self.box) | area.cut_sides(box)
        step = _displacement(self.box, box, cut)[0]
        # Pixels measure better than boxes do. But those of a thing that passes in front must not
        # move one whose box stays where it was.
        stays = self.standing or boxes.iou(self._waypoint, box) > STAYS
        if flow is not None and (not stays or (cut[0] and cut[2]) or (any(cut) and shift)):
            step, shift = flow, self._pending + flow
        self._pending = shift
        self.sort.was_hidden |= seconds > 2 * GONE and not moment.leap and not self.standing
        if changed and ground is not Ground.FOUND and not moment.leap:
            self.leg.adrift += seconds
            self.leg.unsure |= ground is Ground.LOST and not self.leg.real
        if moment.leap and self.likeness(moment) < DIFFERENT and boxes.iou(box, self.box) < 0.7:
            shift = middle(box) - middle(self._waypoint)  # it may have turned as well
        if moment.blind:
            self.rebase(box, moment)
        elif changed and max(abs(shift) / width, abs(growth - 1) / 2) >= STEP:
            self._advance(shift, growth, moment)
            self.rebase(box, moment)
        elif not changed and self.standing:
            revealed = boxes.area(box) * STAYS > boxes.area(self._waypoint)
            settling = moment.time - self.resting_since < 2 * STOPPED
            settling &= bool(boxes.iou(box, self._waypoint) > STAYS**2)
            self.rebase(box if revealed or settling else self._waypoint, moment)
        elif self.leg.adrift and not changed:
            self.leg.adrift = 0.0
        weight = 1 if self.sightings == 1 or moment.leap else SMOOTHING
        self.velocity += weight * (step / max(seconds, 1e-3) - self.velocity)
        if moment.leap:
            self._leapt = max(self._leapt, self._widths[0], boxes.sides(box)[0])
        if self.resting_since == moment.time:
            self._widths.append(boxes.sides(box)[0])
        if boxes.area(box) > self._largest and not self.standing:
            self._largest, self.frame = boxes.area(box), moment.frame
        self.box, self.sightings, self.adrift = box, self.sightings + 1, False
        self.sort.weigh(seen)
        if self._has_gone_far(moment):
            self.commit()
        self.stay(moment)

    def stay(self, moment: Moment) -> None:
        """It is where its box is."""
        self.last_seen = self.placed = moment.time
        self.misses = 0
        if not self.standing:
            return
        self.box, self.velocity, leg = self._waypoint, 0j, self.leg  # whatever hides a part of it
        rested = moment.time - self.resting_since > NUDGE
        if leg.adrift and not rested:
            leg.last_seen = moment.time
        elif leg.real or rested or not leg.steps:
            self.leg = Leg.at(moment.frame, self.box, from_stand=True)

    def commit(self) -> None:
        """Count the present leg as a movement, or as more of the last one."""
        if self.leg.real:
            return
        self.leg.real = self.has_moved = True
        if self.movements and self.movements[-1].is_continued_by(self.leg):
            self.movements[-1].legs.append(self.leg)
        else:
            self.movements.append(Movement([self.leg]))

    def inherit(self, earlier: Track) -> None:
        """This track turns out to be `earlier`, which was lost for a while or had a second box."""
        legs = [leg for movement in self.movements for leg in movement.legs]
        if earlier.movements:
            if legs and legs[0].first_seen - earlier.movements[-1].last_seen >= HOLD:
                earlier.movements.append(Movement([]))
            earlier.movements[-1].legs += legs
            self.movements, self.has_moved = earlier.movements, True
        if earlier.leg.real and self.leg.steps and not self.leg.real:
            self.leg = earlier.leg
        self._widths += earlier._widths
        self.first_box, self.born = earlier.first_box, earlier.born
        self.identity, self.named = self.identity or earlier.identity, earlier.named
        self.reported_parked |= earlier.reported_parked
        self.sort.was_hidden |= self.last_seen - earlier.last_seen > 2 * GONE
        self.sort.inherit(earlier.sort)
        if earlier._largest > self._largest:
            self._largest, self.frame = earlier._largest, earlier.frame

    def _advance(self, shift: complex, growth: float, moment: Moment) -> None:
        leg, self.resting_since = self.leg, moment.time
        self.odometer, self.presumed = self.odometer + shift, False
        leg.travel, leg.growth = leg.travel + shift, leg.growth * growth
        leg.furthest = max(leg.furthest, leg.travel, key=abs)
        leg.path, leg.steps, leg.last_seen = leg.path + abs(shift), leg.steps + 1, moment.time

    def _has_gone_far(self, moment: Moment) -> bool:
        leg, (width, height) = self.leg, moment.area.extent
        if not self.sort.is_aircraft and not moment.leap:
            share = max(abs(leg.travel.real) / width, abs(leg.travel.imag) / height)
            straight = abs(leg.travel) >= STRAIGHT * leg.path
            return (
                leg.steps >= MIN_BLOB_STEPS and share >= BLOB_TRAVEL and straight and moment.steady
            )
        least = max(TRAVEL[0] * boxes.sides(self.box)[0], TRAVEL[1] * width)
        far = abs(leg.travel) >= (least if moment.steady else max(least, PANNED_TRAVEL * width))
        nearer = abs(math.log(leg.growth)) >= math.log(GROWTH)
        # In video, one jump of a box is more likely the detector's slip.
        if (far or nearer) and (leg.steps > 1 or moment.leap):
            leg.unsure &= leg.real
            return True
        return leg.adrift >= ADRIFT


def _displacement(old: Box, new: Box, cut: np.ndarray) -> tuple[complex, float]:
    """How far a thing has shifted, and by what factor it has grown.

    One side of its box may move because something hides that end, so both sides must agree. Sides
    that are `cut` by the view's edge say nothing.
    """
    shifts, steps = [], (new - old).tolist()
    for near in (0, 1):
        known = [steps[side] for side in (near, near + 2) if not cut[side]]
        agreed = known and min(known) * max(known) > 0
        shifts.append(min(known, key=abs) if agreed else 0.0)
    apart = not cut[0] and not cut[2] and steps[0] * steps[2] < 0
    outward = min(-steps[0], steps[2], key=abs) if apart else 0.0
    return complex(*shifts), max(1 + 2 * outward / max(old[2] - old[0], 1), 0.1)
