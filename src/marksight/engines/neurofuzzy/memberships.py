"""The fuzzy sets of orientation, curvature, weight and place."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from marksight.engines.neurofuzzy.segments import Vectors

Degrees = NDArray[np.float64]

DIRECTIONS = ("right", "up", "left", "down")
SLOPES = ("horizontal", "rising", "vertical", "falling")  # rising is the paper's positive slope
ROWS, COLUMNS = ("top", "middle", "bottom"), ("left", "centre", "right")

ARC_SETS = (15, 75)  # degrees from a direction: wholly in its set (the paper's), and wholly out
LINE_SETS = (10, 35)  # the same for a slope; neighbours share at 22.5
CURVED = (0.035, 0.085)  # curvature: wholly a line, and wholly an arc
WEIGHTY = (0.1, 0.25)  # a segment's length against the glyph's size: negligible, and whole
OUTER = (0.25, 0.45)  # across a glyph: wholly at its edge, and not at all
INNER = (0.12, 0.32)  # from a glyph's centre: wholly in the middle, and not at all
ZONES = 4  # each way; the perceptron's places are finer than those that rules can name
STEPS = 48  # of a place across a glyph, in the tables


def ramp(values: ArrayLike, zero: float, one: float) -> Degrees:
    return np.minimum(np.maximum((np.asarray(values) - zero) / (one - zero), 0.0), 1.0)


def _orientations(period: int, whole: float, none: float) -> Degrees:
    """(360, 4): by whole degree, the membership of four sets spread evenly over a period."""
    away = np.arange(360)[:, None] - np.arange(4) * period / 4
    return ramp(np.abs((away + period / 2) % period - period / 2), none, whole)


_DIRECTIONS, _SLOPES = _orientations(360, *ARC_SETS), _orientations(180, *LINE_SETS)


def _degrees(vectors: Vectors) -> NDArray[np.intp]:
    return np.rint(np.angle(vectors, deg=True)).astype(np.intp)


def directions(vectors: Vectors) -> Degrees:
    """(n, DIRECTIONS)."""
    return _DIRECTIONS[_degrees(vectors)]


def slopes(vectors: Vectors) -> Degrees:
    """(n, SLOPES)."""
    return _SLOPES[_degrees(vectors)]


_ACROSS = np.linspace(0, 1, STEPS + 1)
# (STEPS + 1, 4): anywhere, then the three ROWS or COLUMNS.
NAMED_PLACES = np.column_stack([
    np.ones(STEPS + 1),
    ramp(_ACROSS, *OUTER[::-1]),
    ramp(np.abs(_ACROSS - 0.5), *INNER[::-1]),
    ramp(1 - _ACROSS, *OUTER[::-1]),
])  # fmt: skip
# (STEPS + 1, ZONES): triangles that sum to 1.
ZONE_PLACES = ramp(
    np.abs((_ACROSS * ZONES - 0.5).clip(0, ZONES - 1)[:, None] - np.arange(ZONES)), 1, 0
)
