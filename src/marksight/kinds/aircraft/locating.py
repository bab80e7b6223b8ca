"""Search a photo by its aircraft, and doubt a registration by its surroundings."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import groupby

import numpy as np
from PIL import Image

from marksight.detection.classifier import Classifier
from marksight.detection.locating import MarksOf, Scene
from marksight.detection.objects import ObjectDetector
from marksight.geometry import boxes, quads
from marksight.geometry.pyramid import Pyramid
from marksight.geometry.quads import Points
from marksight.kinds.aircraft.on_aircraft import ON_AIRCRAFT, scores
from marksight.kinds.aircraft.photo import Photo
from marksight.kinds.scene.locating import SceneLocator
from marksight.results import Mark, Reason

# One N-number in fifty is short and has no letter. Roads, map references and the beginnings of
# longer marks look the same, so such a mark must stand clear of everything else.
BARE_NUMBER = re.compile("N[0-9]{1,4}")
HEIGHT = 16  # pixels of the text in the strip that is measured
WORD_GAP = 0.45  # text heights without ink
FAINT_INK = 0.35  # of the usual ink's contrast
OTHER_GROUND = 0.3  # of the ink's contrast, by which the ground past the end may differ
BESIDE = (0.3, 4.3)  # text heights from each end, between which other writing is looked for
MIN_WRITING = 2  # symbols
MAX_ENLARGED_WIDTH = 1500  # pixels; even an airliner's mark is not tiny on a wider aircraft


class AircraftLocator(SceneLocator):
    @cached_property
    def objects(self) -> ObjectDetector:
        return ObjectDetector.of(self.model)

    @cached_property
    def classifier(self) -> Classifier:
        return Classifier.of(self.model)

    def scene(self, grey: Image.Image, crop: bool, marks_of: MarksOf) -> Scene:
        if crop:
            return super().scene(grey, crop, marks_of)
        return Photo(Pyramid(grey), upright=False, detector=self.objects)

    def _as_it_stands(self, scene: Scene) -> Iterator[list[Points]]:
        if not isinstance(scene, Photo):
            yield from super()._as_it_stands(scene)
            return
        yield from self.detector.stages(scene.picture, self.thorough, scene.likely_part)
        for box in scene.aircraft:
            if boxes.sides(box)[0] < MAX_ENLARGED_WIDTH:
                scene.enlarged.append(box)
                yield self.detector.inside(scene.picture, box)

    def elsewhere(self, scene: Scene, marks: Sequence[Mark]) -> list[Points]:
        """On each aircraft that has no accepted mark yet."""
        if not isinstance(scene, Photo):
            return []
        named = [np.array(mark.quad) for mark in marks if mark.status == "accepted"]
        found = [
            quad
            for box in scene.without(named)
            if not any(box is done for done in scene.enlarged)
            for quad in self.detector.inside(scene.picture, box)
            if not any(quads.covers(line, quad) for line in named)
        ]
        return self._for_engine(scene, found)

    def doubt(self, scene: Scene, quad: Points, text: str) -> Reason | None:
        doubt = super().doubt(scene, quad, text)
        if not doubt and BARE_NUMBER.fullmatch(text):
            doubt = self._crowding(scene.picture, quad)
        if doubt or scene.crop is not None:
            return doubt
        whole = scene.objects if isinstance(scene, Photo) else None
        views = scores(self.objects, scene.picture, quad, whole)
        return None if any(score >= ON_AIRCRAFT for score in views) else Reason.NO_AIRCRAFT

    def _crowding(self, picture: Pyramid, quad: Points) -> Reason | None:
        spaced, covered = _measure(picture, quad)
        if spaced or self._has_writing_beside(picture, quad):
            return Reason.IN_TEXT
        return Reason.PARTLY_HIDDEN if covered else None

    def _has_writing_beside(self, picture: Pyramid, quad: Points) -> bool:
        length, height = quads.extent(quad)
        near, far = (side * height / length for side in BESIDE)
        sides = quads.rectangle(-far, 0, -near, 1), quads.rectangle(1 + near, 0, 1 + far, 1)
        crops = self.recognizer.read_crops(picture, [quads.place(quad, side) for side in sides])
        return any(len(crop.lattice.likeliest_path) >= MIN_WRITING for crop in crops)


def _measure(picture: Pyramid, quad: Points) -> tuple[bool, bool]:
    """Whether a space parts the line's digits, and whether other paint follows its end."""
    length, height = quads.extent(quad)
    end, half = max(round(HEIGHT * length / height), HEIGHT), HEIGHT // 2
    window = quads.place(quads.lengthened(quad, 0, 1), quads.rectangle(0, -0.5, 1, 1.5))
    strip = picture.strip(window, end + HEIGHT, 2 * HEIGHT).astype(float)
    ground = np.median(np.concatenate([strip[3 : half - 2, :end], strip[-half + 2 : -3, :end]]))
    offsets = strip[half + 1 : -half - 1] - ground  # (the text's rows, columns)
    ink = abs(offsets[:, :end]).max(axis=0)
    contrast = np.percentile(ink, 80)
    after_prefix = ink[HEIGHT + half // 2 : -3] < FAINT_INK * contrast
    gaps = [len(list(run)) for blank, run in groupby(after_prefix) if blank]
    beyond = abs(np.median(offsets[:, end + 3 : end + half + 2]))
    return max(gaps, default=0) > WORD_GAP * HEIGHT, bool(beyond > OTHER_GROUND * contrast)
