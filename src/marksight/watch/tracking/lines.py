"""Follow text lines from frame to frame, and say which track each is painted on.

Boxes overlap, so a line does not simply belong to the box that it is in. It belongs to the track
that it moves with. That is why a parked aircraft cannot lend its mark to one that passes.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import lru_cache
from itertools import product

from marksight.decoding.frames import FrameReading, best_frames
from marksight.decoding.scorer import REPORT
from marksight.geometry import boxes, quads
from marksight.geometry.quads import Points
from marksight.watch.tracking.ground import CameraMotion
from marksight.watch.tracking.moment import Moment
from marksight.watch.tracking.text_search import FrameLine
from marksight.watch.tracking.tracks import Leg, Track
from marksight.watch.tracking.vectors import middle, moved, opposed

MAX_READINGS = 32  # that are kept of a line: the best
ALIKE = 0.5  # the similarity from which two texts may be readings of one line
MAX_GROWTH = 1.7  # the ratio of a line's heights in two sightings
CREEP = 0.6  # character heights across the line that a standing one's box may wander
FOLLOW = 0.8  # seconds after its last sighting for which a line is sought where it should be
OVERHANG = 0.08  # of a box's sides, by which a line on it may lie outside
SHIFTED = 4.0  # character heights from which a line or its track has clearly moved
MARK_LENGTH = 4  # letters and digits, of a mark of which a post hides one
# Lines of which no frame shows a mark. Their frames together still may, so these few are read on.
SPARE_LINES = 2
SMOOTHING = 0.5  # the weight of the latest step in the velocity


@lru_cache(maxsize=4096)
def similarity(first: str, second: str) -> float:
    return SequenceMatcher(None, first.replace("-", ""), second.replace("-", "")).ratio()


def same_place(quad: Points, other: Points) -> bool:
    """Whether two quads may be the same unmoved line, though a part of it is hidden in one."""
    (length, height), (other_length, other_height) = quads.extent(quad), quads.extent(other)
    shift = complex(*(other - quad).mean(axis=0)) / quads.direction(quad)
    along = abs(length - other_length) / 2 + max(height, other_height)
    return abs(shift.real) < along and abs(shift.imag) < CREEP * max(height, other_height)


@dataclass
class _Company:
    """The sightings of a line within a track's box, and how far each of the two went meanwhile."""

    line_start: complex
    track_start: complex
    area: float
    sightings: int = 0
    line_travel: complex = 0j
    track_travel: complex = 0j


