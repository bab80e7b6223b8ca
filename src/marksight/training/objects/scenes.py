"""Training pictures for the object detector: parts of photos, with further things pasted on."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import cv2
import numpy as np

from marksight.geometry import boxes
from marksight.geometry.boxes import Box
from marksight.geometry.pyramid import Pixels
from marksight.training.objects import drawings
from marksight.training.objects.photos import Photo
from marksight.training.objects.targets import Batch, Label, targets_for
from marksight.training.objects.weather import weathered

BATCH_PIXELS = 660_000
SIZES = ((256, 160), (256, 160), (224, 192), (320, 160), (320, 192), (384, 224))
MIN_SHOWN = 0.4  # of a photo's object: a smaller part of its box may hold nothing of it
MIN_SHOWN_PASTED = 0.15
MAX_COVERED = 0.5  # of an object's box, by what is pasted over it
DRAWINGS = 400  # of each sort
BUSY_WEIGHT = 4.0  # of photos with both aircraft and vehicles, which are most like a camera's view

Sprite = tuple[str, Pixels]  # a label's name, and (height, width, 4) RGBA


class SceneSampler:
    def __init__(self, photos: Sequence[Photo], cut_outs: Sequence[Sprite]) -> None:
        self._photos, rng = photos, np.random.default_rng(0)
        weights = np.array([_weight(photo) for photo in photos])
        self._cumulative = weights.cumsum() / weights.sum()
        self._drawn = {
            name: [draw(rng) for _ in range(DRAWINGS)]
            for name, draw in (
                ("aircraft", drawings.aircraft),
                ("vehicle", drawings.vehicle),
                ("other", drawings.sign),
            )
        }
        self._real = {
            name: [sprite for sort, sprite in cut_outs if sort == name] or drawn
            for name, drawn in self._drawn.items()
        }
        vehicles = self._real["vehicle"]
        self._real["vehicle"] = vehicles + [drawings.tanker(each, rng) for each in vehicles]

    def batches(self, rng: np.random.Generator) -> Iterator[Batch]:
        while True:
            width, height = SIZES[rng.integers(len(SIZES))]
            scenes = [
                self.scene(width, height, rng) for _ in range(BATCH_PIXELS // width // height)
            ]
            targets, weights = zip(
                *(targets_for(scene.labels, width, height) for scene in scenes), strict=True
            )
            yield Batch(np.stack([s.pixels for s in scenes]), np.stack(targets), np.stack(weights))

    def scene(
        self, width: int, height: int, rng: np.random.Generator, drawn: bool = False
    ) -> Photo:
        choice = 0 if drawn else rng.random()
        drawn = choice < 0.05
        if drawn:
            scene = Photo(drawings.backdrop(width, height, rng), [])
        elif choice < 0.3:
            scene = self._ground(width, height, rng)
        elif choice < 0.55:
            scene = self._mosaic(width, height, rng)
        else:
            scene = self._view(width, height, rng, zoom=rng.exponential(0.4))
        empty = not any(label.name == "aircraft" for label in scene.labels)
        for _ in range(rng.poisson(1.7 if choice < 0.3 else 0.9 if empty else 0.55)):
            scene = _pasted(scene, self._sprite(drawn, rng), rng)
        if rng.random() < 0.02:
            flipped = [(height - label.box)[[3, 1]] for label in scene.labels]
            labels = [
                replace(label, box=np.array([label.box[0], top, label.box[2], bottom]))
                for label, (top, bottom) in zip(scene.labels, flipped, strict=True)
            ]
            scene = Photo(scene.pixels[::-1], labels)
        return Photo(weathered(scene.pixels, rng), scene.labels)

    def _photo(self, rng: np.random.Generator) -> Photo:
        return self._photos[int(self._cumulative.searchsorted(rng.random()))]

    def _view(self, width: int, height: int, rng: np.random.Generator, zoom: float) -> Photo:
        """The largest part of a photo that has about this shape, enlarged e**`zoom` times."""
        photo = self._photo(rng)
        shape = np.array([width * np.exp(rng.normal(0, 0.12)), height])
        sides = shape * min(photo.size / shape) / np.exp(min(zoom, 1.5))
        corner = (photo.size - sides) * rng.beta(1.3, 1.3, 2)
        return _window(photo, np.r_[corner, corner + sides], width, height, rng.random() < 0.5)

    def _ground(self, width: int, height: int, rng: np.random.Generator) -> Photo:
        """A view from above is mostly ground, so a photo's lowest part is stretched under it."""
        horizon = int(height * rng.uniform(0.15, 0.45))
        photos = [self._photo(rng) for _ in range(3)]
        photo = min(photos, key=lambda photo: _lowest(photo) / photo.size[1])
        lowest = _lowest(photo)
        top = min(max(lowest, 0.55 * photo.size[1]), 0.85 * photo.size[1])
        window = np.array([0, top, *photo.size])
        below = _window(photo, window, width, height - horizon, rng.random() < 0.5)
        pixels = drawings.marked_out(below.pixels, rng) if rng.random() < 0.7 else below.pixels
        doubted = Photo(pixels, [replace(label, sure=False) for label in below.labels])
        return _stacked([self._row(width, horizon, rng), doubted], 1)

    def _mosaic(self, width: int, height: int, rng: np.random.Generator) -> Photo:
        upper = int(height * rng.uniform(0.25, 0.75))
        return _stacked([self._row(width, part, rng) for part in (upper, height - upper)], 1)

    def _row(self, width: int, height: int, rng: np.random.Generator) -> Photo:
        count = max(round(width / height / rng.uniform(1.3, 2.6)), 1)
        cuts = (np.arange(1, count) + rng.uniform(-0.25, 0.25, count - 1)) * width / count
        widths = np.diff([0, *cuts.astype(int), width]).tolist()
        return _stacked([self._view(w, height, rng, rng.exponential(0.1)) for w in widths], 0)

    def _sprite(self, drawn: bool, rng: np.random.Generator) -> Sprite:
        name = str(
            rng.choice(["aircraft", "vehicle", "other", "scrap"], p=[0.45, 0.33, 0.13, 0.09])
        )
        sorts = self._drawn if drawn or rng.random() < 0.12 else self._real
        pool = sorts.get(name, self._real["vehicle"])
        sprite = pool[rng.integers(len(pool))]
        if name != "scrap":
            return name, sprite[:, ::-1] if sorts is self._real and rng.random() < 0.5 else sprite
        # Any other thing with a cut edge, or the edge itself would be learnt.
        scrap = self._view(sprite.shape[1], sprite.shape[0], rng, zoom=1)
        if scrap.labels:
            return "other", self._drawn["other"][rng.integers(DRAWINGS)]
        corners = rng.random((rng.integers(5, 14), 2)) * scrap.size
        mask = cv2.fillPoly(np.zeros(sprite.shape[:2], np.uint8), [corners.astype(np.int32)], 255)
        return "other", np.dstack([scrap.pixels, mask])


