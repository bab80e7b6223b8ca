"""One camera's way from frames to passes.

frame -> motion gate -> object detector -> tracks -> marks, read inside each box -> fusion -> pass
"""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from marksight.detection.objects import Detection, input_size
from marksight.geometry import boxes
from marksight.geometry.pyramid import Pixels
from marksight.reader import Reader
from marksight.watch.sources.frames import Frame
from marksight.watch.tracking.area import Area
from marksight.watch.tracking.association import Tracks
from marksight.watch.tracking.close_ups import inspect
from marksight.watch.tracking.ground import CameraMotion, Registration
from marksight.watch.tracking.judging import Judge, Pass
from marksight.watch.tracking.lines import FOLLOW, LineTrack
from marksight.watch.tracking.moment import Moment
from marksight.watch.tracking.motion import Change, MotionGate
from marksight.watch.tracking.reading import LineReader
from marksight.watch.tracking.text_search import stages_of
from marksight.watch.tracking.tracks import Track
from marksight.watch.tracking.vectors import middle

QUIET_STEP = 0.3  # seconds between the frames that are compared while nothing moves
DETECT = 0.19  # seconds between runs of the detector while something moves
SURVEY = (0.5, 10.0)  # and while nothing does: at first, and after a while
VIDEO_PIXELS, STILL_PIXELS = 320 * 192, 448 * 256  # at which the detector sees the watched area
MAX_SCALED = 4_000_000  # pixels of the whole frame at that scale, however small the area is
TURNED = 0.012  # of the view's width, from one frame to the next: more than a camera shakes
UNSTEADY = 4.0  # seconds after that for which it may still be turning
FORGET_LINE = 60.0  # seconds unseen, for a line that is on no track


