"""Aircraft and vehicles cut out of real photos, and real backgrounds with no aircraft in them."""

import pickle
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from marksight.evaluation.labels import load_labels
from marksight.geometry import quads
from marksight.io import pictures
from marksight.kinds import kind_named
from marksight.models.folder import SHIPPED, Model
from marksight.training.locating import MarkFinder
from marksight.training.objects.labels import load_rows

SPLITS = {"fit": "train", "measure": "test"}
SURE = 0.85  # the teacher's score, from which a box is cut out
MIN_WIDTH, MAX_WIDTH = 220, 1700  # pixels of a cut-out
WORK_WIDTH = 288  # pixels at which GrabCut runs
MARGIN = 0.08  # of a box's width, from which GrabCut learns the background
# A cut-out is dropped unless it fills this share of its box, and spans this much of each side.
FILL = {"aircraft": (0.17, 0.55), "vehicle": (0.45, 0.95)}
SPAN = (0.85, 0.65)
# An aircraft that touches more of its box's outline has kept some background. Those with a large
# mark are scarce, and are allowed the second share.
MAX_RIM = (0.1, 0.24)
MAX_FLAT = (0.32, 0.52)  # of a cut-out's top, and of a side, that may be one straight edge
OVERLAP = 0.25  # of an aircraft's width and height; another that covers more is cut out with it
SIDE_ON = 2.5  # width over height; with no mark to start from, GrabCut fails on other shapes
MIN_ASPECT = 1.5  # of an aircraft's width to its height; less is a tail or a close-up
MIN_CONTRAST = 25  # grey levels; a vehicle with less is a shadow or a blur
LARGE_MARK = 14  # pixels
LONG = 0.7  # of a photo's height: a box that is lower may reach the photo's sides
MAX_BAND = 0.42  # of a background's height, that may be taken out with its aircraft
# For measuring only: the real cameras' views where no aircraft is, and their vehicles.
FOOTAGE_VIEWS = {
    "apron-day/20231108_090238.jpg": (0.22, 0.22, 1.0, 1.0),
    "gate-head-on/20240101_120000.jpg": (0.0, 0.22, 0.78, 1.0),
    "apron-night/20231122_183555.jpg": (0.15, 0.3, 0.85, 1.0),
}
FOOTAGE_VEHICLES = {
    "apron-day/20231108_084027.jpg": (0.37, 0.56, 0.69, 0.672),
    "apron-night/20231122_184024.jpg": (0.365, 0.555, 0.69, 0.705),
}


@dataclass(frozen=True)
class Cutout:
    """`pixels` is (height, width, 4) RGBA. `quad` holds the mark `text`; `others` are marks that
    the photo shows too, so that reading them is no error."""

    name: str
    pixels: np.ndarray
    text: str | None = None
    quad: np.ndarray | None = None
    others: tuple[str, ...] = ()

    @property
    def width(self) -> int:
        return self.pixels.shape[1]

    @property
    def height(self) -> int:
        return self.pixels.shape[0]

    @property
    def mark_height(self) -> float:
        return 0.0 if self.quad is None else float(quads.extent(self.quad)[1])

    @property
    def paint(self) -> np.ndarray:
        """The grey level of each opaque pixel."""
        return self.pixels[self.pixels[..., 3] > 128, :3].mean(axis=1)

    def repainted(self, text: str | None, quad: np.ndarray | None = None) -> Cutout:
        """With its mark, or else what is in `quad`, painted over, and `text` in its place."""
        quad = self.quad if quad is None else quad
        pixels = self.pixels.copy()
        area = _filled(quad, pixels.shape[:2], 0.25 * quads.extent(quad)[1])
        paint = np.median(pixels[area > 0, :3], axis=0)
        cover = cv2.GaussianBlur(area, (0, 0), 1.5)[..., None] / 255
        pixels[..., :3] = pixels[..., :3] * (1 - cover) + paint * cover
        if text:
            ink = cv2.GaussianBlur(_lettering(text, quad, pixels.shape[1::-1]), (0, 0), 0.6)
            cover, colour = ink[..., None] / 255, 25 if paint.mean() > 110 else 235
            pixels[..., :3] = pixels[..., :3] * (1 - cover) + colour * cover
        others = (*self.others, *filter(None, [self.text]))
        return replace(self, pixels=pixels, text=text, quad=quad if text else None, others=others)


def _filled(quad: np.ndarray, shape: tuple[int, int], margin: float) -> np.ndarray:
    area, corners = np.zeros(shape, np.uint8), quad.round().astype(np.int32)
    cv2.fillConvexPoly(area, corners, 255)
    return cv2.polylines(area, [corners], True, 255, max(round(2 * margin), 1))


