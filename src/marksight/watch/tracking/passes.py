"""Turn tracks and bodies into passes: one for each aircraft, as soon as it has gone or stopped."""

import math
from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from marksight import quads
from marksight.reader import Reader
from marksight.resolve.pooling import pool
from marksight.resolve.resolver import LIKELY, UNCLEAR, rank
from marksight.watch.identifying import Identifier, Verdict
from marksight.watch.log.store import Origin
from marksight.watch.site import Camera
from marksight.watch.sources.frames import Frame
from marksight.watch.tracking.bodies import Bodies, Body, opposed
from marksight.watch.tracking.following import SURVEY, Follower
from marksight.watch.tracking.motion import Area, Change, middle, overlap
from marksight.watch.tracking.parking import HOLD, Parking
from marksight.watch.tracking.tracks import ALIKE, Track, similarity

GONE = 0.8  # seconds without a sign of something that has left
BURST = 10.0  # the same between stills
HIDDEN = 8.0  # seconds for which a mark may be behind something
STOPPED = 1.5  # seconds at rest that end the pass of an accepted mark
PARKED = 25.0  # and of any other; also how long a mark that never moved is watched first
REPEAT = 15.0  # seconds within which one mark going one way is the same pass
MIN_SIGHTINGS = 3  # in video; fewer may be a fluke
CHECK_EVERY = 1.4  # the growth in sightings between tries to accept a mark early
GUESS = 0.2  # the confidence below which a pass counts as unread
OVERLAY_BAND = 0.13  # of the frame's height, at its top and bottom, where cameras write captions
LEVEL = 0.03  # radians; captions are set straight
FEW_FRAMES = "it was seen in too few frames"
NEVER_MOVED = "it was never seen to move, so it may be a sign"


@dataclass(frozen=True)
class Pass:
    """`travel` and `place`, where it began, are in pixels as x + yj. `frame` is its best one."""

    first_seen: float
    last_seen: float
    verdict: Verdict
    frame: Frame
    origin: Origin | None
    place: complex
    travel: complex = 0j
    frames: int = 0
    parked: bool = False
    body: Body | None = None


