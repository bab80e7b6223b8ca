"""Fit the resolver's calibration on pictures that the networks never saw."""

import math
from collections.abc import Iterator, Sequence
from itertools import product

import numpy as np
from PIL import Image

from marksight import pictures
from marksight.labels import Example
from marksight.reader import Reader
from marksight.resolve.calibration import Calibration, Evidence

# Few pictures are misread as they are, so each is also read smaller, where more are.
SCALES = (1.0, 0.8, 0.65, 0.5, 0.4)
POWERS = np.geomspace(0.5, 2.5, 29)
NONE_ODDS = np.geomspace(0.03, 30, 37)
CAUTION = 3.0  # the pull, in nats, toward leaving the weights as they are

Case = tuple[Evidence, frozenset[str]]  # a sighting, and the marks that are truly in its picture


def calibrate(reader: Reader, examples: Sequence[Example]) -> Calibration:
    return best_calibration([case for example in examples for case in _cases(reader, example)])


def best_calibration(cases: Sequence[Case]) -> Calibration:
    """The calibration under which the truth about each sighting's best mark is likeliest."""

    def cost(calibration: Calibration) -> float:
        total = CAUTION * (
            math.log(calibration.power) ** 2 + math.log(calibration.none_odds) ** 2 / 4
        )
        for evidence, present in cases:
            text, confidence = max(
                calibration.probabilities(evidence).items(), key=lambda item: item[1]
            )
            total -= math.log(max(confidence if text in present else 1 - confidence, 1e-9))
        return total

    grid = product(POWERS.round(3).tolist(), NONE_ODDS.round(3).tolist())
    return min((Calibration(*values) for values in grid), key=cost)


def _cases(reader: Reader, example: Example) -> Iterator[Case]:
    grey = pictures.load(example.file)
    for scale in SCALES:
        width, height = (max(round(side * scale), 1) for side in grey.size)
        for sighted in reader.sweeps(grey.resize((width, height), Image.Resampling.LANCZOS)):
            for sighting, _ in sighted:
                yield reader.resolver.weigh(sighting.lattices)[0], example.present
