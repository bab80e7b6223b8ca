"""Say when a mark's or a body's pass is over: as soon as it has gone, or has stopped."""

import math
from collections.abc import Iterable

from marksight.reader import Reader
from marksight.watch.sources.frames import Frame
from marksight.watch.tracking.bodies import MAX_LIFE, Bodies, Body
from marksight.watch.tracking.following import SURVEY, Follower
from marksight.watch.tracking.judging import MIN_SIGHTINGS, STOPPED, Judge, Pass
from marksight.watch.tracking.motion import Area, Change, bounds, overlap
from marksight.watch.tracking.tracks import BURST, Track

GONE = 0.8  # seconds without a sign of something that has left
MISSED_FRAMES = 2.5  # and frames, in slow video
MAX_STEP = 2.0  # seconds between the frames of the slowest video
HIDDEN = 8.0  # seconds for which a mark may be behind something
PARKED = 25.0  # seconds at rest after which a mark is judged as it is
MISSED_SURVEYS = 3.5  # after which a standing mark is no longer followed
CHECK_EVERY = 1.4  # the growth in sightings between tries to accept a mark early


class PassFinder:
    def __init__(self, reader: Reader, judge: Judge, area: Area, stills: bool) -> None:
        self._judge, self._area, self._stills = judge, area, stills
        self._bodies = Bodies(area, stills)
        self._follower = Follower(reader, self._bodies, stills)
        self._ended: list[Body] = []  # until the marks on them have been judged
        self._time = -math.inf

    @property
    def busy(self) -> bool:
        return bool(self._bodies.present) or any(
            track.moved or (self._stills and not track.judged) for track in self._follower.tracks
        )

    def feed(self, frame: Frame, change: Change) -> list[Pass]:
        step, earlier = frame.time - self._time, []
        if self._stills and step > BURST:
            # Whether what was there from the start has stayed, this still will tell.
            earlier = self._conclude((t for t in self._follower.tracks if t.moved or t.arrived), 0)
        self._time = frame.time
        self._bodies.update(change.things, frame)
        self._follower.look(frame, change)
        for track in self._follower.tracks:
            self._try_early(track)
            if self._stills and not track.arrived and not track.body and self._unseen(track):
                self._explain_absence(track)
        patience = BURST if self._stills else max(GONE, MISSED_FRAMES * min(step, MAX_STEP))
        over = (track for track in self._follower.tracks if self._is_over(track, patience))
        return earlier + self._conclude(over, patience)

    def flush(self) -> list[Pass]:
        """End all that is under way."""
        return self._conclude(self._follower.tracks, 0)

    def _unseen(self, track: Track) -> float:
        return self._time - track.last_seen

    def _try_early(self, track: Track) -> None:
        due = track.sightings >= max(track.next_check, MIN_SIGHTINGS)
        if track.moved and due and not track.identity:
            track.next_check = math.ceil(track.sightings * CHECK_EVERY)
            self._judge.try_early(track)

    def _explain_absence(self, track: Track) -> None:
        """The change that an aircraft leaves behind in the next still is its own."""
        if track.sightings == 1 and not track.judged:
            track.body = self._bodies.carrying(bounds(track.last.quad), 0j)

    def _is_over(self, track: Track, patience: float) -> bool:
        resting = track.last_seen - track.resting_since
        if not track.moved:
            fleeting = self._stills or (track.arrived and track.sightings < MIN_SIGHTINGS)
            enough = self._stills or track.sightings >= MIN_SIGHTINGS
            due = resting >= PARKED and enough and not track.judged
            return due or self._unseen(track) > (patience if fleeting else MISSED_SURVEYS * SURVEY)
        if resting >= (STOPPED if track.identity and not self._stills else PARKED):
            return True
        if self._time - track.began > MAX_LIFE:
            return True
        carried = track.body is not None and track.body.whole in self._bodies.present
        inside = overlap(bounds(track.expected(self._time)), self._area.box)
        hidden = carried and inside and not any(track.last.cut) and not self._stills
        return self._unseen(track) > (HIDDEN if hidden else patience)

    def _conclude(self, tracks: Iterable[Track], patience: float) -> list[Pass]:
        """These tracks are over, and so are the bodies that were not seen within `patience`."""
        over, following = list(tracks), self._follower.tracks
        following[:] = [track for track in following if track not in over]
        passes = self._judge.marks([track for track in over if not track.judged], following)
        for track in over:
            # A standing mark is kept, so that none that passes is taken for it.
            if not track.moved and not self._unseen(track) and (track.identity or self._stills):
                following.append(track)
            track.judged = True
        self._ended += self._bodies.ended(self._time, patience)
        laden = {track.body.whole for track in following if track.body and not track.judged}
        done = [body for body in self._ended if body not in laden and not body.joined]
        self._ended = [body for body in self._ended if body in laden and not body.joined]
        passes += self._judge.bodies(done, [*self._bodies.present, *self._ended], following)
        return sorted(passes, key=lambda found: (found.parked, found.first_seen))
