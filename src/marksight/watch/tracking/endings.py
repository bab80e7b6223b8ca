"""Say whether a track that got no box in this frame has ended."""

from collections.abc import Sequence

from marksight.detection.objects import Detection
from marksight.geometry import boxes
from marksight.watch.tracking.close_ups import sort_in
from marksight.watch.tracking.matching import INSIDE, MAX_LEAP, SAME_PLACE, other_class
from marksight.watch.tracking.moment import Moment
from marksight.watch.tracking.tracks import (
    GONE,
    IDENTICAL,
    OCCLUDED,
    SIMILAR,
    UNCHANGED,
    Track,
)

ABSENT = 60.0  # seconds without a sign of something that stood, in video
NEARER = 2.5  # times its area: an aircraft so much larger stands in front of it
MAX_MISSES = 4  # stills
OUT_OF_VIEW = 3600.0  # seconds for which a standing track is kept after the camera has turned away


def has_ended(track: Track, found: Sequence[Detection], moment: Moment) -> bool:
    unseen = moment.time - track.last_seen
    if track.sort.detected and (track.standing or moment.leap):
        return _has_left_its_stand(track, found, moment)
    if track.sort.detected and not track.leg.steps and track.likeness(moment) >= UNCHANGED:
        track.stay(moment)
        return False
    way = track.leg.travel or track.velocity
    inside = not moment.area.at_edge(track.box, way)
    patience = OCCLUDED if inside and track.movements else max(GONE, 2.5 * moment.step)
    return unseen > patience


def _has_left_its_stand(track: Track, found: Sequence[Detection], moment: Moment) -> bool:
    """The detector has missed it. The pixels say whether it is still there."""
    unseen = moment.time - track.last_seen
    if boxes.share_inside(track.box, moment.area.box) < INSIDE:
        return unseen > OUT_OF_VIEW
    if moment.blind and track.standing and not track.misses:
        track.adrift = True
        track.rebase(track.box, moment)
    likeness = track.likeness(moment)
    if _is_still_there(track, likeness, moment) and not any(
        boxes.iou(seen.box, track.box) > SAME_PLACE and not other_class(track, seen)
        for seen in found
    ):
        if not SIMILAR <= likeness < UNCHANGED:
            track.relight(moment)
        track.stay(moment)
        return False
    hidden = any(_hides(seen, track) for seen in found)
    if not moment.leap:  # it would have been seen to leave
        return unseen > ABSENT and not hidden
    track.misses += not hidden
    # Within the view, one that was moving is as likely turned so that the detector misses it.
    turning = track.leg.real and not track.standing and not moment.area.cut_sides(track.box).any()
    if track.misses > (MAX_MISSES if turning else 1) or (
        track.misses and not track.standing and unseen > MAX_LEAP
    ):
        vanish(track)
        return True
    return False


def _is_still_there(track: Track, likeness: float, moment: Moment) -> bool:
    """Much of an aircraft's box is ground, so in a still the classifier is asked too. Alone, it is
    believed only during a movement, when its mistake cannot lose one."""
    if not (moment.leap and track.sort.is_aircraft and likeness < IDENTICAL):
        return likeness >= SIMILAR
    if likeness >= SIMILAR:
        return sort_in(track.box, moment) != "other"
    halted = track.standing and track.has_moved and moment.time - track.resting_since < MAX_LEAP
    return halted and sort_in(track.box, moment) == "aircraft"


def _hides(seen: Detection, track: Track) -> bool:
    """Far aircraft that are parked in a row get now one box, and now another."""
    nearer = seen.vehicle > seen.aircraft or boxes.area(seen.box) > NEARER * boxes.area(track.box)
    in_a_row = track.standing and not (track.has_moved or track.identity)
    covered = boxes.share_inside(track.box, seen.box) > 1 - INSIDE
    return bool(covered and (nearer or in_a_row))


def vanish(track: Track) -> None:
    """It has left between two stills."""
    track.leg.unsure |= track.adrift
    track.commit()
