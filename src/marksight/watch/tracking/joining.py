"""Notice that two tracks are of one thing: it was lost for a while, or it has two boxes."""

from marksight.geometry import boxes
from marksight.watch.tracking.matching import INSIDE
from marksight.watch.tracking.moment import Moment
from marksight.watch.tracking.tracks import GONE, OCCLUDED, STAYS, Track
from marksight.watch.tracking.vectors import middle, opposed

TWINS = 0.25  # the share of a box within another from which two that move alike are of one thing
TOUCHING = 0.05  # of a box's sides


def are_one(earlier: Track, later: Track, moment: Moment) -> bool:
    """Two detected tracks must look like twins in two frames."""
    if _are_twins(earlier, later, moment):
        if earlier in later.twins or not (later.sort.detected and earlier.sort.detected):
            return True
        later.twins.add(earlier)
    lost = moment.time - earlier.last_seen > GONE / 2
    return lost and (
        _succeeds(later, earlier, moment)
        or _is_found_again(later, earlier)
        or _takes_its_place(later, earlier, moment)
    )


def _are_twins(earlier: Track, later: Track, moment: Moment) -> bool:
    pair = earlier, later
    if earlier.standing and later.standing and not _differ(*pair):
        return bool(boxes.iou(earlier.box, later.box) > STAYS**2)
    if any(t.standing or moment.time - t.last_seen > GONE for t in pair) or _differ(*pair):
        return False
    first, second = (boxes.intersection(t.expected(moment.time), moment.area.box) for t in pair)
    overlap = boxes.overlap(first, second)
    speed = max(abs(track.velocity) for track in pair)
    # Another aircraft would have come in at the edge, and not have appeared beside this one.
    sprang_up = not later.identity and not moment.area.at_edge(later.first_box, -later.velocity)
    touching = boxes.iou(boxes.padded(first, TOUCHING * boxes.sides(first)), second) > 0
    together = overlap > TWINS or (sprang_up and touching)
    return bool(together and abs(earlier.velocity - later.velocity) < speed / 3)


def _differ(earlier: Track, later: Track) -> bool:
    """Whether they must stay apart: they are known to be two, or each has been reported."""
    named = earlier.identity and later.identity and earlier.identity != later.identity
    classes = (
        earlier.sort.is_known
        and later.sort.is_known
        and earlier.sort.is_vehicle != later.sort.is_vehicle
    )
    return bool(named or classes or any(movement.reported for movement in later.movements))


def _is_found_again(heir: Track, earlier: Track) -> bool:
    """Whether the same mark stands where a track was lost."""
    there = boxes.iou(heir.box, earlier.box) > 0 and not heir.has_moved
    return bool(there and heir.identity and heir.identity == earlier.identity)


def _takes_its_place(heir: Track, earlier: Track, moment: Moment) -> bool:
    """No aircraft vanishes within the view, nor appears there. One that turns changes its box."""
    old, new = earlier.box, heir.first_box
    return bool(
        earlier.has_moved
        and earlier.sort.is_aircraft
        and heir.sort.is_aircraft
        and abs(heir.born - earlier.last_seen) < OCCLUDED
        and earlier.last_seen < heir.last_seen == moment.time
        and boxes.overlap(old, new) > INSIDE
        and not moment.area.cut_sides(new)[::2].any()
        and not _differ(earlier, heir)
    )


def _succeeds(heir: Track, earlier: Track, moment: Moment) -> bool:
    """Whether a track began just ahead of where one was lost within the view."""
    if not earlier.movements or not heir.movements or heir.last_seen < moment.time:
        return False
    way, lost_at = earlier.movements[-1].travel, earlier.movements[-1].last_seen
    ahead = middle(heir.first_box) - middle(earlier.box)
    reach = max(earlier.width, heir.width)
    return (
        earlier.born < heir.born
        and abs(heir.born - lost_at) < OCCLUDED
        and not heir.movements[0].legs[0].from_stand
        and not moment.area.at_edge(heir.first_box, -way)
        and not opposed(way, heir.movements[0].travel)
        and (not opposed(way, ahead) or abs(ahead) < reach / 2)
        and abs((ahead / (way or 1) * abs(way or 1)).imag) < reach / 2
        and not _differ(earlier, heir)
    )
