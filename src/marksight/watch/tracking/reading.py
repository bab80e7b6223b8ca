"""Decide where to read in each frame, and give what is read to the line tracks."""

from collections.abc import Sequence

from marksight.decoding.resolver import LIKELY as LIKELY_MARK
from marksight.decoding.scorer import REPORT
from marksight.detection.objects import Detection
from marksight.geometry import boxes
from marksight.geometry.boxes import Box
from marksight.geometry.quads import Points
from marksight.kinds.aircraft.photo import MIN_WIDTH, roomy
from marksight.reader import Reader
from marksight.watch.tracking.lines import FOLLOW, LineTrack, assign, worthwhile
from marksight.watch.tracking.moment import Moment
from marksight.watch.tracking.sorting import LIKELY
from marksight.watch.tracking.text_search import FrameLine, TextSearch
from marksight.watch.tracking.tracks import Track

SEARCH, SEARCH_NAMED = 0.18, 0.9  # seconds between searches of what moves; once it has a mark
EAGER = 6  # searches, after which they grow rarer, if it may be no aircraft
SEARCH_STANDING = (0.4, 30.0)  # the least and the most; the wait grows as it stands
MAX_SEARCHED, MAX_FOLLOWED, MAX_LINES = 3, 6, 40
MIN_SYMBOLS = 3  # of a line that starts a track
STILL_CROPS = 3  # further crops of a line in a still, which may be the only one of its pass