class PassFinder:
    """`unrest` is the share of the view that changed in the last frame."""

    def __init__(self, reader: Reader, judge: Judge, area: Area) -> None:
        locator, self._judge, self.area = stages_of(reader)[0], judge, area
        self._detector, self._classifier = locator.objects, locator.classifier
        self._registration, self._gate = Registration(area), MotionGate(area)
        self._tracks, self._reader = Tracks(), LineReader(reader)
        self._time = self._detected = self._stirred = self._turned = self._idled = -math.inf
        self._since_detected = CameraMotion()
        self.unrest = 0.0

    @property
    def busy(self) -> bool:
        """Whether the frames so far may hold something that is not yet reported."""
        return self._idled != self._time and any(
            any(each.report is None for each in track.movements) or track.sightings == 1
            for track in self._tracks.present
            if not track.sort.is_vehicle
        )

    @property
    def moving(self) -> bool:
        return any(not track.standing for track in self._tracks.present)

    def wants(self, frame: Frame) -> bool:
        """While nothing moves, most frames of a video need no look."""
        return self._stirred == self._time or not 0 <= frame.time - self._time < QUIET_STEP

    def feed(self, frame: Frame, thumbnail: Pixels, stills: bool) -> list[Pass]:
        self._judge.stills, time = stills, frame.time
        camera, change = self._motion(thumbnail, time)
        centre, far = middle(self.area.box), TURNED * self.area.extent[0]
        if abs(camera.scale * centre + camera.shift - centre) > far:
            self._turned = time
        steady = not 0 <= time - self._turned < UNSTEADY
        step = time - self._time
        moment = Moment(frame, self.area, thumbnail, step, camera, stills, steady, self._classifier)
        self._time, self.unrest = time, 0.0 if moment.leap else change.unrest
        if change.blobs or camera != CameraMotion() or self.moving or math.isinf(moment.step):
            self._stirred = time
        quiet = time - self._stirred
        wait = min(max(quiet / 4, SURVEY[0]), SURVEY[1]) if quiet else DETECT
        if not stills and 0 <= time - self._detected < wait:
            if self._reader.followed(time):
                self._reader.read(moment, self._tracks.present)
            return []
        step, self._detected = time - self._detected, time
        moment = replace(moment, step=step, camera=self._since_detected)
        self._since_detected = CameraMotion()
        found = self._detect(frame, STILL_PIXELS if moment.leap else VIDEO_PIXELS)
        lines, names = self._reader.survey(found, change.blobs, moment) if moment.leap else ([], {})
        found += [seen for seen in names if seen not in found]
        guides = {} if moment.leap else self._reader.guides(time)
        for track, velocity in guides.items():
            track.velocity = velocity
        ended = self._tracks.update(found, change.blobs, moment, names, guides)
        while self._tracks.inherited:
            earlier, heir = self._tracks.inherited.pop(0)
            for line in self._reader.lines:
                line.pass_on(earlier, heir)
        inspect(self._tracks.present, moment)
        self._reader.read(moment, self._tracks.present, lines)
        return self._conclude(ended, time)

    def idle(self) -> list[Pass]:
        """No still has come for a while: say what is known so far."""
        said, self._idled = self._idled == self._time, self._time
        return [] if said else self._conclude([], self._time, idle=True)

    def flush(self) -> list[Pass]:
        """End all that is under way."""
        return self._conclude(self._tracks.end(), math.inf)

    def _motion(self, thumbnail: Pixels, time: float) -> tuple[CameraMotion, Change]:
        """The camera's motion is taken out of all that is being followed."""
        tracks, camera = self._tracks.present, CameraMotion()
        if self._gate.stirs(thumbnail):
            step = min(time - self._time, FOLLOW)
            occupied = [
                boxes.padded(track.expected(min(time, track.placed + FOLLOW)), reach)
                for track in tracks
                if track.sort.is_known or (track.leg.steps and not track.standing)
                for reach in [abs(track.velocity) * step]
            ]
            camera = self._registration.motion(thumbnail, time, occupied)
        change = self._gate.change(thumbnail, time, camera)
        camera = camera.rescaled(complex(*self.area.box[:2]), self.area.step)
        if not camera.still:
            for track in tracks:
                track.follow(camera)
            for line in self._reader.lines:
                line.follow(camera)
        self._since_detected = self._since_detected.then(camera)
        return camera, change

    def _detect(self, frame: Frame, pixels: int) -> list[Detection]:
        area = self.area
        size = input_size(area.extent[0], area.extent[1], pixels)
        scale = size / area.extent
        scale *= min(MAX_SCALED / (scale * frame.size).prod(), 1) ** 0.5
        left, top, right, bottom = (area.box * [*scale, *scale]).round().astype(int).tolist()
        whole = frame.rgb(*(scale * frame.size).round().astype(int).clip(1).tolist())
        found = self._detector.detect(whole[top:bottom, left:right], size, area.box).detections
        return [seen for seen in found if area.holds(middle(seen.box))]

    def _conclude(self, ended: Sequence[Track], time: float, idle: bool = False) -> list[Pass]:
        owned: defaultdict[Track | None, list[LineTrack]] = defaultdict(list)
        for line in self._reader.lines:
            owned[line.owner].append(line)
        passes = [found for track in ended for found in self._judge.ended(track, owned[track])]
        for track in self._tracks.present:
            passes += self._judge.ongoing(track, owned[track], idle)
        over = [line for track in ended for line in owned[track]]
        # A stray line waits for the tracks that it was near, of which it may yet be a copy.
        stray = [
            line
            for line in owned[None]
            if time - line.leg.last_seen > (2 * FOLLOW if line.has_moved else FORGET_LINE)
            if not any(t in self._tracks.present and not t.standing for t in line.company)
        ]
        stray += [
            line for line in over if (t := line.owner) and not (t.has_moved or t.sort.is_vehicle)
        ]
        passes += self._judge.stray(stray)
        self._reader.lines = [ln for ln in self._reader.lines if ln not in over + stray]
        for line in self._reader.lines:
            for track in ended:
                line.company.pop(track, None)
        return sorted(passes, key=lambda found: (found.parked, found.start.first_seen))