def _lowest(photo: Photo) -> float:
    """Where the ground is free from. A photo with nothing in it may show no ground at all."""
    return max((label.box[3] for label in photo.labels), default=0.8 * photo.size[1])


def _weight(photo: Photo) -> float:
    names = {label.name for label in photo.labels if label.sure}
    return BUSY_WEIGHT if {"aircraft", "vehicle"} <= names else 1.0


def _window(photo: Photo, window: Box, width: int, height: int, mirrored: bool) -> Photo:
    left, top, right, bottom = window.astype(int).tolist()
    part = photo.pixels[top:bottom, left:right]
    while part.shape[1] >= 2 * width and part.shape[0] >= 2 * height:
        part = np.asarray(cv2.resize(part, None, fx=0.5, fy=0.5), np.uint8)
    pixels = np.asarray(cv2.resize(part, (width, height)), np.uint8)
    scale, labels = np.tile((width, height) / boxes.sides(window), 2), []
    for label in photo.labels:
        shown = boxes.share_inside(label.box, window)
        box = boxes.shifted(boxes.intersection(label.box, window), -window[:2]) * scale
        if mirrored:
            box[[0, 2]] = width - box[[2, 0]]
        if shown > 0:
            labels.append(replace(label, box=box, sure=label.sure and bool(shown > MIN_SHOWN)))
    return Photo(pixels[:, ::-1].copy() if mirrored else pixels, labels)


def _stacked(parts: Sequence[Photo], axis: int) -> Photo:
    """Side by side along x (`axis` 0) or y (1)."""
    starts = np.cumsum([0, *(part.size[axis] for part in parts[:-1])])
    labels = [
        replace(label, box=boxes.shifted(label.box, start * np.eye(2)[axis]))
        for part, start in zip(parts, starts, strict=True)
        for label in part.labels
    ]
    return Photo(np.concatenate([part.pixels for part in parts], 1 - axis), labels)


def _pasted(scene: Photo, sprite: Sprite, rng: np.random.Generator) -> Photo:
    """At any size and place, also partly outside, unless it would hide too much of an object."""
    (name, pixels), size = sprite, np.array(scene.size)
    share = np.exp(rng.uniform(np.log(0.09), np.log(0.9 if name == "aircraft" else 0.6)))
    sides = np.array(pixels.shape[1::-1]) * share * size[0] / pixels.shape[1]
    sides = (sides * (1, np.exp(rng.normal(0, 0.15)))).clip(3).astype(int)
    small = cv2.resize(pixels, sides.tolist(), interpolation=cv2.INTER_AREA)
    angle = rng.normal(0, 4 if rng.random() < 0.8 else 15)
    placing = cv2.getRotationMatrix2D((sides / 2).tolist(), angle, 1)
    placing[:, 2] += size * (rng.uniform(-0.06, 1.06), rng.uniform(0.1, 0.9)) - sides / 2
    layer = cv2.warpAffine(small, placing, scene.size)
    x, y, width, height = cv2.boundingRect((layer[..., 3] > 100).astype(np.uint8))
    box = np.array([x, y, x + width, y + height], float)
    hides = (boxes.share_inside(label.box, box) for label in scene.labels if label.sure)
    if not width or max(hides, default=0) > MAX_COVERED:
        return scene
    layer, canvas = layer[y : y + height, x : x + width], scene.pixels.copy()
    alpha, under = layer[..., 3:] / np.float32(255), canvas[y : y + height, x : x + width]
    under[:] = under + alpha * (layer[..., :3] * np.float32(rng.uniform(0.7, 1)) - under)
    sure = bool(layer[..., 3].sum() > MIN_SHOWN_PASTED * small[..., 3].sum())
    return Photo(canvas, [*scene.labels, Label(name, box, sure, pasted=True)])
