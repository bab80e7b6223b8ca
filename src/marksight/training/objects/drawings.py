"""Drawn aircraft, vehicles and signs, as RGBA sprites.

Aircraft appear as drawings in diagrams and simulators. All three are lettered alike, so that the
detector does not take lettering itself for a sign of an aircraft.
"""

import string
from collections.abc import Sequence

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from marksight.geometry.pyramid import Pixels
from marksight.training.objects.photos import trimmed

UNIT = 2.4  # pixels; the drawings are 100 units long
ORIGIN = (8, 45)  # units from the sheet's corner to the nose
SHEET = (290, 200)  # pixels

Colour = tuple[int, ...]
Shape = Sequence[tuple[float, float]]


class _Sheet:
    """Draws in units, with the front at (0, 0) and y downward."""

    def __init__(self, rng: np.random.Generator) -> None:
        self._rng, self._image = rng, Image.new("RGBA", SHEET)
        self._pen, self._mirrored = ImageDraw.Draw(self._image), rng.random() < 0.5

    def colour(self, least: int = 0, most: int = 256) -> Colour:
        grey = self._rng.integers(least, most)
        tint = self._rng.normal(0, self._rng.choice([0, 8, 50]), 3)
        return tuple((grey + tint).clip(0, 255).astype(int).tolist())

    def _placed(self, shape: Shape) -> list[tuple[float, float]]:
        return [
            (UNIT * (ORIGIN[0] + (100 - x if self._mirrored else x)), UNIT * (ORIGIN[1] + y))
            for x, y in shape
        ]

    def polygon(self, shape: Shape, colour: Colour) -> None:
        self._pen.polygon(self._placed(shape), colour)

    def box(self, corners: Shape, colour: Colour, radius: float = 0) -> None:
        ends = np.sort(self._placed(corners), axis=0).round()
        self._pen.rounded_rectangle(ends.ravel().tolist(), round(radius * UNIT), colour)

    def wheel(self, x: float, y: float, radius: float) -> None:
        self.box([(x - radius, y - radius), (x + radius, y + radius)], self.colour(0, 50), radius)

    def letter(self, x: float, y: float, height: float, ground: Colour) -> None:
        rng = self._rng
        ink = self.colour(0, 60) if np.mean(ground) > 120 else self.colour(200)
        font = ImageFont.load_default(max(1.3 * height * UNIT, 4))
        self._pen.text(
            self._placed([(x, y)])[0], _mark(rng), ink, font, "mm", stroke_width=rng.random()
        )

    def sprite(self) -> Pixels:
        return trimmed(np.asarray(self._image))


def _mark(rng: np.random.Generator) -> str:
    text = "".join(rng.choice([*string.ascii_uppercase, *string.digits], rng.integers(4, 7)))
    return str(rng.choice([f"N{text[1:]}", f"{text[0]}-{text[1:5]}", f"{text[:2]}-{text[2:]}"]))


