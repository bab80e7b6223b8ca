"""Say which detection belongs to which track."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np

from marksight.detection.objects import Detection
from marksight.geometry import boxes
from marksight.geometry.boxes import Box
from marksight.watch.tracking.close_ups import sort_in
from marksight.watch.tracking.ground import correlation
from marksight.watch.tracking.moment import Moment
from marksight.watch.tracking.tracks import (
    DIFFERENT,
    GONE,
    HOLD,
    IDENTICAL,
    SIMILAR,
    STAYS,
    UNCHANGED,
    Track,
)
from marksight.watch.tracking.vectors import middle

MIN_FIT = 0.2  # of a box to a track, as an IoU
PART_FIT = 0.5  # what a box that is a part of the expected one counts as
SAME_PLACE = 0.6  # the IoU from which a box is where the track stood
CROWDED = 0.1  # the share of a standing track's box that a moving one must cover to confuse it
INSIDE = 0.7  # the share of a box within another from which it may be a piece of that
MAX_SPEED = 0.6  # widths of the view a second
BURST = 10.0  # seconds between the stills of one pass, at most
MAX_LEAP = 75.0  # and between those of a slow one, which must stay near


@dataclass(frozen=True)
class Matcher:
    """For one frame. `names` holds the marks that are clear in it, and `before` is the frame in
    which the detector last ran."""

    present: Sequence[Track]
    moment: Moment
    before: Moment | None
    names: Mapping[Detection, str]

    def match(self, found: Sequence[Detection], tracks: Sequence[Track]) -> dict[Detection, Track]:
        fits = {
            (seen, track): self._fit(track, seen)
            for seen, track in product(found, tracks)
            if not is_another(track, self.names.get(seen), self.moment)
        }
        return _best_pairs({pair: fit for pair, fit in fits.items() if fit >= MIN_FIT})

    def match_leaps(
        self, found: Sequence[Detection], owners: Mapping[Detection, Track]
    ) -> dict[Detection, Track]:
        """Between stills, what has gone from one place may be what has come to another."""
        left = [
            track
            for track in self.present
            if track not in owners.values() and track.likeness(self.moment) < UNCHANGED
        ]
        fits = {}
        for seen, track in product((seen for seen in found if seen not in owners), left):
            seconds, name = self.moment.time - track.last_seen, self.names.get(seen)
            near = _nearness(track, seen)
            if name and name == track.identity:
                fits[seen, track] = 2.0 * (track.standing or seconds < MAX_LEAP)
            elif self._are_alike(track, seen) and not (name and track.identity):
                touching = boxes.iou(track.box, seen.box) > 0
                within = HOLD if track.standing and touching else MAX_LEAP if near > 0.4 else BURST
                came = (touching and (track.misses or track.has_moved)) or self.is_new(seen.box)
                fits[seen, track] = near * bool(seconds <= within and came)
        return _best_pairs({pair: fit for pair, fit in fits.items() if fit > 0})

    def is_new(self, box: Box) -> bool:
        """Whether a box shows something that was not there in the frame before."""
        if self.before is None or self.moment.blind:
            return False
        earlier = self.moment.camera.reversed().box(box)
        likeness = correlation(self.before.patch(earlier), self.moment.patch(box))
        return likeness < SIMILAR or (  # much of an aircraft's box is ground
            likeness < IDENTICAL
            and sort_in(box, self.moment) == "aircraft"
            and sort_in(earlier, self.before) == "other"
        )

    def _are_alike(self, track: Track, seen: Detection) -> bool:
        if other_class(track, seen):
            return False
        if not track.sort.is_aircraft or seen.aircraft > 3 * seen.vehicle:
            return True
        sort = sort_in(seen.box, self.moment)
        return sort == "aircraft" or bool(sort != "vehicle" and boxes.iou(track.box, seen.box) > 0)

    def _fit(self, track: Track, seen: Detection) -> float:
        """From 0 to about 1."""
        place = track.box if self.moment.leap else track.expected(self.moment.time)
        expected = boxes.intersection(place, self.moment.area.box)
        iou = float(boxes.iou(expected, seen.box))
        part = boxes.overlap(seen.box, expected)
        fit = max(iou, PART_FIT * part * min(4 * iou, 1))
        fit *= 1 if track.sort.is_known else 0.7
        if other_class(track, seen):
            fit = fit / 2 if iou > SAME_PLACE else 0
        if track.standing and fit >= MIN_FIT:
            return fit if self._may_have_stayed(track, iou) else 0
        if self.moment.leap:
            return fit if iou > SAME_PLACE and track.likeness(self.moment) > DIFFERENT else 0
        if track.sightings < 3 and fit < MIN_FIT and not other_class(track, seen):
            return MIN_FIT * (1 + _nearness(track, seen) / 2) * _is_near(track, seen, self.moment)
        return fit

    def _may_have_stayed(self, track: Track, iou: float) -> bool:
        """A standing track must not take the box of what passes it, or comes in its place."""
        if self.moment.leap:
            return iou > SAME_PLACE and track.likeness(self.moment) > DIFFERENT / 2
        watched = self.before is not None and track.last_seen >= self.before.time - GONE
        crowded = any(
            boxes.share_inside(track.box, other.expected(self.moment.time)) > CROWDED
            for other in self.present
            if other.leg.steps and not other.standing and other is not track
        )
        if watched and not crowded:
            return True
        return iou > (STAYS if crowded else SAME_PLACE) and track.likeness(self.moment) > DIFFERENT


def other_class(track: Track, seen: Detection) -> bool:
    if track.sort.is_vehicle:
        return seen.aircraft > 2 * seen.vehicle
    return track.sort.is_aircraft and seen.vehicle > 2 * seen.aircraft


def is_another(track: Track, name: str | None, moment: Moment) -> bool:
    """Whether a still shows a sister aircraft in the track's place. One that has stood there
    unchanged is more likely misread."""
    if not name or not track.identity or name in track.identity or track.identity in name:
        return False
    return not track.standing or track.likeness(moment) < UNCHANGED


def _best_pairs(fits: Mapping[tuple[Detection, Track], float]) -> dict[Detection, Track]:
    owners: dict[Detection, Track] = {}
    for seen, track in sorted(fits, key=lambda pair: -fits[pair]):
        if seen not in owners and track not in owners.values():
            owners[seen] = track
    return owners


def _nearness(track: Track, seen: Detection) -> float:
    """From 1 for the same place and size, down to 0."""
    sizes = [float(boxes.sides(box)[0]) for box in (track.box, seen.box)]
    distance = abs(middle(track.box) - middle(seen.box)) / (2 * max(sizes))
    return math.exp(-distance) * (min(sizes) / max(sizes)) ** 0.5


def _is_near(track: Track, seen: Detection, moment: Moment) -> bool:
    """Whether a new track, whose speed is still unknown, may have come this far."""
    shift = middle(seen.box) - middle(track.box)
    reach = MAX_SPEED * moment.area.extent[0] * min(moment.time - track.last_seen, GONE)
    heights = np.array([boxes.sides(box)[1] for box in (track.box, seen.box)])
    level = abs(shift.imag) < heights.max() and heights.max() < 2 * heights.min()
    return bool(level and abs(shift) < reach and track.likeness(moment) < UNCHANGED)