class PassFinder:
    """`named` is called as soon as a moving mark is accepted, before its pass has ended."""

    def __init__(
        self,
        reader: Reader,
        identifier: Identifier,
        camera: Camera,
        area: Area,
        parking: Parking,
        stills: bool,
        named: Callable[[Verdict, float], None],
    ) -> None:
        self._identifier, self._camera, self._area = identifier, camera, area
        self._parking, self._stills, self._named = parking, stills, named
        self._bodies = Bodies(area, stills)
        self._follower = Follower(reader, self._bodies, stills)
        self._doubtful: list[Pass] = []  # wait for their bodies, which may bear a better mark
        self._recent: deque[tuple[str, complex, float, Body | None]] = deque(maxlen=20)
        self._halted: deque[Body] = deque(maxlen=8)
        self._time = -math.inf

    @property
    def busy(self) -> bool:
        return bool(self._bodies.present) or any(
            track.moved or (self._stills and not track.judged) for track in self._follower.tracks
        )

    def feed(self, frame: Frame, change: Change) -> list[Pass]:
        patience = BURST if self._stills else max(GONE, 2.5 * min(frame.time - self._time, 2))
        late = self._stills and frame.time - self._time > BURST
        passes = self.flush(final=False) if late else []
        self._time = frame.time
        self._bodies.update(change.things, frame)
        self._follower.look(frame, change)
        for track in self._follower.tracks:
            self._try_early(track)
            if self._stills and track.sightings == 1 and track.last_seen < frame.time:
                self._explain_absence(track)
        ended = self._bodies.ended(frame.time, patience)
        over = [track for track in self._follower.tracks if self._is_over(track, patience)]
        return [*passes, *self._conclude(over, ended, final=False)]

    def flush(self, final: bool = True) -> list[Pass]:
        """End all that is under way. Unless `final`, what stands in the view is still watched."""
        over = [t for t in self._follower.tracks if final or t.moved or self._stills]
        return list(self._conclude(over, self._bodies.ended(math.inf, 0), final))

    def _try_early(self, track: Track) -> None:
        due = track.sightings >= max(track.next_check, MIN_SIGHTINGS)
        if track.moved and due and not track.identity:
            track.next_check = math.ceil(track.sightings * CHECK_EVERY)
            verdict = self._verdict(track)
            if verdict.identity:
                track.identity = verdict.identity
                self._named(verdict, track.last_seen)

    def _explain_absence(self, track: Track) -> None:
        """The change that a reported aircraft leaves behind in the next still is no pass."""
        body = self._bodies.carrying(track.last.quad[::2].ravel(), 0j)
        if body and not track.arrived and not track.body:
            body.reported = True

    def _is_over(self, track: Track, patience: float) -> bool:
        unseen, resting = self._time - track.last_seen, track.last_seen - track.resting_since
        if not track.moved:
            fleeting = self._stills or (track.arrived and track.sightings < MIN_SIGHTINGS)
            due = resting >= PARKED and not track.judged
            return due or unseen > (patience if fleeting else 3.5 * SURVEY)
        if resting >= (STOPPED if track.identity and not self._stills else PARKED):
            return True
        expected = track.expected(self._time)[::2].ravel()
        carried = track.body is not None and track.body.whole in self._bodies.present
        hidden = carried and overlap(expected, self._area.box) and not self._stills
        return unseen > (HIDDEN if hidden else patience)

    def _conclude(self, tracks: list[Track], bodies: list[Body], final: bool) -> Iterator[Pass]:
        judged = [(track, self._pass(track)) for track in tracks if not track.judged]
        for track in tracks:
            stays = not final and not track.moved and track.last_seen == self._time
            track.judged = True
            if not stays:
                self._follower.tracks.remove(track)
        read = [(t, p, p.verdict.mark) for t, p in judged if p.verdict.mark]
        for track, found, _ in sorted(
            read, key=lambda r: (rank(r[2])[0], -len(r[2].text), rank(r[2]))
        ):
            yield from self._moving(track, found) if track.moved else self._standing(track, found)
        for body in bodies:
            yield from self._without_identity(body)
        for found in [
            p for p in self._doubtful if not p.body or p.body.whole not in self._bodies.present
        ]:
            self._doubtful.remove(found)
            if self._is_another_aircraft(found):
                yield self._reported(found)

    def _verdict(self, track: Track) -> Verdict:
        pooled = pool(track.glimpses, track.places)
        if pooled and track.sightings < MIN_SIGHTINGS and not self._stills:
            pooled = pooled._replace(doubt=FEW_FRAMES)
        start = track.began if track.moved else track.first_seen
        quad = quads.rounded(track.best.quad)
        return self._identifier.identify(self._camera, start, track.last_seen, pooled, quad)

    def _pass(self, track: Track) -> Pass:
        start, origin = track.began if track.moved else track.first_seen, track.origin
        if origin and not self._stills:
            origin = origin._replace(elapsed=origin.elapsed + start - track.first_seen)
        worthless = not track.moved and not self._stills and track.sightings < 2
        verdict = Verdict() if worthless else self._verdict(track)
        end = track.resting_since if track.moved else track.last_seen
        return Pass(
            start, end, verdict, track.frame, origin, track.first.centre, track.travel,
            track.sightings, body=track.body,
        )  # fmt: skip

    def _moving(self, track: Track, found: Pass) -> Iterator[Pass]:
        assert found.verdict.mark
        text, identity = found.verdict.mark.text, found.verdict.identity
        going_on = self._parking.leaves(text, track.first.quad, found.first_seen, found.travel)
        if track.last_seen - track.resting_since >= STOPPED:
            self._parking.add(
                text, track.last.quad, found.last_seen, found.travel if identity else 0j
            )
        if going_on:
            self._reported(found)
        elif not identity:
            self._doubtful.append(found)
        elif not self._repeats(found):
            if identity != track.identity:
                self._named(found.verdict, found.last_seen)
            yield self._reported(found)
        elif found.body:
            found.body.whole.reported = True

    def _standing(self, track: Track, found: Pass) -> Iterator[Pass]:
        """A mark that never moved is a parked aircraft, or in stills one that was caught once."""
        mark, quad = found.verdict.mark, track.best.quad
        assert mark
        if self._is_caption(track):
            return
        caught = self._stills and track.sightings == 1
        known = self._parking.knows(mark.text, quad, found.last_seen)
        if (self._stills and track.arrived and (caught or not known)) or (caught and not known):
            if found.verdict.identity and track.last_seen == self._time:
                self._parking.add(mark.text, quad, found.last_seen)
            if not found.verdict.identity:
                self._doubtful.append(found)
            elif not self._repeats(found):
                self._named(found.verdict, found.last_seen)
                yield self._reported(found)
        elif found.verdict.identity and not known:
            self._parking.add(mark.text, quad, found.last_seen)
            if not found.verdict.expected:
                mark = replace(mark, status="uncertain", doubt=NEVER_MOVED)
            yield replace(
                found, verdict=replace(found.verdict, mark=mark, track_id=None), parked=True
            )

    def _is_caption(self, track: Track) -> bool:
        from_middle = abs(track.best.centre.imag / self._area.size[1] - 0.5)
        return (
            from_middle > 0.5 - OVERLAY_BAND and abs(quads.direction(track.best.quad).imag) < LEVEL
        )

    def _repeats(self, found: Pass) -> bool:
        """Whether this is a mark that was just reported, or a piece or poorer copy of one."""
        assert found.verdict.mark
        text, body = found.verdict.mark.text, found.body and found.body.whole
        live = [
            (track.identity, track.travel, found.first_seen, track.body)
            for track in self._follower.tracks
            if track.identity and track.identity != text
        ]
        for other, travel, time, carrier in (*self._recent, *live):
            if opposed(travel, found.travel) or found.first_seen - time > REPEAT:
                continue
            together = body is not None and carrier is not None and carrier.whole is body
            poorer = not found.verdict.identity and similarity(text, other) >= ALIKE
            if text == other or (together and (text in other or poorer)):
                return True
        return False

    def _without_identity(self, body: Body) -> Iterator[Pass]:
        """Something large has gone by with no accepted mark: give the best guess, or none."""
        carried = [t for t in self._follower.tracks if t.moved and t.body and t.body.whole is body]
        for track in carried:
            track.body = None
        size = max((body.largest[2:] - body.largest[:2]) * (1, 0.5)) / self._area.extent[0]
        if not (body.passed or self._stills) or size < self._camera.min_size:
            return
        going_on = any(
            overlap(earlier.largest, body.first_box)
            and not opposed(earlier.travel, body.travel)
            and body.first_seen - earlier.last_seen < HOLD
            for earlier in self._halted
        )
        if self._halted_in_view(body):
            self._halted.append(body)
        elif going_on:
            self._halted.clear()
        if body.reported or going_on or carried:
            return
        guesses = [
            p for p in self._doubtful if p.body and p.body.whole is body and not self._repeats(p)
        ]
        best = max(guesses, key=_confidence, default=None)
        if best and _confidence(best) >= GUESS:
            self._doubtful.remove(best)
            yield self._reported(best)
            return
        verdict = self._identifier.identify(self._camera, body.first_seen, body.last_seen, None)
        origin = body.frame.origin
        if origin and not self._stills:
            origin = origin._replace(elapsed=origin.elapsed + body.first_seen - body.frame.time)
        travel = body.travel if body.passed else 0j
        yield Pass(
            body.first_seen,
            body.last_seen,
            verdict,
            body.frame,
            origin,
            middle(body.first_box),
            travel,
        )

    def _halted_in_view(self, body: Body) -> bool:
        """Something that leaves dwindles at an edge; something that stops does not."""
        margin = 0.05 * self._area.extent[0]
        inner = self._area.box + margin * np.array([1, 1, -1, -1])
        return not self._stills and abs(body.velocity) < margin and overlap(body.box, inner)

    def _is_another_aircraft(self, found: Pass) -> bool:
        """Titles and types on a reported aircraft read as worse marks than a second one has."""
        mark = found.verdict.mark
        plain = mark is not None and mark.doubt == UNCLEAR and mark.confidence > LIKELY
        return plain and not self._repeats(found)

    def _reported(self, found: Pass) -> Pass:
        assert found.verdict.mark
        self._recent.append((found.verdict.mark.text, found.travel, found.last_seen, found.body))
        if found.body:
            found.body.whole.reported = True
        return found


def _confidence(found: Pass) -> float:
    return found.verdict.mark.confidence if found.verdict.mark else 0.0