def aircraft(rng: np.random.Generator) -> Pixels:
    """From the side: a tube, or a cabin with a tapered tail; a fin; and some further parts."""
    sheet, some = _Sheet(rng), rng.uniform
    paint, half = sheet.colour(190 if rng.random() < 0.75 else 20), some(4, 11)
    fin, tip, dark = some(76, 90), -half - some(9, 20), sheet.colour(10, 90)
    fin_paint = paint if rng.random() < 0.5 else sheet.colour()
    sheet.polygon([(fin, 0), (some(89, 95), tip), (some(97, 101), tip), (98, 0)], fin_paint)
    if rng.random() < 0.5:
        sheet.box([(0, -half), (100, half)], paint, half * some(0.5, 1))
        size, count = half * some(0.25, 0.6), rng.choice([0, 1, 2, 2, 3, 14])
        for x in (np.arange(count) * min(size * some(1.4, 2), 5) + some(4, 12)).tolist():
            sheet.box([(x, -0.7 * half), (x + min(size, 40 / count), size - 0.7 * half)], dark)
    else:
        roof, back, tail = -half - some(0, 4), some(36, 50), some(2, 5)
        top = [(0, 1), (4, -2), (13, -half / 2), (22, roof), (back, roof), (back + 9, -0.7 * half)]
        sheet.polygon([*top, (100, -tail), (100, tail), (55, half), (14, half), (3, 5)], paint)
        sheet.polygon([(16, -2.5), (23, roof + 1), (back - 2, roof + 1), (back + 3, -2.5)], dark)
        sheet.box([(-1.5, -some(8, 13)), (0, some(8, 13))], dark)
    if rng.random() < 0.6:
        root, chord, sweep, reach = some(20, 42), some(12, 24), some(5, 18), half + some(3, 14)
        wing = [(root, 3), (root + chord, 3), (root + chord + sweep, reach)]
        sheet.polygon([*wing, (root + chord / 2 + sweep, reach)], sheet.colour(100, 220))
    if rng.random() < 0.5:
        sheet.polygon([(85, -1), (97, -1), (102, 3), (92, 3)], sheet.colour(100, 220))
    for x in (some(12, 26), some(38, 58))[: rng.integers(3)]:
        sheet.wheel(x, half + some(1, 4), some(2, 4.5))
    if rng.random() < 0.8:
        sheet.letter(some(55, 72), 0.5, half * some(0.4, 0.85), paint)
    return sheet.sprite()


def vehicle(rng: np.random.Generator) -> Pixels:
    """A lorry or a tanker with its cab, or a bus."""
    sheet, some = _Sheet(rng), rng.uniform
    paint, height, cab = sheet.colour(120), some(18, 38), some(16, 28) * (rng.random() < 0.75)
    sheet.box([(cab + 1, -height), (100, 0)], paint, height * rng.choice([0.02, 0.15, 0.45]))
    sheet.box([(0, -2), (100, 2)], sheet.colour(0, 90))
    roof = height * some(0.7, 1.05) if cab else height
    sheet.box([(0, -roof), (cab + 1, 0)], sheet.colour(60), 1)
    for x in [2] if cab else range(2, 90, 14):
        sheet.box([(x, -0.9 * roof), (x + 11, -0.6 * roof)], sheet.colour(10, 90))
    radius = some(4, 7)
    for axle in (some(10, 18), 86, 72)[: rng.integers(2, 4)]:
        sheet.wheel(axle, 3, radius)
    if rng.random() < 0.8:
        sheet.letter(some(52, 68), -0.4 * height, some(5, 10), paint)
    return sheet.sprite()