class LineReader:
    def __init__(self, reader: Reader) -> None:
        self._reader = reader
        self.lines: list[LineTrack] = []

    def followed(self, time: float) -> list[LineTrack]:
        """The lines that may be moving. A new one is followed too, to see whether it does."""
        recent = [line for line in self.lines if time - line.leg.last_seen < FOLLOW]
        return [
            line
            for line, owner in ((line, line.owner) for line in recent)
            if time - line.leg.first_seen < FOLLOW
            or (not owner.standing and not owner.sort.is_vehicle if owner else line.has_moved)
        ]

    def guides(self, time: float) -> dict[Track, complex]:
        """The velocities of tracks whose lines are being followed. Boxes give rougher ones."""
        lines = sorted(self.followed(time), key=lambda line: line.sightings)
        return {
            owner: line.velocity
            for line in lines
            if line.has_moved and line.sightings > 2 and time - line.leg.last_seen < FOLLOW / 2
            if (owner := line.owner) and not owner.standing
        }

    def survey(
        self, found: Sequence[Detection], blobs: Sequence[Box], moment: Moment
    ) -> tuple[list[FrameLine], dict[Detection, str]]:
        """A still's lines, on what may be aircraft and wherever else it has changed; and the marks
        that this one frame is enough to accept. One outside all boxes gets a box of its own."""
        search = TextSearch(self._reader, moment.frame.grey)
        likely = [seen for seen in found if max(seen.aircraft, seen.vehicle) >= LIKELY]
        places = [
            quad
            for seen in likely
            if boxes.sides(seen.box)[0] >= MIN_WIDTH and seen.aircraft > seen.vehicle / 2
            for effort in (1, 2)
            for quad in search.search(roomy(seen.box), effort)
        ]
        for blob in sorted(blobs, key=lambda box: -boxes.area(box))[:MAX_SEARCHED]:
            places += search.search(blob, 0)
        lines, names = search.read(places), dict[Detection, str]()
        clear = [
            (mark.confidence, mark.text, boxes.bounds(line.quad))
            for line in lines
            if not any(line.cut)
            for mark in self._reader.resolver.marks([line.lattice], (), None)
            if not mark.doubt
        ]
        for _, text, box in sorted(clear, key=lambda each: each[0]):
            holders = [seen for seen in likely if boxes.share_inside(box, roomy(seen.box)) > 0.5]
            own = Detection(boxes.padded(box, boxes.sides(box)[1]), 0.0, 0.0)
            names |= dict.fromkeys(holders or [own], text)
        return lines, names

    def read(
        self, moment: Moment, tracks: Sequence[Track], surveyed: Sequence[FrameLine] = ()
    ) -> None:
        search = TextSearch(self._reader, moment.frame.grey)
        places = self._expected(moment, tracks) + self._searched(search, moment, tracks)
        found = [*surveyed, *(new for new in search.read(places) if not _among(new, surveyed))]
        found = [line for line in found if moment.area.holds(line.centre)]
        owners, seen = assign(self.lines, found, moment), []
        for line in sorted(found, key=lambda line: -len(line.text)):
            if line not in owners and len(line.text) < MIN_SYMBOLS:
                continue
            track = owners.get(line) or self._start(line, moment)
            track.see(line, moment, tracks)
            if track.promise <= LIKELY_MARK:
                track.promise = max(track.promise, self._reader.resolver.promising(line.lattice))
            seen.append((line, track))
        wanted = _unsettled([track for _, track in seen])
        for line, track in seen:
            owner, closely = track.owner, moment.leap or track in wanted
            named, standing = bool(owner and owner.identity), bool(owner and owner.standing)
            crops = STILL_CROPS if moment.leap else 1 if named else 2
            beyond = closely and not standing
            track.keep(search.reading(line, track.sightings, crops * closely, beyond))

    def _expected(self, moment: Moment, tracks: Sequence[Track]) -> list[Points]:
        if moment.leap:
            return _places([line for line in self.lines if line.owner in tracks])
        followed = _unsettled(self.followed(moment.time))
        return [line.expected(moment.time) for line in followed[:MAX_FOLLOWED]]

    def _searched(
        self, search: TextSearch, moment: Moment, tracks: Sequence[Track]
    ) -> list[Points]:
        """Each track in turn, and with more effort each time while it has no mark."""
        due = [
            track
            for track in tracks
            if track.last_seen == moment.time and not track.sort.is_vehicle and not moment.leap
            if boxes.sides(track.box)[0] >= MIN_WIDTH and (track.sort.detected or track.leg.steps)
            if moment.time - track.searched >= _wait(track)
        ]
        places: list[Points] = []
        for track in sorted(due, key=lambda t: (not t.sort.detected, t.searched))[:MAX_SEARCHED]:
            effort = 0 if track.identity else (0, 1, 0, 2)[track.searches % 4]
            if track.standing and not track.identity:
                effort = 1 + track.searches % 2
            track.searched, track.searches = moment.time, track.searches + 1
            places += search.search(roomy(track.box), effort)
            places += _places([ln for ln in self.lines if track.standing and ln.owner is track])
        return places

    def _start(self, line: FrameLine, moment: Moment) -> LineTrack:
        if len(self.lines) >= MAX_LINES:
            self.lines.remove(min(self.lines, key=_staying_power))
        self.lines.append(LineTrack(line, moment))
        return self.lines[-1]


def _places(standing: Sequence[LineTrack]) -> list[Points]:
    """Where to read again. The search may find a dim mark only once."""
    return [ln.quad for ln in _unsettled(standing) if ln.sightings > 1 or ln.promise > REPORT]


def _staying_power(line: LineTrack) -> tuple[bool, bool, float]:
    return line.promise > 0, line.sightings > 1, line.leg.last_seen


def _unsettled(lines: Sequence[LineTrack]) -> list[LineTrack]:
    """Once an aircraft has its mark, its clutter needs no further look."""
    return worthwhile(
        [
            ln
            for ln in lines
            if ln.promise > LIKELY_MARK or not ((owner := ln.owner) and owner.identity)
        ]
    )


def _wait(track: Track) -> float:
    if not track.standing:
        tired = 1 if track.sort.is_beyond_doubt else min(max(track.searches / EAGER, 1), 3)
        return SEARCH_NAMED if track.identity or track.sort.is_clutter else SEARCH * tired
    stood = track.last_seen - track.resting_since
    return min(max(stood / (2 if track.identity else 8), SEARCH_STANDING[0]), SEARCH_STANDING[1])


def _among(line: FrameLine, others: Sequence[FrameLine]) -> bool:
    return any(abs(line.centre - other.centre) < line.extent[1] for other in others)
