"""Say whether a track that got no box in this frame has ended."""

from collections.abc import Sequence

from marksight.detection.objects import Detection
from marksight.geometry import boxes
from marksight.watch.tracking.matching import INSIDE, MAX_LEAP, SAME_PLACE, other_class
from marksight.watch.tracking.moment import Moment
from marksight.watch.tracking.tracks import GONE, OCCLUDED, SIMILAR, UNCHANGED, Track

ABSENT = 60.0  # seconds without a sign of something that stood, in video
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
    if likeness >= SIMILAR and not any(
        boxes.iou(seen.box, track.box) > SAME_PLACE and not other_class(track, seen)
        for seen in found
    ):
        if likeness >= UNCHANGED:
            track.relight(moment)
        track.stay(moment)
        return False
    hidden = any(
        seen.vehicle > seen.aircraft and boxes.share_inside(track.box, seen.box) > 1 - INSIDE
        for seen in found
    )
    if not moment.leap:  # it would have been seen to leave
        return unseen > ABSENT and not hidden
    track.misses += not hidden
    if track.misses > 1 or (track.misses and not track.standing and unseen > MAX_LEAP):
        vanish(track)
        return True
    return False


def vanish(track: Track) -> None:
    """It has left between two stills."""
    track.leg.unsure |= track.adrift
    track.commit()
