"""Locate marks with the detector network, at every halving of the picture."""

import heapq
import math
from collections.abc import Callable, Iterator, Sequence
from itertools import product
from typing import Any

import numpy as np
from numpy.typing import NDArray

from marksight import quads
from marksight.engines.neural import geometry
from marksight.engines.neural.geometry import CELL, VOTE_CHANNELS
from marksight.pyramid import Pyramid
from marksight.quads import Points

FIRST_SWEEP_PIXELS = 2_600_000  # larger levels wait for a later sweep
MIN_LEVEL_SIDE = 12  # pixels
TILE = (1536, 768)  # pixels (x, y) given to the network at once, which bounds its memory
TILE_MARGIN = (128, 40)  # what the network needs to see round a cell; multiples of CELL
TRIM_PIXELS = 100_000  # from larger levels, empty sky and ground are trimmed
TRIM_MARGIN = 32  # pixels kept round what is not empty
EMPTY_STEP = 6  # grey levels between neighbours, at a quarter of the size, that sky stays under
CLEAR_LOGIT = -1.2  # of a cell that may vote: a score of 0.23
FAINT_LOGIT = -3.5  # and in the last sweep, which is for tiny and dim marks
COARSE_PENALTY = 1.2  # added to that for each halving: a large mark is seldom faint
MAX_FAINT_BOXES = 10
SURE_SCORE = 0.7  # boxes this good are read however many there are, up to MAX_BOXES
MAX_DOUBTFUL_BOXES = 5
MAX_BOXES = 100  # in one sweep
MAX_CELLS = 2000  # in one level
# The full size is three quarters of the work, and shows only the tiniest marks better than half
# size does. So it is searched in windows, where half size hints at one.
HINTED_PIXELS = 150_000  # smaller pictures are searched whole
WINDOW, WINDOW_CORE = (160, 48), (40, 12)  # pixels (x, y); the core is measured from the middle
MAX_WINDOWED = 0.3  # of the picture
WINDOW_BATCH = 64
SMALL_CAP = 6.0  # pixels at half size; a box this small is a hint too

Cells = tuple[NDArray[Any], Points]  # the votes and centres of cells that see text


class Detector:
    """A network that `hints` has one more output, for marks too small to point at."""

    def __init__(
        self, network: Callable[[NDArray[Any]], NDArray[Any]], hints: bool = False
    ) -> None:
        self._network, self._hints = network, hints

    def sweeps(self, picture: Pyramid) -> Iterator[list[Points]]:
        """The clear boxes of the coarse levels, then of each finer one; last, the faint ones."""
        width, height = picture.size
        levels = levels_of(picture)
        fine = [n for n in levels if width * height >> 2 * n > FIRST_SWEEP_PIXELS]
        cells: dict[int, list[Cells]] = {}
        given: list[Points] = []
        for sweep in (levels[len(fine) :], *([n] for n in reversed(fine))):
            for n in reversed(sweep):
                hinted = self._hints and not n and 1 in cells and width * height > HINTED_PIXELS
                cells[n] = list(
                    self._closer(picture, cells[1])
                    if hinted and min(width - WINDOW[0], height - WINDOW[1]) >= 0
                    else self.cells(picture, n)
                )
            boxes = _best([_boxes(cells[n], n, CLEAR_LOGIT) for n in sweep], MAX_DOUBTFUL_BOXES)
            given += boxes
            yield boxes
        faint = [_boxes(cells[n], n, FAINT_LOGIT + n * COARSE_PENALTY) for n in levels]
        yield _best(faint, MAX_FAINT_BOXES, given)

    def cells(
        self,
        picture: Pyramid,
        level: int,
        within: list[range] | None = None,
        min_logit: float = FAINT_LOGIT,
    ) -> Iterator[Cells]:
        """Tile by tile, in the columns and rows `within`, or wherever the level is not smooth."""
        image = picture.level(level)
        across, down = map(_spans, within or _busy_ranges(picture, level), TILE, TILE_MARGIN)
        for (left, x0, x1, right), (top, y0, y1, bottom) in product(across, down):
            votes = self._network(np.asarray(image.crop((left, top, right, bottom)))[None, None])[0]
            rows, columns = np.nonzero((votes[::VOTE_CHANNELS] > min_logit).any(axis=0))
            if len(rows):
                centres = geometry.cell_centres(rows, columns) + np.array([left, top])
                own = ((centres >= (x0, y0)) & (centres < (x1, y1))).all(axis=1)
                yield votes[:, rows[own], columns[own]].T, centres[own]

    def _closer(self, picture: Pyramid, halved: list[Cells]) -> Iterator[Cells]:
        """The cells of the full size, in the windows that those of half size suggest."""
        image, corners = picture.level(0), _windows(halved, picture.size)
        for start in range(0, len(corners), WINDOW_BATCH):
            batch = corners[start : start + WINDOW_BATCH]
            crops = [image.crop((x, y, x + WINDOW[0], y + WINDOW[1])) for x, y in batch]
            votes = self._network(np.stack(crops)[:, None])
            windows, rows, columns = np.nonzero(votes[:, 0] > FAINT_LOGIT)
            yield (
                votes[windows, :, rows, columns],
                geometry.cell_centres(rows, columns) + np.array(batch)[windows],
            )