class LineTrack:
    """`quad` is in the latest frame's pixels, and `best` in those of `frame`. `leg` is its own way
    over the ground. `promise` is the best confidence that one of its frames has given a mark."""

    def __init__(self, line: FrameLine, moment: Moment) -> None:
        self.quad, self.last, self.best, self.frame = line.quad, line, line, moment.frame
        self.leg = Leg.at(moment.frame, line.quad)
        self.readings: list[FrameReading] = []
        self.sightings = self.count = 0  # of frames; of all the readings that it was given
        self.velocity, self.company = 0j, dict[Track, _Company]()
        self.promise, self._merit = 0.0, -math.inf

    @property
    def has_moved(self) -> bool:
        """Further than pieces of one standing line can lie apart."""
        length, height = self.best.extent
        return abs(self.leg.travel) > max(1.5 * length, SHIFTED * height)

    @property
    def worth(self) -> tuple[bool, bool, int]:
        """Sorts the lines that may be marks after titles and clutter."""
        return self.promise > REPORT, len(self.best.text) >= MARK_LENGTH, self.sightings

    @property
    def owner(self) -> Track | None:
        """Of tracks that fit equally, the smallest: a tanker stands before an airliner."""
        fitting = [track for track, seen in self.company.items() if self._moves_with(track, seen)]
        most = max((self.company[track].sightings for track in fitting), default=0)

        def misfit(track: Track) -> tuple[bool, bool, float]:
            seen = self.company[track]
            apart = abs(seen.line_travel - seen.track_travel) > SHIFTED * self.best.extent[1]
            return not track.sort.is_known, apart, seen.area

        usual = (track for track in fitting if self.company[track].sightings >= most / 2)
        return min(usual, key=misfit, default=None)

    def expected(self, time: float) -> Points:
        return moved(self.quad, self.velocity * min(time - self.leg.last_seen, 2 * FOLLOW))

    def follow(self, camera: CameraMotion) -> None:
        self.quad = camera.points(self.quad)

    def see(self, line: FrameLine, moment: Moment, tracks: Sequence[Track]) -> None:
        leg, seconds = self.leg, moment.time - self.leg.last_seen
        if seconds > 0 or not self.sightings:
            shift = 0 if moment.blind else line.centre - middle(self.quad)
            leg.travel = leg.furthest = leg.travel + shift
            self.quad, self.last, leg.last_seen = line.quad, line, moment.time
            self.sightings += 1
            self._keep_company(moment, tracks)
            if self.sightings == 1 or seconds > FOLLOW:
                self.velocity = owner.velocity if (owner := self.owner) else 0j
            else:
                weight = 1 if self.sightings == 2 else SMOOTHING
                self.velocity += weight * (shift / seconds - self.velocity)
        # As the snapshot, a frame should show the mark whole and clear, and the aircraft in view.
        aside = abs(line.centre.real / moment.frame.size[0] - 0.5)
        merit = len(line.text) - line.lattice.nll / 2 - 3 * sum(line.cut) - 2 * aside
        if merit > self._merit:
            self.best, self.frame, self._merit = line, moment.frame, merit

    def keep(self, reading: FrameReading) -> None:
        self.readings, self.count = [*self.readings, reading], self.count + 1
        if len(self.readings) > MAX_READINGS:
            self.readings = best_frames(self.readings, MAX_READINGS * 3 // 4)

    def pass_on(self, earlier: Track, heir: Track) -> None:
        seen, own = self.company.pop(earlier, None), self.company.get(heir)
        if seen and (own is None or own.sightings < seen.sightings):
            seen.track_start = heir.odometer - seen.track_travel
            self.company[heir] = seen

    def cost(self, line: FrameLine, moment: Moment) -> float:
        """How badly a line fits; infinite if it cannot be this one."""
        (length, height), seconds = self.last.extent, moment.time - self.leg.last_seen
        if not 1 / MAX_GROWTH < line.extent[1] / height < MAX_GROWTH:
            return math.inf
        alike = max(similarity(line.text, seen.text) for seen in (self.last, self.best))
        if alike >= ALIKE and same_place(self.quad, line.quad):
            # Where a moving line was a while ago, there may now be its sister that follows it.
            owner, since = self.owner, moment.time - (0 if moment.leap else FOLLOW)
            stayed = (
                owner and owner.resting_since <= self.leg.last_seen and owner.last_seen >= since
            )
            if stayed or (not moment.leap and (seconds < FOLLOW / 2 or not self.has_moved)):
                return 1 - alike
        if moment.leap or seconds > 2 * FOLLOW:
            return math.inf
        miss = (line.centre - middle(self.expected(moment.time))) / quads.direction(self.quad)
        slack = 0.4 * abs(self.velocity) * seconds
        room = max(length, line.extent[0], self.best.extent[0])
        off = max(abs(miss.real) / (room + slack), abs(miss.imag) / (height + slack / 2))
        if off < 1 and (alike >= ALIKE or (self.has_moved and seconds < FOLLOW)):
            return 1 - alike + off
        return 2 + off if self.sightings < 3 and alike > 0.7 and off < 3 else math.inf

    def _keep_company(self, moment: Moment, tracks: Sequence[Track]) -> None:
        spot = boxes.bounds(self.quad)
        for track in tracks:
            if moment.leap and track.last_seen < moment.time:
                continue
            box = track.expected(moment.time)
            if boxes.share_inside(spot, boxes.padded(box, OVERHANG * boxes.sides(box))) > 0.5:
                start = _Company(self.leg.travel, track.odometer, float(boxes.area(box)))
                seen = self.company.setdefault(track, start)
                seen.sightings += 1
                seen.line_travel = self.leg.travel - seen.line_start
                seen.track_travel = track.odometer - seen.track_start

    def _moves_with(self, track: Track, seen: _Company) -> bool:
        line, other = abs(seen.line_travel), abs(seen.track_travel)
        clear = max(SHIFTED * self.best.extent[1], 0.2 * float(boxes.sides(track.box)[0]))
        if max(line, other) < clear:
            return seen.sightings > 0.3 * self.sightings or not track.has_moved
        return min(line, other) > max(line, other) / 5 and not opposed(
            seen.line_travel, seen.track_travel
        )


def worthwhile(lines: Sequence[LineTrack]) -> list[LineTrack]:
    """Best first. Most lines on an aircraft are titles, windows and rivets."""
    ranked = sorted(lines, key=lambda line: line.worth, reverse=True)
    return ranked[: sum(line.promise > REPORT for line in lines) + SPARE_LINES]


def assign(
    tracks: Sequence[LineTrack], lines: Sequence[FrameLine], moment: Moment
) -> dict[FrameLine, LineTrack]:
    """The best fits first. A track takes a second line only as another piece of the first."""
    costs = [(track.cost(line, moment), track, line) for track, line in product(tracks, lines)]
    owners: dict[FrameLine, LineTrack] = {}
    for cost, track, line in sorted(costs, key=lambda item: item[0]):
        if cost == math.inf:
            break
        taken = [other for other, owner in owners.items() if owner is track]
        if line not in owners and all(_in_line(other, line) for other in taken):
            owners[line] = track
    return owners


def _in_line(first: FrameLine, second: FrameLine) -> bool:
    shift = (second.centre - first.centre) / quads.direction(first.quad)
    height = first.extent[1]
    gap = abs(shift.real) - (first.extent[0] + second.extent[0]) / 2
    return abs(shift.imag) < CREEP * height and gap < 2 * height
