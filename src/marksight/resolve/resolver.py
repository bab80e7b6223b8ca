"""Decide which marks the lattices show, and how sure each is. Knows nothing of pixels."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from difflib import SequenceMatcher

from marksight.engines.engine import Lattice
from marksight.kinds.grammar import Shape
from marksight.kinds.kind import Kind
from marksight.resolve.calibration import Calibration, Evidence
from marksight.resolve.fleet import Fleet
from marksight.results import Alternative, Mark, Quad

ACCEPT = 0.9  # the confidence from which a mark is accepted
REPORT = 0.03  # and that below which it is not even reported as uncertain
MIN_ALTERNATIVE = 0.001
MAX_ALTERNATIVES = 4
PROMISING = 0.003  # of a first look's mass, on spellings of marks, to earn further looks
STRAY = 0.01  # the odds that a flawless reading of a usual shape is still not a mark
UNGRAMMATICAL = 0.3  # the weight of readings outside the grammar: many are slips, such as O for 0
ALIKE = 0.6  # similarity from which an uncertain mark is taken for another's poorer copy

UNCLEAR = "the reading is unclear"


class Resolver:
    def __init__(self, kind: Kind, calibration: Calibration, fleet: Fleet | None = None) -> None:
        self.kind, self.calibration, self.fleet = kind, calibration, fleet

    def promising(self, lattice: Lattice) -> bool:
        return sum(lattice.search(self.kind.grammar).values()) > PROMISING

    def weigh(self, lattices: Sequence[Lattice]) -> tuple[Evidence, dict[str, Shape]]:
        """Pool looks at one line by string. Also gives each mark's likeliest way of being painted.

        The looks share their pixels and so their errors: they are averaged, not multiplied.
        """
        pooled: dict[str, float] = defaultdict(float)
        for lattice in lattices:
            for spelling, chance in lattice.search(self.kind.grammar).items():
                pooled[spelling] += chance / len(lattices)
        weights: dict[str, float] = defaultdict(float)
        shapes: dict[str, Shape] = {}
        whole = 0.0
        for spelling, chance in sorted(pooled.items(), key=lambda item: -item[1]):
            shape = self.kind.grammar.match(spelling)
            assert shape is not None
            text = shape.write(spelling)
            weights[text] += chance * shape.weight
            shapes.setdefault(text, shape)
            whole += 0 if shape.doubt else chance
        doubtful = sum(pooled.values()) - whole
        return Evidence(weights, STRAY + UNGRAMMATICAL * max(1 - whole - doubtful, 0)), shapes

    def resolve(
        self, lattices: Sequence[Lattice], quad: Quad, doubt: str | None = None
    ) -> Mark | None:
        """The mark that several looks at one line show. With a `doubt` it is never accepted."""
        evidence, shapes = self.weigh(lattices)
        fleet = self.fleet
        odds = {text: fleet.odds for text in evidence.marks if text in fleet} if fleet else None
        ranked = sorted(
            self.calibration.probabilities(evidence, odds).items(), key=lambda item: -item[1]
        )
        if not ranked or ranked[0][1] < REPORT:
            return None
        text, confidence = ranked[0]
        doubt = doubt or shapes[text].doubt or (UNCLEAR if confidence < ACCEPT else None)
        rivals = ranked[1 : 1 + MAX_ALTERNATIVES]
        return Mark(
            text=text,
            confidence=round(confidence, 4),
            status="uncertain" if doubt else "accepted",
            listed=None if fleet is None else text in fleet,
            quad=quad,
            alternatives=tuple(
                Alternative(t, round(p, 4)) for t, p in rivals if p >= MIN_ALTERNATIVE
            ),
            country=shapes[text].country,
            icao24=self.kind.address(text),
            details=fleet.details(text) if fleet else {},
            doubt=doubt,
        )


def distinct(marks: Iterable[Mark]) -> list[Mark]:
    """One mark for each aircraft, best first, though it is painted twice and read once badly."""
    ranked = sorted(marks, key=lambda mark: (mark.status != "accepted", -mark.confidence))
    kept: list[Mark] = []
    for mark in ranked:
        if any(mark.text == other.text or _poorer_copy(mark, other) for other in kept):
            continue
        if mark.status == "accepted" and any(_part_of(mark, other) for other in ranked):
            mark = replace(
                mark, status="uncertain", doubt="it may be part of another mark in the picture"
            )
        kept.append(mark)
    return sorted(kept, key=lambda mark: mark.status != "accepted")


def _part_of(mark: Mark, other: Mark) -> bool:
    return mark.text != other.text and mark.text in other.text and other.confidence > 0.5


def _poorer_copy(mark: Mark, better: Mark) -> bool:
    """Sister aircraft have marks alike too, so a mark that is more likely than not stays."""
    if mark.status == "accepted":
        return False
    named = (
        any(rival.text == better.text for rival in mark.alternatives) or mark.text in better.text
    )
    alike = mark.confidence < 0.5 and SequenceMatcher(None, mark.text, better.text).ratio() >= ALIKE
    return named or alike
