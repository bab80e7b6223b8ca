"""What a track is: an aircraft, a vehicle or neither, by the detector and by its close-ups."""

import heapq
import math

import numpy as np
from numpy.typing import NDArray

from marksight.detection.objects import Detection

BEST = 3  # of the detector's scores are averaged
SURE = 0.6  # the score from which the detector is sure
LIKELY = 0.5  # and from which a box counts before it has been seen to move
UNMIXED = 0.85  # the share of its scores that leaves no doubt, unless close-ups show a vehicle
CUT = 0.3  # what a close-up of a part counts for, against one of the whole
# The rest is in nats, for an aircraft against a vehicle.
DETECTOR = 0.7  # the weight of the detector's odds
CERTAIN = (0.75, 10.0)  # a score that vehicles seldom reach, and the weight of what is above it
TANKER = 1.0  # from close by, a tanker looks this much like an aircraft
VEHICLE, BEYOND_DOUBT = -1.0, 1.0
HIDDEN = 0.1  # in place of that, if the detector could not see all of its way
THING = 1.5  # by which close-ups must rule out clutter, or else rule it in


class Sorting:
    """`close_ups` is the weight of those that the classifier has judged, the last at `looked`."""

    def __init__(self) -> None:
        self._best: list[list[float]] = [[], []]  # as an aircraft, and as a vehicle
        self._totals, self._logits = np.zeros(2), np.zeros(3)
        self.close_ups, self.looked = 0.0, -math.inf
        self.was_hidden = False
        self._judge()

    def weigh(self, seen: Detection) -> None:
        scores = seen.aircraft, seen.vehicle
        self._add([[score] for score in scores], np.square(scores))

    def look(self, logits: NDArray[np.float32], whole: bool, time: float) -> None:
        weight = 1 if whole else CUT
        self._logits += weight * logits
        self.close_ups, self.looked = self.close_ups + weight, time
        self._judge()

    def inherit(self, other: Sorting) -> None:
        self._logits += other._logits
        self.close_ups += other.close_ups
        self.was_hidden |= other.was_hidden
        self._add(other._best, other._totals)

    def _add(self, best: list[list[float]], totals: NDArray[np.float64]) -> None:
        self._best = [heapq.nlargest(BEST, a + b) for a, b in zip(self._best, best, strict=True)]
        self._totals += totals
        self._judge()

    def _judge(self) -> None:
        """`detected` says that the detector has seen it, and not only the motion gate. A mark is
        accepted only on one that `is_beyond_doubt`. One that `is_known` is surely a vehicle or an
        aircraft."""
        self.detected = bool(self._totals.any())
        self.score, vehicle_score = (sum(best) / max(len(best), 1) for best in self._best)
        aircraft, vehicle, other = (self._logits / max(self.close_ups, 1)).tolist()
        odds = DETECTOR * math.log((self._totals[0] + 0.1) / (self._totals[1] + 0.1))
        odds += CERTAIN[1] * max(self.score - CERTAIN[0], 0)
        # The more it looks like neither, the less the close-ups can say which it is.
        either = 1 - 1 / (1 + math.exp(aircraft - other) + math.exp(vehicle - other))
        self.odds = odds = odds + (aircraft - vehicle - TANKER * min(self.close_ups, 1)) * either**2
        self.is_aircraft = odds > 0 and (self.score >= SURE or aircraft > other + THING)
        unmixed = self._totals[0] > UNMIXED * self._totals.sum() and vehicle < max(aircraft, other)
        self.is_beyond_doubt = self.is_aircraft and bool(
            unmixed or odds > (HIDDEN if self.was_hidden else BEYOND_DOUBT)
        )
        self.is_vehicle = odds < VEHICLE and (self.detected or vehicle > other)
        sure = vehicle_score >= SURE or vehicle > other + THING
        self.is_known = self.is_aircraft or (self.is_vehicle and sure)
        self.is_clutter = self.score < SURE and other > aircraft + THING
