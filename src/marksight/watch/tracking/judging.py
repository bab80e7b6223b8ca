"""Decide what to report of a track: a movement, a parked aircraft, or nothing."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

from marksight.decoding.resolver import LIKELY
from marksight.geometry import quads
from marksight.geometry.quads import Points
from marksight.results import Reason
from marksight.watch.identifying import Identifier, Verdict
from marksight.watch.site import Camera
from marksight.watch.sources.frames import Frame
from marksight.watch.tracking.area import Area
from marksight.watch.tracking.lines import ALIKE, LineTrack, similarity, worthwhile
from marksight.watch.tracking.parking import Parking
from marksight.watch.tracking.tracks import MIN_BLOB_STEPS, Leg, Movement, Track
from marksight.watch.tracking.vectors import opposed

MIN_SIGHTINGS = 3  # in video; fewer may be a fluke
GUESS = 0.2  # the confidence below which a pass counts as unread
PARKED = 25.0  # seconds for which an aircraft must stand from the start to be reported as parked
SETTLING = 10.0  # seconds that a stopped aircraft's event waits for a clear reading
REPEAT = 90.0  # seconds within which a mark that reappears further on is on the same pass
AFRESH = 0.3  # of the view's width: a mark that reappears so far back has come round again
CHECK_EVERY = (1.4, 3.0)  # the growth in readings between tries to accept a mark; once it has one
RECHECK = 300.0  # seconds between tries at most, while readings come
# Doubts that a real mark may have. Titles and type names have others.
PLAIN = (None, Reason.UNCLEAR, Reason.UNSURE_LENGTH, Reason.FEW_FRAMES)


@dataclass(frozen=True)
class Pass:
    """`start` is its first leg, and `travel` is in pixels, as x + yj. `frame` is its best one.
    A `revised` pass has been reported before; if `renamed`, with another mark or status."""

    start: Leg
    last_seen: float
    verdict: Verdict
    frame: Frame
    travel: complex = 0j
    frames: int = 0
    parked: bool = False
    revised: bool = False
    renamed: bool = False


@dataclass(frozen=True)
class _Read:
    """What some line tracks, all of one mark, say together."""

    verdict: Verdict
    lines: Sequence[LineTrack]

    @property
    def text(self) -> str:
        return self.verdict.mark.text if self.verdict.mark else ""

    @property
    def confidence(self) -> float:
        return self.verdict.mark.confidence if self.verdict.mark else 0.0

    @property
    def plain(self) -> bool:
        mark = self.verdict.mark
        return mark is not None and mark.reason in PLAIN and mark.confidence > LIKELY

    @property
    def quad(self) -> Points:
        """Where it was last seen."""
        return max(self.lines, key=lambda line: line.leg.last_seen).quad


class Judge:
    """`named` is called with each identity as soon as it is accepted, and with the time.

    While `live`, a movement is reported when its aircraft stops, and revised if need be. Otherwise
    nothing is lost by waiting, so each is reported once, when it is complete.
    """

    def __init__(
        self,
        identifier: Identifier,
        camera: Camera,
        area: Area,
        parking: Parking,
        live: bool,
        named: Callable[[Verdict, float], None] = lambda verdict, time: None,
    ) -> None:
        self._identifier, self._camera, self._area = identifier, camera, area
        self._parking, self._live, self._named = parking, live, named
        self._recent: list[Pass] = []
        self.stills = False

    def ongoing(self, track: Track, lines: Sequence[LineTrack], idle: bool) -> list[Pass]:
        """`lines` are the track's own. `idle` says that the next frame may be long in coming."""
        if track.sort.is_vehicle:
            return []
        if track.presumed and track.standing:
            return list(self._retracted(track, lines))
        if idle:
            self._presume(track, lines)
        count, (counted, judged) = sum(line.count for line in lines), track.judged
        late = track.last_seen - judged > RECHECK
        grown = count >= CHECK_EVERY[bool(track.identity)] * counted
        fresh = count > counted and (grown or late or self.stills)
        rest = track.last_seen - track.resting_since
        last = track.movements[-1] if track.movements else None
        halted = last and self._live and (idle or (track.standing and not track.leg.adrift))
        due = halted and (idle or rest >= SETTLING or track.identity)
        unsaid = last and due and (last.report is None or last.report[-1] != len(last.legs))
        parks = not track.has_moved and not track.reported_parked and rest >= PARKED
        unnamed = (
            track.identity not in (None, track.named)
            and track.has_moved
            and track.sort.is_beyond_doubt
        )
        if not (
            fresh or unsaid or unnamed or len(track.movements) > 1 or (parks and track.identity)
        ):
            return []
        track.judged = count, track.last_seen
        read = self._best(track, lines)[0]
        self._name(track, read.verdict, track.last_seen)
        track.identity = read.verdict.identity
        movements = track.movements[: None if due else -1]
        del track.movements[:-1]
        passes = [found for each in movements for found in self._movement(track, each, read)]
        return passes + list(self._parked(track, read) if parks and track.identity else ())

    def ended(self, track: Track, lines: Sequence[LineTrack]) -> list[Pass]:
        if track.sort.is_vehicle or not (lines or track.movements):
            return []
        self._presume(track, lines)
        read, *others = self._best(track, lines)
        if not track.has_moved:
            return [] if track.reported_parked else list(self._parked(track, read))
        self._name(track, read.verdict, track.movements[-1].last_seen)
        passes = [found for each in track.movements for found in self._movement(track, each, read)]
        # One box may have held two aircraft.
        for other in others:
            if other.verdict.identity and other.text not in read.text and other.lines[0].has_moved:
                passes += self._unowned(other, Reason.SECOND_MARK)
        return passes

    def stray(self, lines: Sequence[LineTrack]) -> list[Pass]:
        """Lines that moved with no track: the detector may have missed their aircraft."""
        reads = (self._read(group) for group in _groups([ln for ln in lines if ln.has_moved]))
        return [
            found
            for read in reads
            if read.plain and sum(line.sightings for line in read.lines) >= MIN_SIGHTINGS
            for found in self._unowned(read, Reason.NO_AIRCRAFT)
        ]

    def _name(self, track: Track, verdict: Verdict, time: float) -> None:
        if (
            verdict.identity not in (None, track.named)
            and track.has_moved
            and track.sort.is_beyond_doubt
        ):
            track.named = verdict.identity
            self._named(verdict, time)

    def _presume(self, track: Track, lines: Sequence[LineTrack]) -> None:
        """An aircraft in a camera's only still so far may be what triggered it."""
        if self.stills and track.sightings == 1 and not track.has_moved and not track.standing:
            read = self._best(track, lines)[0]
            if read.plain and not self._parking.knows(read.text, read.quad, track.last_seen):
                track.presumed = True
                track.commit()

    def _retracted(self, track: Track, lines: Sequence[LineTrack]) -> Iterator[Pass]:
        """The next still shows that it was parked after all."""
        start, read = track.movements[0].legs[0], self._best(track, lines)[0]
        track.movements, track.has_moved, track.presumed = [], False, False
        self._parking.forget(read.text)
        for found in self._parked(track, read):
            yield replace(found, start=start, revised=True, renamed=True)

    def _best(self, track: Track, lines: Sequence[LineTrack]) -> list[_Read]:
        """The likeliest mark first, with nothing if none was read."""
        legs = track.movements[-1].legs if track.movements else [track.leg]
        times = legs[0].first_seen, max(legs[-1].last_seen, legs[0].first_seen)
        reads = [read for group in _groups(lines) if (read := self._read(group, times)).text]
        whole = [
            read
            for read in reads
            if not any(read.text in o.text and o.text != read.text and o.plain for o in reads)
        ]
        whole.sort(key=lambda read: (not read.verdict.identity, not read.plain, -read.confidence))
        return whole or [_Read(self._identifier.identify(self._camera, *times), ())]

    def _read(self, lines: Sequence[LineTrack], times: tuple[float, float] | None = None) -> _Read:
        start, end = times or (lines[0].leg.first_seen, lines[0].leg.last_seen)
        few = sum(line.sightings for line in lines) < MIN_SIGHTINGS and not self.stills
        verdict = self._identifier.identify(
            self._camera,
            start,
            end,
            [reading for line in lines for reading in line.readings],
            quads.rounded(lines[0].best.quad),
        )
        return _Read(verdict.doubted(Reason.FEW_FRAMES) if few else verdict, lines)

    def _movement(self, track: Track, movement: Movement, read: _Read) -> Iterator[Pass]:
        large = track.width >= self._camera.min_size * self._area.extent[0]
        steps = sum(leg.steps for leg in movement.legs) + track.sort.detected
        leapt = self.stills and steps < MIN_BLOB_STEPS
        sure = track.sort.is_aircraft if track.sightings > 1 else track.sort.is_beyond_doubt
        slight = not large or track.sort.is_clutter or (leapt and not sure)
        if slight and not read.plain:
            movement.report = movement.report or (None, 0)
            return
        verdict, start = read.verdict, movement.legs[0]
        if read.confidence < GUESS:
            unread = self._identifier.identify(self._camera, start.first_seen, movement.last_seen)
            verdict = replace(unread, guess=verdict.mark)
        elif not (track.sort.is_beyond_doubt or (track.sort.is_aircraft and verdict.expected)):
            verdict = verdict.doubted(Reason.NO_AIRCRAFT)
        elif all(leg.unsure for leg in movement.legs):
            verdict = verdict.doubted(Reason.CAMERA_MOVED)
        found = Pass(
            start,
            movement.last_seen,
            verdict,
            read.lines[0].frame if verdict.mark else track.frame,
            movement.travel,
            sum(line.sightings for line in read.lines),
            revised=movement.reported,
        )
        if not found.revised:
            movement.repeat = self._goes_on(found, read) or self._repeats(found)
        standing = track.standing and not track.misses and movement is track.movements[-1]
        if verdict.mark and standing:
            self._parking.add(read.text, read.quad, found.last_seen, movement.travel)
        elif verdict.mark:
            self._parking.forget(read.text)
        mark = verdict.mark
        report = mark and (mark.text, mark.status), len(movement.legs)
        said, movement.report = movement.report, report
        if report != said and not movement.repeat:
            movement.reported = True
            yield self._noted(replace(found, renamed=not said or said[0] != report[0]))

    def _parked(self, track: Track, read: _Read) -> Iterator[Pass]:
        if not read.plain or not track.sort.is_aircraft:
            return
        track.reported_parked = True
        if not self._parking.knows(read.text, read.quad, track.last_seen):
            self._parking.add(read.text, read.quad, track.last_seen)
            line, frames = read.lines[0], sum(line.sightings for line in read.lines)
            verdict = replace(read.verdict, track_id=None)
            yield Pass(line.leg, track.last_seen, verdict, line.frame, 0j, frames, parked=True)

    def _unowned(self, read: _Read, reason: Reason) -> Iterator[Pass]:
        line, verdict = read.lines[0], read.verdict.doubted(reason)
        found = Pass(
            line.leg, line.leg.last_seen, verdict, line.frame, line.leg.travel, line.sightings
        )
        if not self._repeats(found):
            yield self._noted(found)

    def _goes_on(self, found: Pass, read: _Read) -> bool:
        """Whether it had only halted, on a movement that was reported before a restart."""
        start = found.start
        return (
            found.verdict.mark is not None
            and start.from_stand
            and self._parking.has_halted(read.text, start.first_seen, found.travel)
        )

    def _repeats(self, found: Pass) -> bool:
        """Whether this mark, or one of which it is a poorer reading, has just gone the same way."""
        mark = found.verdict.mark
        for other in self._recent if mark else ():
            known = other.verdict.mark
            if not mark or not known or opposed(other.travel, found.travel):
                continue
            together = found.start.first_seen <= other.last_seen
            if known.text == mark.text and found.start.first_seen - other.last_seen < REPEAT:
                onward = found.start.place - other.start.place - other.travel
                back = opposed(onward, other.travel) and abs(onward) > AFRESH * self._area.extent[0]
                if together or not back:
                    return True
            elif together and mark.reason is Reason.NO_AIRCRAFT and mark.text in known.text:
                return True
        return False

    def _noted(self, found: Pass) -> Pass:
        self._recent = [p for p in self._recent if found.last_seen - p.last_seen < REPEAT] + [found]
        return found


def _groups(lines: Sequence[LineTrack]) -> list[list[LineTrack]]:
    """Lines that read alike are one mark: found again after a while, or painted twice. Each group
    begins with its best track. Those that are not `worthwhile` are left out."""
    groups: list[list[LineTrack]] = []
    for line in sorted(lines, key=lambda ln: (ln.worth, -ln.best.lattice.nll), reverse=True):
        if alike := [group for group in groups if _one_mark(group[0], line)]:
            max(alike, key=lambda g: similarity(g[0].best.text, line.best.text)).append(line)
        else:
            groups.append([line])
    wanted = worthwhile([group[0] for group in groups])
    return [group for group in groups if group[0] in wanted]


def _one_mark(first: LineTrack, second: LineTrack) -> bool:
    """Sister aircraft read alike too, so lines that were long seen at once must read the same."""
    start = max(first.leg.first_seen, second.leg.first_seen)
    together = min(first.leg.last_seen, second.leg.last_seen) > start
    apart = together and second.sightings >= MIN_SIGHTINGS and second.has_moved
    return similarity(first.best.text, second.best.text) >= (1 if apart else ALIKE)