def _lettering(text: str, quad: np.ndarray, size: tuple[int, int]) -> np.ndarray:
    ink, font = Image.new("L", (60 * len(text), 90)), ImageFont.load_default(60)
    ImageDraw.Draw(ink).text((4, 4), text, 255, font, stroke_width=1.5)
    length, height = (round(side) for side in quads.extent(quad))
    ink = ink.crop(ink.getbbox()).resize((length, height), Image.Resampling.LANCZOS)
    corners = np.float32(quads.rectangle(0, 0, length, height))
    matrix = cv2.getPerspectiveTransform(corners, np.float32(quad))
    return cv2.warpPerspective(np.asarray(ink), matrix, size)


class Stock:
    """What the scenes of one set are made of. The two sets share no photo. `boxes` is the
    teacher's table for the photos."""

    def __init__(self, name: str, data: Path, footage: Path, boxes: Path, cache: Path) -> None:
        self.name, self.data, self._footage, self._cache = name, data, footage, cache
        self._rows = {file.parts[-2:]: rows for file, rows in load_rows(boxes).items()}
        labels, split = data / "aircraft" / "labels.csv", f"split={SPLITS[name]}"
        self._examples = load_labels(labels, kind_named("aircraft"), [split])

    @cached_property
    def aircraft(self) -> list[Cutout]:
        return list(filter(self._is_one_aircraft, self._kept("aircraft", self._aircraft())))

    @cached_property
    def vehicles(self) -> list[Cutout]:
        return self._kept("vehicles", self._vehicles())

    @cached_property
    def backgrounds(self) -> list[np.ndarray]:
        """RGB. The rows that hold aircraft are taken out; the seam looks like a horizon."""
        found = []
        for file in self._own("backgrounds/airports"):
            rows = np.array([box[1::2] for box in self._found(file, "aircraft", 0)])
            if len(rows) and np.ptp(rows) < MAX_BAND and rows.max() < 0.8:
                photo = np.asarray(pictures.load(file, "RGB"))
                top, bottom = ((rows.min() - 0.03, rows.max() + 0.03) * np.array(len(photo))).clip(
                    0
                )
                found.append(np.vstack([photo[: int(top)], photo[int(bottom) :]]))
        for name, box in FOOTAGE_VIEWS.items() if self.name == "measure" else ():
            still = pictures.load(self._footage / name, "RGB")
            found += [np.asarray(still.crop(np.multiply(box, still.size * 2).tolist()))] * 2
        return found

    def _is_one_aircraft(self, cutout: Cutout) -> bool:
        opaque, inset = cutout.pixels[..., 3] > 128, cutout.width // 80
        flat = opaque[inset].mean(), opaque[:, [inset, -inset]].mean(axis=0).max()
        file = self.data / "aircraft" / f"{cutout.name}.jpg"
        own, *others = self._found(file, "aircraft", SURE)
        crowded = any(
            (
                np.minimum(own, box)[2:] - np.maximum(own, box)[:2] > OVERLAP * (own[2:] - own[:2])
            ).all()
            for box in others
        )
        side_on = cutout.text or cutout.width > SIDE_ON * cutout.height
        return bool(side_on and np.less(flat, MAX_FLAT).all() and not crowded)

    def _own(self, folder: str) -> list[Path]:
        """Every other pair of a folder's photos, as neighbours may show the same scene."""
        files = sorted((self.data / folder).glob("*.jpg"))
        return [file for n, file in enumerate(files) if n // 2 % 2 == (self.name == "measure")]

    def _kept(self, name: str, cutouts: Iterator[Cutout]) -> list[Cutout]:
        if not (file := self._cache / f"{name}.pickle").exists():
            file.write_bytes(pickle.dumps(list(cutouts)))
        return pickle.loads(file.read_bytes())

    def _found(self, file: Path, name: str, least: float) -> list[np.ndarray]:
        """Widest first."""
        rows = self._rows.get(file.parts[-2:], ())
        found = [row.box for row in rows if row.name == name and row.score >= least]
        return sorted(found, key=lambda box: box[0] - box[2])

    def _whole(self, file: Path, name: str) -> np.ndarray | None:
        """The widest box, unless the photo's edge cuts more than the tips off a long thing."""
        for box in self._found(file, name, SURE)[:1]:
            inside = (box > 0.004) & (box < 0.996)
            if inside.all() or (inside[1::2].all() and box[3] - box[1] < LONG):
                return box
        return None

    def _aircraft(self) -> Iterator[Cutout]:
        finder = MarkFinder(Model.load(SHIPPED / "aircraft"))
        for example in self._examples:
            if (box := self._whole(example.file, "aircraft")) is None:
                continue
            if not (part := _part(example.file, box)):
                continue
            photo, inner = part
            marks = finder.find(photo.convert("L"), example.texts) if example.texts else []
            text, quad = max(marks, key=lambda m: quads.extent(m[1])[1], default=(None, None))
            if example.texts and not text:
                continue  # without the mark's place, GrabCut may cut it off
            others = tuple(sorted(example.present - {text}))
            if cutout := _cut(example.file.stem, photo, inner, "aircraft", quad):
                yield replace(cutout, text=text, others=others)

    def _vehicles(self) -> Iterator[Cutout]:
        files = [example.file for example in self._examples]
        files += self._own("backgrounds/airports")
        if self.name == "fit":  # the training split has few vehicles
            files += self._own("farsi/plate-scenes")[:40]
        boxes = {file: self._whole(file, "vehicle") for file in files}
        if self.name == "measure":
            boxes |= {self._footage / n: np.array(box) for n, box in FOOTAGE_VEHICLES.items()}
        for file, box in boxes.items():
            part = None if box is None else _part(file, box)
            cutout = part and _cut(f"{file.parent.name}-{file.stem}", *part, "vehicle")
            if cutout and cutout.paint.std() > MIN_CONTRAST:
                yield cutout


def _part(file: Path, box: np.ndarray) -> tuple[Image.Image, np.ndarray] | None:
    """The box with a margin, and the box's place in that, in pixels."""
    photo = pictures.load(file, "RGB")
    box = box.clip(0, 1) * (photo.size * 2)
    if (width := box[2] - box[0]) < MIN_WIDTH:
        return None
    outer = (box + MARGIN * width * np.array([-1, -1, 1, 1])).clip(0, photo.size * 2).astype(int)
    scale = min(MAX_WIDTH / width, 1)
    return pictures.scaled(photo.crop(outer.tolist()), scale), (box - np.tile(outer[:2], 2)) * scale


def _cut(
    name: str, photo: Image.Image, box: np.ndarray, kind: str, quad: np.ndarray | None = None
) -> Cutout | None:
    scale = WORK_WIDTH / photo.width
    small = np.asarray(pictures.scaled(photo, scale))
    left, top, right, bottom = (box * scale).round().astype(int)
    labels = np.full(small.shape[:2], cv2.GC_BGD, np.uint8)
    labels[top:bottom, left:right] = cv2.GC_PR_FGD
    if quad is not None:
        margin = 0.3 * quads.extent(quad)[1] * scale
        labels[_filled(quad * scale, labels.shape, margin) > 0] = cv2.GC_FGD
    if kind == "vehicle":  # its middle is surely its own
        across, down = (right - left) // 5, (bottom - top) * 2 // 5
        labels[top + down : bottom - down, left + across : right - across] = cv2.GC_FGD
    if not (labels == cv2.GC_BGD).any():
        return None
    cv2.setRNGSeed(0)
    cv2.grabCut(small, labels, None, None, None, 3, cv2.GC_INIT_WITH_MASK)
    mask = cv2.morphologyEx(labels & 1, cv2.MORPH_CLOSE, np.ones((3, 3), np.uint8))
    outlines, _ = cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    if not outlines:
        return None
    outline = max(outlines, key=cv2.contourArea)
    mask = cv2.drawContours(np.zeros_like(mask), [outline], 0, 255, cv2.FILLED)
    x, y, width, height = cv2.boundingRect(outline)
    inside = mask[top:bottom, left:right] > 0
    rim = np.r_[inside[0], inside[-1], inside[:, 0], inside[:, -1]].mean()
    large = quad is not None and bool(quads.extent(quad)[1] >= LARGE_MARK)
    if (
        not FILL[kind][0] < inside.mean() < FILL[kind][1]
        or (np.divide((width, height), inside.shape[::-1]) < SPAN).any()
        or (kind == "aircraft" and (rim > MAX_RIM[large] or width < MIN_ASPECT * height))
        or (quad is not None and not mask[*(quad.mean(axis=0) * scale).astype(int)[::-1]])
    ):
        return None
    alpha = cv2.resize(cv2.GaussianBlur(mask, (0, 0), 0.8), photo.size).astype(np.float32)
    alpha = ((alpha - 128) * 2.5 + 128).clip(0, 255).astype(np.uint8)
    x, y, width, height = (round(value / scale) for value in (x, y, width, height))
    pixels = np.dstack([photo, alpha])[y : y + height, x : x + width].copy()
    return Cutout(name, pixels, quad=None if quad is None else quad - (x, y))
