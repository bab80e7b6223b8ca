"""Close-ups of aircraft, vehicles and other things, cut from training pictures."""

from collections.abc import Iterator

import numpy as np

from marksight.detection.classifier import SORTS
from marksight.geometry import boxes
from marksight.geometry.boxes import Box
from marksight.geometry.pyramid import Pixels
from marksight.training.objects.photos import Photo
from marksight.training.objects.scenes import SceneSampler

SCENE = (448, 288)  # pixels
MIN_WIDTH = 44  # pixels
MAX_OF_A_SORT = 2  # in one picture
PART, POST = 0.3, 0.2  # shares of the close-ups that show one end only, and with a post in front
DRAWN = 0.12  # share; ImageNet has few drawings
MAX_TOUCHED = 0.1  # of a box that shows no object, by objects


def close_ups(sampler: SceneSampler, rng: np.random.Generator) -> Iterator[tuple[Pixels, int]]:
    """(height, width, 3) pixels, and the index of their sort."""
    while True:
        scene = sampler.scene(*SCENE, rng, drawn=rng.random() < DRAWN)
        for index, sort in enumerate(SORTS):
            places = _empty_places(scene, rng) if sort == "other" else _places(scene, sort)
            wide = [box for box in places if boxes.sides(box)[0] >= MIN_WIDTH]
            for box in wide[-MAX_OF_A_SORT:]:
                yield _cut(scene, box, rng), index


def _places(scene: Photo, sort: str) -> list[Box]:
    return [label.box for label in scene.labels if label.name == sort and label.sure]


def _empty_places(scene: Photo, rng: np.random.Generator) -> list[Box]:
    width = SCENE[0] * rng.uniform(0.1, 0.6)
    sides = np.minimum((width, width / rng.uniform(1, 4)), SCENE)
    corner = (SCENE - sides) * rng.random(2)
    things = [label.box for label in scene.labels if label.name != "other"]
    return [
        box
        for box in (np.r_[corner, corner + sides], *_places(scene, "other"))
        if all(boxes.overlap(box, thing) < MAX_TOUCHED for thing in things)
    ]


def _cut(scene: Photo, box: Box, rng: np.random.Generator) -> Pixels:
    margins = rng.normal((0.03, 0.1), (0.05, 0.1), (2, 2)).clip(-0.15)
    if rng.random() < PART:
        margins[rng.integers(2), 0] = -rng.uniform(0.2, 0.5)
    loose = box + (margins * boxes.sides(box) * [[-1], [1]]).ravel()
    left, top, right, bottom = loose.round().clip(0).astype(int).tolist()
    pixels = scene.pixels[top : bottom + 1, left : right + 1].copy()
    if rng.random() < POST:
        start = rng.integers(pixels.shape[1])
        pixels[:, start : start + 1 + rng.integers(1 + pixels.shape[1] // 20)] = rng.integers(256)
    return pixels