def tanker(chassis: Pixels, rng: np.random.Generator) -> Pixels:
    """A shaded tank on a real vehicle's RGBA sprite. Tankers are rare in photos, and are the
    vehicles that look most like a fuselage."""
    some, (width, height) = rng.uniform, (260, int(260 / rng.uniform(3, 6)))
    sprite, front, top = Image.new("RGBA", (width, height)), some(0.15, 0.35), some(0.5, 0.8)
    real = Image.fromarray(chassis)
    sprite.paste(real.resize((width, height // 2)), (0, height // 2))
    cab = real.resize((int(front * width) + 6, int(height * some(0.75, 1))))
    sprite.alpha_composite(cab, (0, height - cab.height))
    size = int((1 - front) * width), int(top * height)
    light = 1 - some(0.05, 0.5) * np.linspace(-some(0, 0.7), 1, size[1]) ** 2
    paint = some(190, 255) + rng.normal(0, rng.choice([3, 3, 50]), 3)
    values = light[:, None, None] * paint + rng.normal(0, 3, (1, size[0], 1))
    tank, mask = Image.fromarray(values.clip(0, 255).astype(np.uint8)), Image.new("L", size)
    for _ in range(rng.integers(5)):  # stripes, hatches and ladders
        corner, sides = some(0, 0.8, 2) * size, size * some(0.02, 0.15, 2)
        sides[rng.integers(2)] *= some(1, 8)
        colour = tuple(rng.integers(256, size=3).tolist())
        ImageDraw.Draw(tank).rectangle([*corner, *(corner + sides)], colour)
    if rng.random() < 0.6:
        font, ink = ImageFont.load_default(size[1] * some(0.3, 0.8)), int(rng.integers(90))
        middle = size[0] * some(0.35, 0.65), size[1] / 2
        ImageDraw.Draw(tank).text(middle, _mark(rng), (ink,) * 3, font, "mm", stroke_width=0.5)
    ImageDraw.Draw(mask).rounded_rectangle((0, 0, *size), int(size[1] * some(0.1, 0.5)), 255)
    sprite.paste(tank, (width - size[0], 0), mask)
    return trimmed(np.asarray(sprite))


def sign(rng: np.random.Generator) -> Pixels:
    """Lettering on a board, which may stand on posts, or bare as a caption is."""
    sheet, some = _Sheet(rng), rng.uniform
    paint, height, width = sheet.colour(), some(10, 30), some(36, 50)
    if rng.random() < 0.7:
        for x in (50 - width / 2, 50 + width / 2)[: rng.choice([0, 2])]:
            sheet.box([(x - 1, 0), (x + 1, 35)], sheet.colour())
        sheet.box([(50 - width, -height), (50 + width, height)], paint, some(0, 4))
    sheet.letter(50, 0, some(9, 15), paint)
    return sheet.sprite()


def marked_out(ground: Pixels, rng: np.random.Generator) -> Pixels:
    """(height, width, 3) ground with slabs, shadows and painted lines, in perspective."""
    image = Image.fromarray(ground).resize((2 * ground.shape[1], 2 * ground.shape[0]))
    pen, size = ImageDraw.Draw(image, "RGBA"), np.array(image.size)
    vanishing, bend = size * (rng.uniform(0.1, 0.9), -rng.uniform(0.1, 0.8)), rng.normal(0, 0.3)
    paints = [(240, 240, 235), (235, 195, 40), (215, 60, 70), (30, 30, 30)]

    def placed(points: np.ndarray) -> list[float]:
        """From (n, 2) places across and away, from -1 to 1 and from 0 to 1."""
        across, away = points.T
        near = np.stack([size[0] * (0.5 + across), size[1] * (1.1 + bend * across**2)], axis=1)
        return (vanishing + (near - vanishing) / (1 + 5 * away[:, None])).ravel().tolist()

    for _ in range(rng.integers(14)):
        corner, sides = rng.uniform((-1.5, -0.05), (1.5, 0.7)), rng.uniform(0.02, (0.8, 0.5))
        slab = corner + sides * np.array([[0, 0], [1, 0], [1, 1], [0, 1]])
        pen.polygon(placed(slab), (*[int(rng.integers(256))] * 3, int(rng.integers(30, 150))))
    for _ in range(rng.integers(2, 16)):
        start, way = rng.uniform((-1.2, 0), (1.2, 0.5)), [(3, 0), (0, 1), (1, 0.3)][rng.integers(3)]
        line = start + np.linspace(-1, 1, 16)[:, None] * way * rng.uniform(0.1, 1)
        paint = (*paints[rng.integers(len(paints))], int(rng.integers(90, 256)))
        pen.line(placed(line.clip((-4, -0.1))), paint, int(rng.integers(1, 4)))
    return np.asarray(image.reduce(2))


def backdrop(width: int, height: int, rng: np.random.Generator) -> Pixels:
    """(height, width, 3): one colour, a gradient, bands or blotches."""
    grid = [(1, 1), (2, 1), (3, 1), (6, 10), (18, 32)][rng.integers(5)]
    greys = rng.uniform(50, 200) + rng.uniform(-55, 55, (*grid, 1)) + rng.normal(0, 15, 3)
    method = int(rng.choice([Image.Resampling.NEAREST, Image.Resampling.BILINEAR]))
    coarse = Image.fromarray(greys.clip(0, 255).astype(np.uint8))
    return np.array(coarse.resize((width, height), method))
