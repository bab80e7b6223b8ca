"""Locate marks with the detector network, at every halving of the picture."""

from collections.abc import Callable, Iterator
from itertools import product
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from marksight import quads
from marksight.engines.neural import geometry
from marksight.engines.neural.geometry import CELL
from marksight.pyramid import Pyramid
from marksight.quads import Points

FIRST_SWEEP_PIXELS = 2_600_000  # larger levels wait for a later sweep
MIN_LEVEL_SIDE = 12  # pixels
TILE = (2048, 768)  # pixels (x, y) given to the network at once, which bounds its memory
TILE_MARGIN = (128, 40)  # what the network needs to see round a cell; multiples of CELL
MIN_LOGIT = -2.2  # of a cell that may vote: a score of 0.1
SURE_SCORE = 0.5  # boxes this good are read however many there are, up to MAX_BOXES
MAX_DOUBTFUL_BOXES = 8
MAX_BOXES = 100  # in one sweep
MAX_CELLS = 2000  # in one level


class Detector:
    def __init__(self, network: Callable[[NDArray[Any]], NDArray[Any]]) -> None:
        self._network = network

    def sweeps(self, picture: Pyramid) -> Iterator[list[Points]]:
        width, height = picture.size
        levels = [n for n in range(16) if min(width, height) >> n >= MIN_LEVEL_SIDE]
        fine = [n for n in levels if width * height >> 2 * n > FIRST_SWEEP_PIXELS]
        for sweep in (levels[len(fine) :], *([n] for n in reversed(fine))):
            found = [
                (score, quad * 2**n)
                for n in sweep
                for score, quad in self._detect(picture.level(n))
            ]
            yield _best(found)

    def _detect(self, level: Image.Image) -> Iterator[tuple[float, Points]]:
        votes, centres = (np.concatenate(part) for part in zip(*self._cells(level), strict=True))
        order = np.argsort(-votes[:, 0])[:MAX_CELLS]
        votes, centres = votes[order], centres[order]
        scores = geometry.sigmoid(votes[:, 0])
        corners = geometry.decode_corners(votes[:, 1:], centres)
        middles = corners.sum(axis=1) @ (0.25, 0.25j)
        free = np.ones(len(votes), bool)
        for leader in range(len(votes)):
            if not free[leader]:
                continue
            length, height = quads.extent(corners[leader])
            offset = (middles - middles[leader]) / quads.direction(corners[leader])
            agreeing = (
                free & (abs(offset.real) <= 0.5 * length) & (abs(offset.imag) <= 0.7 * abs(height))
            )
            free &= ~agreeing
            quad = geometry.vote(corners[agreeing], centres[agreeing], scores[agreeing])
            if quads.is_legible(quad):
                yield float(scores[leader]), quad

    def _cells(self, level: Image.Image) -> Iterator[tuple[NDArray[Any], Points]]:
        """The votes and centres of the cells that see text, tile by tile."""
        for (left, x0, x1, right), (top, y0, y1, bottom) in product(
            *map(_spans, level.size, TILE, TILE_MARGIN)
        ):
            whole = (right - left, bottom - top) == level.size
            pixels = np.asarray(level if whole else level.crop((left, top, right, bottom)))
            votes = self._network(pixels[None, None])[0]
            rows, columns = np.nonzero(votes[0] > MIN_LOGIT)
            centres = geometry.cell_centres(rows, columns) + (left, top)
            own = ((centres >= (x0, y0)) & (centres < (x1, y1))).all(axis=1)
            yield votes[:, rows[own], columns[own]].T, centres[own]


def _spans(size: int, tile: int, margin: int) -> list[tuple[int, int, int, int]]:
    """Tiles along one axis: where each starts, where its own part starts and ends, and its end."""
    count = max(round(size / tile), 1)
    step = -(-size // (count * max(CELL))) * max(CELL)
    return [
        (max(a - margin, 0), a, a + step, min(a + step + margin, size))
        for a in range(0, size, step)
    ]


def _best(found: list[tuple[float, Points]]) -> list[Points]:
    kept: list[Points] = []
    for score, quad in sorted(found, key=lambda item: -item[0]):
        if len(kept) >= (MAX_BOXES if score > SURE_SCORE else MAX_DOUBTFUL_BOXES):
            break
        if not any(quads.same_line(quad, other) for other in kept):
            kept.append(quad)
    return kept
