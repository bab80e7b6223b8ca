"""Turn the weights of rival readings into probabilities that hold on real pictures."""

from collections.abc import Mapping
from dataclasses import dataclass


@dataclass(frozen=True)
class Evidence:
    """What one sighting says: a weight for each mark it could be, and one for none of them."""

    marks: Mapping[str, float]
    none: float


@dataclass(frozen=True)
class Calibration:
    """Temperature scaling: weights are raised to `power`, and "none" is then times `none_odds`."""

    power: float = 1.0
    none_odds: float = 1.0

    def probabilities(
        self, evidence: Evidence, odds: Mapping[str, float] | None = None
    ) -> dict[str, float]:
        """Each mark's probability. `odds` multiplies some marks' chances by outside evidence."""
        odds = odds or {}
        weights = {
            text: weight**self.power * odds.get(text, 1) for text, weight in evidence.marks.items()
        }
        total = sum(weights.values()) + self.none_odds * evidence.none**self.power
        return {text: weight / total for text, weight in weights.items()}