def _windows(halved: list[Cells], size: tuple[int, int]) -> list[tuple[int, int]]:
    """Their top left corners, for the strongest hints first."""
    if not halved:
        return []
    votes, centres = (np.concatenate(part) for part in zip(*halved, strict=True))
    heights = geometry.decode_corners(votes[:, 1:VOTE_CHANNELS], centres)[..., 1] @ (
        -0.5,
        -0.5,
        0.5,
        0.5,
    )
    hints = np.maximum(votes[:, VOTE_CHANNELS], np.where(heights < SMALL_CAP, votes[:, 0], -np.inf))
    places = 2 * centres[np.argsort(-hints)[: min((hints > FAINT_LOGIT).sum(), MAX_CELLS)]]
    middles: list[Points] = []
    while len(places) and len(middles) < MAX_WINDOWED * math.prod(size) / math.prod(WINDOW):
        middles.append(places[0])
        places = places[(abs(places - places[0]) > WINDOW_CORE).any(axis=1)]
    corners = np.clip(
        np.reshape(middles, (-1, 2)) - np.divide(WINDOW, 2), 0, np.subtract(size, WINDOW)
    )
    return [(x, y) for x, y in corners.astype(int).tolist()]


def levels_of(picture: Pyramid) -> list[int]:
    return [n for n in range(16) if min(picture.size) >> n >= MIN_LEVEL_SIDE]


def _busy_ranges(picture: Pyramid, level: int) -> list[range]:
    """The columns and the rows outside which a level is smooth."""
    size = picture.level(level).size
    if size[0] * size[1] < TRIM_PIXELS:
        return [range(side) for side in size]
    small = np.asarray(picture.level(level + 2)).astype(np.int16)
    busy = (
        np.maximum(abs(small[1:, 1:] - small[1:, :-1]), abs(small[1:, 1:] - small[:-1, 1:]))
        > EMPTY_STEP
    )
    ranges = []
    for axis, side in enumerate(size):
        lines = (4 * np.flatnonzero(busy.any(axis=axis)) + 4).tolist()
        start = max(lines[0] - TRIM_MARGIN, 0) // CELL[axis] * CELL[axis] if lines else 0
        ranges.append(range(start, min(lines[-1] + TRIM_MARGIN, side) if lines else 0))
    return ranges


def _spans(pixels: range, tile: int, margin: int) -> list[tuple[int, int, int, int]]:
    """Tiles along one axis: where each starts, where its own part starts and ends, and its end."""
    count = max(round(len(pixels) / tile), 1)
    step = max(-(-len(pixels) // (count * max(CELL))), 1) * max(CELL)
    return [
        (max(a - margin, pixels.start), a, a + step, min(a + step + margin, pixels.stop))
        for a in pixels[::step]
    ]


def _boxes(cells: list[Cells], level: int, min_logit: float) -> Iterator[tuple[float, Points]]:
    """Scores and boxes, best first. A free cell leads each, and those that agree with it join."""
    if not cells:
        return
    votes, centres = (np.concatenate(part) for part in zip(*cells, strict=True))
    order = np.argsort(-votes[:, 0])[: min((votes[:, 0] > min_logit).sum(), MAX_CELLS)]
    votes, centres = votes[order], centres[order]
    scores = geometry.sigmoid(votes[:, 0])
    corners = geometry.decode_corners(votes[:, 1:VOTE_CHANNELS], centres)
    middles = corners.sum(axis=1) @ (0.25, 0.25j)
    free = np.ones(len(votes), bool)
    while free.any():
        leader = free.argmax()
        length, height = quads.extent(corners[leader])
        offset = (middles - middles[leader]) / quads.direction(corners[leader])
        agreeing = (
            free & (abs(offset.real) <= 0.5 * length) & (abs(offset.imag) <= 0.7 * abs(height))
        )
        free &= ~agreeing
        quad = geometry.vote(corners[agreeing], centres[agreeing], scores[agreeing]) * 2**level
        if quads.is_legible(quad):
            yield float(scores[leader]), quad


def _best(
    levels: list[Iterator[tuple[float, Points]]], doubtful: int, given: Sequence[Points] = ()
) -> list[Points]:
    """The sure boxes, and the best others up to `doubtful` in all; none twice, nor `given`."""
    kept: list[Points] = []
    for score, quad in heapq.merge(*levels, key=lambda item: -item[0]):
        if len(kept) >= (MAX_BOXES if score > SURE_SCORE else doubtful):
            break
        if not any(quads.same_line(quad, other) for other in (*given, *kept)):
            kept.append(quad)
    return kept
