"""Keep the tracks up to date with each frame's detections."""

from collections.abc import Collection, Mapping, Sequence
from itertools import combinations, permutations

import numpy as np

from marksight.detection.objects import Detection
from marksight.geometry import boxes
from marksight.geometry.boxes import Box
from marksight.watch.tracking.endings import has_ended, vanish
from marksight.watch.tracking.joining import are_one
from marksight.watch.tracking.matching import CROWDED, INSIDE, SAME_PLACE, Matcher, is_another
from marksight.watch.tracking.moment import Moment
from marksight.watch.tracking.sorting import LIKELY
from marksight.watch.tracking.tracks import GONE, OCCLUDED, Track

SWOLLEN = 1.35  # times the area of a standing aircraft's box: something else is in it too
MAX_TRACKS = 60


class Tracks:
    def __init__(self) -> None:
        self.present: list[Track] = []
        self.inherited: list[tuple[Track, Track]] = []  # earlier tracks and their heirs
        self._before: Moment | None = None

    def update(
        self,
        found: Sequence[Detection],
        blobs: Sequence[Box],
        moment: Moment,
        names: Mapping[Detection, str],
        guided: Collection[Track],
    ) -> list[Track]:
        """Returns the tracks that have ended. `names` holds marks that are clear in this frame.
        The `guided` tracks have their velocity from a line on them that is still being read."""
        shared = [
            seen for seen in found if not moment.leap and self._is_shared(seen, blobs, moment)
        ]
        found = [seen for seen in found if seen not in shared]
        # As in ByteTrack (Zhang et al., 2022), faint boxes only get the tracks that are left.
        likely = [s for s in found if max(s.aircraft, s.vehicle) >= LIKELY or s in names]
        matcher = Matcher(self.present, moment, self._before, names)
        owners = matcher.match(likely, self.present)
        if moment.leap:
            owners |= matcher.match_leaps(likely, owners)
        left = [track for track in self.present if track not in owners.values()]
        owners |= matcher.match([seen for seen in found if seen not in likely], left)
        for seen, track in owners.items():
            if moment.leap or not _is_swept(track, seen, owners):
                self._see(track, seen, moment)
        for track in self.present if not moment.leap else ():
            self._coast(track, track in guided, [seen.box for seen in shared], moment)
        for seen in likely:
            if seen not in owners and not self._is_piece(seen, moment):
                self._start(seen, matcher)
        if moment.steady and not moment.leap:
            self._follow_blobs(blobs, matcher)
        unseen = [track for track in self.present if track.last_seen < moment.time]
        ended = [track for track in unseen if has_ended(track, found, moment)]
        ended += sorted(self.present, key=lambda t: (t.has_moved, t.sort.score))[:-MAX_TRACKS]
        self.present = [track for track in self.present if track not in ended]
        if not moment.leap:
            self._rejoin(moment)
        self._before = moment
        return list(dict.fromkeys(ended))

    def end(self) -> list[Track]:
        """No further frame will come."""
        ended, self.present = self.present, []
        for track in ended:
            if track.misses:
                vanish(track)
        return ended

    def _see(self, track: Track, seen: Detection, moment: Moment) -> None:
        before, flow = self._before, None
        if before and before.time == track.last_seen and not moment.leap and not moment.blind:
            flow = moment.flow(before, boxes.bounds(np.array([track.box, seen.box])))
        track.see(seen, moment, flow)

    def _is_shared(self, seen: Detection, blobs: Sequence[Box], moment: Moment) -> bool:
        """Whether one box holds two aircraft that meet, or that follow each other closely."""
        places = {
            track: place
            for track in self.present
            if (track.sort.is_aircraft or track.identity) and moment.time - track.last_seen < GONE
            for place in [boxes.intersection(track.expected(moment.time), moment.area.box)]
            if boxes.share_inside(place, seen.box) > INSIDE
            if boxes.area(place) > 0.15 * boxes.area(seen.box)
        }
        stirred = any(boxes.share_inside(blob, seen.box) > CROWDED for blob in blobs)
        swollen = stirred and any(
            boxes.area(seen.box) > SWOLLEN * boxes.area(place)
            for track, place in places.items()
            if _is_at_rest(track) and not moment.area.cut_sides(place).any()
        )
        return swollen or any(
            abs(first.velocity - second.velocity) > abs(first.velocity) / 2
            or boxes.iou(places[first], places[second]) < 0.15
            for first, second in permutations(places, 2)
            if first.leg.real and not first.standing
        )

    def _coast(self, track: Track, guided: bool, shared: Sequence[Box], moment: Moment) -> None:
        """A track that got no box goes on as it was going, if something shows that it is there."""
        if track.last_seen == moment.time or moment.time - track.last_seen > GONE:
            return
        place = track.expected(moment.time)
        shown = boxes.intersection(place, moment.area.box)
        within = any(boxes.share_inside(shown, box) > INSIDE for box in shared)
        if _is_at_rest(track) and within:
            track.stay(moment)
        elif (
            track.sort.detected and not track.standing and (within or guided) and boxes.area(shown)
        ):
            velocity = track.velocity
            track.see(Detection(place, 0.0, 0.0), moment)
            track.velocity = velocity
            track.sort.was_hidden |= within

    def _is_piece(self, seen: Detection, moment: Moment) -> bool:
        """Something in front may part an aircraft into two boxes, or leave only a part in view."""

        def is_whole(track: Track) -> bool:
            unseen = moment.time - track.last_seen
            if track.standing:
                return (
                    track.sort.is_aircraft
                    and 0 < unseen < OCCLUDED
                    and seen.aircraft > seen.vehicle
                )
            return (
                track.sort.detected
                and not track.sort.is_vehicle
                and track.leg.steps > 0
                and not unseen
            )

        wholes = () if moment.leap else filter(is_whole, self.present)
        return any(boxes.share_inside(seen.box, track.box) > INSIDE for track in wholes)

    def _start(self, seen: Detection, matcher: Matcher) -> None:
        name, moment = matcher.names.get(seen), matcher.moment
        replaces = any(
            is_another(other, name, moment) and boxes.iou(other.box, seen.box) > SAME_PLACE
            for other in self.present
        )
        self.present.append(track := Track(seen, moment))
        if moment.leap and (replaces or matcher.is_new(seen.box)):
            track.commit()

    def _follow_blobs(self, blobs: Sequence[Box], matcher: Matcher) -> None:
        """What moves where the detector sees nothing is tracked all the same."""
        moment = matcher.moment
        known = [
            boxes.padded(box, boxes.sides(box) * 0.15 + abs(track.velocity) * moment.step)
            for track in self.present
            if track.sort.detected and moment.time - track.last_seen < GONE
            for box in [track.expected(moment.time)]
        ]
        movers = [
            track.expected(moment.time)
            for track in self.present
            if track.sort.detected
            and not _is_at_rest(track)
            and moment.time - track.last_seen < GONE
        ]
        unknown = [
            Detection(blob, 0.0, 0.0)
            for blob in blobs
            if not any(boxes.share_inside(box, blob) > CROWDED for box in movers)
        ]
        waiting = [t for t in self.present if t.last_seen < moment.time and not t.sort.detected]
        owners = matcher.match(unknown, waiting)
        taken = known + [track.box for track in owners.values()]
        for seen in unknown:
            if seen in owners:
                self._see(owners[seen], seen, moment)
            elif not any(boxes.share_inside(seen.box, box) > INSIDE for box in taken):
                self.present.append(Track(seen, moment))

    def _rejoin(self, moment: Moment) -> None:
        active = [t for t in self.present if t.movements or t.leg.steps or t.identity]
        for earlier, heir in combinations(sorted(active, key=lambda track: track.born), 2):
            if earlier in self.present and heir in self.present and are_one(earlier, heir, moment):
                if earlier.last_seen == heir.last_seen:
                    heir.box = max(earlier.box, heir.box, key=lambda box: float(boxes.area(box)))
                heir.inherit(earlier)
                self.present.remove(earlier)
                self.inherited.append((earlier, heir))


def _is_swept(track: Track, seen: Detection, owners: Mapping[Detection, Track]) -> bool:
    """Whether the box of some fixture is only dragged along by an aircraft that passes it."""
    if track.has_moved or track.identity or (track.standing and track.sort.is_aircraft):
        return False
    return any(
        boxes.share_inside(seen.box, box.box) > INSIDE
        for box, other in owners.items()
        if other.leg.real and other.sort.is_aircraft and not other.standing
    )


def _is_at_rest(track: Track) -> bool:
    return track.standing or (track.sightings > 2 and not track.leg.steps)
