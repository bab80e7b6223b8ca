"""Glyphs brought to one size, so that a whole line is thinned and measured at once."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from marksight.engines.neurofuzzy.cleaning import Floats
from marksight.engines.neurofuzzy.cutting import Glyph
from marksight.engines.neurofuzzy.line import Line

SIZE = 28  # pixels of a glyph's longer side; the teeth of a bold 3 stay apart
CELL = SIZE + 4
LEVEL = 0.46  # of ink; a little under half, or resampling would break hairlines
REDUCED_LEVEL = 0.36  # for a glyph that is much reduced, and its hairlines with it

Masks = NDArray[np.bool_]


def draw_cells(line: Line, glyphs: Sequence[Glyph]) -> Masks:
    """(glyphs, CELL, CELL): each glyph centred, in its own proportions."""
    cells = np.empty((len(glyphs), CELL, CELL), bool)
    for cell, glyph in zip(cells, glyphs, strict=True):
        _, left, top, right, bottom = glyph.box
        window = slice(top - 1, bottom + 1), slice(left - 1, right + 1)
        labels = line.labels[window]
        own = labels == 0
        for label in glyph.labels:
            own |= labels == label
        longer = max(right - left, bottom - top)
        ink = _resampler(bottom - top, longer) @ (line.ink[window] * own)
        level = REDUCED_LEVEL if longer > 1.5 * SIZE else LEVEL
        np.greater(ink @ _resampler(right - left, longer).T, level, out=cell)
    cells[:, :: CELL - 1] = cells[:, :, :: CELL - 1] = False
    return cells


@lru_cache(1024)
def _resampler(length: int, longer: int) -> Floats:
    """(CELL, length + 2): linear interpolation that would scale `longer` pixels to SIZE."""
    step = longer / SIZE
    reach = max(step, 1)
    wanted = (np.arange(CELL) - (CELL - 1) / 2) * step + (length + 1) / 2
    weights = (1 - np.abs(np.arange(length + 2) - wanted[:, None]) / reach).clip(0)
    return (weights / np.maximum(weights.sum(axis=1, keepdims=True), reach)).astype(np.float32)
